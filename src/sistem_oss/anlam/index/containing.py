"""Which notes contain a word or a phrase."""

import re
from collections import Counter

from sistem_oss.anlam import masking, shown
from sistem_oss.anlam.index.reader import Reader
from sistem_oss.anlam.text import inflection, terms
from sistem_oss.kasa import paths
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.text import fold

_MOST_WORDS = 30
_EMPHASIS = "*_~`" + markup.BLANK
_QUOTE_MARKS = re.compile(r"\n[ >]++")


def word_or_phrase(reader: Reader, text: str, among: set[int]) -> set[int]:
    """A single word counts in any inflection."""
    words = terms.split(text)
    if len(words) != 1 or terms.is_unspaced(words[0]):
        return phrase(reader, text, among) if text.strip() else set()
    return _any_form(reader, words[0])


def telling_words(reader: Reader, text: str, among: set[int] | None) -> Counter[int]:
    """For each note, how many of the words of `text` it has, stop words aside."""
    words = sorted(set(terms.split(text)) - terms.STOP_WORDS)[:_MOST_WORDS]
    found = (_any_form(reader, word) for word in words)
    return Counter(note for notes in found for note in (notes if among is None else notes & among))


def _any_form(reader: Reader, word: str) -> set[int]:
    return set().union(*map(reader.notes, reader.among(inflection.forms(word))))


def phrase(reader: Reader, text: str, among: set[int]) -> set[int]:
    """Those of `among` in which a reader sees `text`. Case, accents and spacing do not matter."""
    # The index rules most notes out, and the rest are read.
    for words in filter(None, map(terms.of_token, terms.tokens(text))):
        if not terms.is_unspaced(words[0]):
            among = among & reader.notes(words[0])
    pattern = _pattern(_plain(text).strip('"“” '))
    return {note for note in among if _is_in(pattern, _seen(reader, note))}


def _seen(reader: Reader, note: int) -> str:
    name, text = paths.stem(reader.index.table.paths[note]), reader.index.text(note) or ""
    if reader.for_model:
        name, text = masking.mask(name), shown.for_model(text)
    return f"{name}\n{markup.visible(text)}"


def _is_in(pattern: re.Pattern[str], seen: str) -> bool:
    """Markup may join letters, as `<b>` does, or part words, as `<br>` and a quote's `>` do."""
    parted = _QUOTE_MARKS.sub(" ", seen).replace(markup.BLANK, " ")
    return any(pattern.search(_plain(text)) for text in (seen, parted))


def _plain(text: str) -> str:
    for mark in _EMPHASIS:
        text = text.replace(mark, "")
    return " ".join(fold(text).replace("’", "'").split())


def _pattern(phrase: str) -> re.Pattern[str]:
    """`cat` is not in `category`, but a script without spaces has no word boundaries."""
    first, last = (
        end.isalnum() and not terms.is_unspaced(end) for end in (phrase[:1], phrase[-1:])
    )
    return re.compile(r"(?<![^\W_])" * first + re.escape(phrase) + r"(?![^\W_])" * last)
