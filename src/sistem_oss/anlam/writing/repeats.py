"""Whether a new note only repeats an old one.

One word can be all the news: a number, a name, `not`. So a near-copy may leave a few words out, but
may add only those that carry no fact. In doubt the note is written.
"""

import re

from sistem_oss.anlam.writing.compose import Draft
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.text import fold

_FILLERS = frozenset(
    """
    the an that which our my it its their this is are be do does also too just really very quite
    simply actually basically currently now still indeed well please remember note fyi btw so then
    ayrica de da bir ise zaten aslinda lutfen hala artik yani
    """.split()  # noqa: SIM905
)
# Leaving one of these out changes what the rest says.
_TURNING = frozenset(
    """
    no not non never none nor neither nobody nothing without hardly rarely seldom only except unless
    if when until before after but or may might maybe was were will would used stopped avoid
    degil yok hic asla hayir haric sadece yalniz eger ama veya belki once sonra
    """.split()  # noqa: SIM905
)
_WORDS_FOR_ONE_LEFT_OUT = 6
_MOST_LEFT_OUT = 5
# `5.4`, `-5`, `C++`, `10%` and `>=` keep their signs. Other punctuation only parts words.
_WORD = re.compile(
    r"(?:(?<![^\s(])--?)?[^\W_]++(?:(?<=\d)[.,:]\d++|'[^\W_]++)*+[+#%]*+"
    r"|[^\w\s.,:;!?\"'*`()\[\]#\u2010-\u2027-]"
)
_SPELLINGS = (("can't", "can not"), ("cannot", "can not"), ("n't", " not"), (" each ", " every "))
# Under another title, a short text such as `port 5432` may be about something else.
_WORDS_THAT_STAND_ALONE = 10


def is_repeat(new: Draft, old: Note) -> bool:
    said, title = _words(new.text), _words(old.title)
    body = _words(old.body)
    if not said or not (_says_no_more(said, body) or _says_no_more(title + said, body)):
        return False
    news = set(_words(new.title)) - {*title, *body}
    is_long = len(new.text.split()) >= _WORDS_THAT_STAND_ALONE
    return not news or (is_long and not any(map(str.isdigit, "".join(news))))


def _says_no_more(new: list[str], old: list[str]) -> bool:
    """Whether `new` is `old`, but for a few words that it leaves out and that turn nothing."""
    if not 0 <= len(old) - len(new) <= min(len(old) // _WORDS_FOR_ONE_LEFT_OUT, _MOST_LEFT_OUT):
        return False
    found = 0
    for word in old:
        if new[found : found + 1] == [word]:
            found += 1
        elif word in _TURNING or not word.isalpha():
            return False
    return found == len(new)


def _words(text: str) -> list[str]:
    """Without case, accents, spacing, emphasis, punctuation, and the words that carry no fact."""
    plain = fold(re.sub(r"\ba (?=[a-z])|`{3,}\w*", " ", text)).replace("’", "'")
    for one, usual in _SPELLINGS:
        plain = plain.replace(one, usual)
    return [word for word in _WORD.findall(plain) if word not in _FILLERS]
