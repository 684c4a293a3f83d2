"""Whether a new note only repeats an old one.

One word can be all the news: a number, a name, `not`. So a near-copy may differ only in ways that
carry no fact, and in doubt the note is written.
"""

import re

from sistem_oss.anlam.writing.compose import Draft
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.text import fold

_FILLERS = frozenset(("the", "an", "also", "just", "really", "very", "please", "ayrica"))
# Under another title, a short text such as `port 5432` may be about something else.
_WORDS_THAT_STAND_ALONE = 10


def is_repeat(new: Draft, old: Note) -> bool:
    said, title = _words(new.text), _words(old.title)
    body = _words(old.body)
    if not said or body not in (said, title + said):
        return False
    news = set(_words(new.title)) - {*title, *body}
    is_long = len(said) >= _WORDS_THAT_STAND_ALONE
    return not news or (is_long and not any(map(str.isdigit, "".join(news))))


def _words(text: str) -> list[str]:
    """Without case, accents, spacing, emphasis and punctuation. `-5` and `C++` keep their signs."""
    plain = fold(re.sub(r"\ba (?=[a-z])|`{3,}\w*", " ", text))
    words = (word.lstrip("\"'*_`([").rstrip(".,:;!?\"'*_`)]") for word in plain.split())
    return [word for word in words if word.strip("-#") and word not in _FILLERS]
