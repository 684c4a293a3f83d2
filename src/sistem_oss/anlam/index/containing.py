"""Which notes contain a word or a phrase."""

import re

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.text import inflection, terms
from sistem_oss.kasa import paths
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.text import fold

_EMPHASIS = "*_~`" + markup.BLANK
_QUOTE_MARKS = re.compile(r"\n[ >]++")


def word(index: Index, folded: str) -> set[int]:
    """The notes that have this very word. The texts of links to a note are not part of it."""
    stem = terms.stem(folded)
    found = postings.read(index.database, index.table.segments, stem, stem).get(folded, ())
    return {note for run in found for note in postings.notes_of(run)}


def word_or_phrase(index: Index, text: str, among: set[int]) -> set[int]:
    """A single word counts in any inflection."""
    words = terms.split(text)
    if len(words) != 1 or terms.is_unspaced(words[0]):
        return phrase(index, text, among) if text.strip() else set()
    return {note for form in inflection.forms(words[0]) for note in word(index, form)}


def phrase(index: Index, text: str, among: set[int]) -> set[int]:
    """Those of `among` in which a reader sees `text`. Case, accents and spacing do not matter."""
    # The index rules most notes out, and the rest are read.
    for words in filter(None, map(terms.of_token, terms.tokens(text))):
        if not terms.is_unspaced(words[0]):
            among = among & word(index, words[0])
    pattern = _pattern(_plain(text).strip('"“” '))
    return {
        note
        for note in among
        if (body := index.text(note)) is not None
        and _is_in(pattern, f"{paths.stem(index.table.paths[note])}\n{markup.visible(body)}")
    }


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
