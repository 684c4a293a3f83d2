"""Cutting notes into the rows of words that the index stores."""

import functools
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.text import chunks, terms
from sistem_oss.kasa import marks, paths, properties
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.text import fold

PASSAGE_SIZE = 1000
# A word and its space take two characters at least, so this many fit the places of a row.
_LONGEST_ROW = 2 << postings.PASSAGE_SHIFT
_MOST_LABELS = (postings.PASSAGE_MASK + 1) // postings.LABEL_WORDS
_LABELS = ("title", "alias", "aliases", "tag", "tags")
_NOT_PROPERTIES = frozenset((*_LABELS, *marks.KEYS, "supersedes", "cssclass", "cssclasses"))


class _Tokens(dict[bytes, str]):
    """For each token its words, each with a space behind it. A token is folded only once."""

    def __missing__(self, token: bytes) -> str:
        self[token] = words = " ".join([*terms.of_token(token), ""])
        return words


class NoteWords:
    def __init__(self) -> None:
        self.rows: dict[int, str] = {}
        self._tokens = _Tokens()
        self._labels: dict[str, tuple[str, int]] = {}

    def add(self, number: int, note: Note, title: str, seen: str) -> int:
        """Index the note, whose body a reader sees as `seen`. Returns the words in its body."""
        sections = chunks.sections(seen, 0, chunks.ANY_HEADING)
        body_words = 0
        for start, end, heading in chunks.pieces(seen, sections, PASSAGE_SIZE):
            text = seen[start:end]
            if heading not in text and _shown(heading) != title:
                text = f"{heading}\n{text}"
            passage = (note.body_start + start) // postings.OFFSET_STEP if body_words else 0
            row = postings.first_row(number, postings.BODY) + min(passage, postings.PASSAGE_MASK)
            if words := self._words(text):
                self.rows[row] = (self.rows.get(row, "") + words)[:_LONGEST_ROW]
                body_words += words.count(" ")
        for field, labels in _labels(note, title, sections):
            if labels:
                self.add_labels(number, field, labels)
        if filter_words := " ".join(_filter_words(note)):
            self.rows[postings.first_row(number, postings.FILTER)] = filter_words
        return body_words

    def add_secrets(self, number: int, words: str, whole: Note) -> None:
        """Index for the terminal alone these `words`, and all that the `whole` note filters by."""
        self.add_labels(number, postings.SECRET, _in_pieces(words))
        self.rows[postings.first_row(number, postings.SECRET)] = " ".join(_filter_words(whole))

    def add_secret_tags(self, number: int, tags: Iterable[str]) -> None:
        self.rows[postings.first_row(number, postings.SECRET)] = " ".join(
            chain(*map(_tag_words, tags))
        )

    def add_labels(self, number: int, field: int, labels: Iterable[str]) -> None:
        first = postings.first_row(number, field)
        for ordinal, label in enumerate(islice(labels, _MOST_LABELS)):
            # Many notes share their folder, tags and headings.
            words, count = self._labels.get(label) or self._label(label)
            if count:
                self.rows[first + ordinal * postings.LABEL_WORDS + count] = words

    def _label(self, label: str) -> tuple[str, int]:
        words = self._words(label[:PASSAGE_SIZE])[:_LONGEST_ROW]
        each = words.split()
        telling = len(each) - sum(map(terms.STOP_WORDS.__contains__, each))
        self._labels[label] = found = words, min(telling or len(each), postings.LABEL_WORDS - 1)
        return found

    def _words(self, text: str) -> str:
        return "".join(map(self._tokens.__getitem__, terms.tokens(text)))


def _in_pieces(text: str) -> Iterator[str]:
    """A long text as labels."""
    for start, end, _ in chunks.pieces(text, [(0, len(text), "")], PASSAGE_SIZE):
        yield text[start:end]


def _labels(
    note: Note, title: str, sections: list[chunks.Span]
) -> Iterator[tuple[int, Iterable[str]]]:
    """The short texts that describe a note, in the order of their fields."""
    name = paths.stem(note.path)
    is_named_for_title = paths.key(name) == paths.key(title)
    yield postings.TITLE, [title]
    yield postings.ALIAS, note.aliases if is_named_for_title else [name, *note.aliases]
    headings = (_shown(heading) for _, _, heading in sections)
    yield postings.HEADING, [heading for heading in headings if heading not in ("", title)]
    yield postings.TAG, note.values("tags", "tag")
    if text := "\n".join(_property_values(note)):
        yield postings.PROPERTY, _in_pieces(text)
    yield postings.FOLDER, [note.path.rpartition("/")[0]]


@functools.lru_cache(maxsize=1024)
def _shown(heading: str) -> str:
    return markup.closed_up(heading).strip()


def _property_values(note: Note) -> Iterator[str]:
    pairs = [p for p in note.fields.items() if properties.plain_key(p[0]) not in _NOT_PROPERTIES]
    return (text for _, value in properties.nested_pairs(pairs) for text in properties.texts(value))


def _filter_words(note: Note) -> set[str]:
    words = {postings.filter_word(postings.PROJECT, fold(project)) for project in note.projects}
    for key, value in note.properties():
        words.update(_property_words(key, value))
    return words.union(*map(_tag_words, note.tags))


@functools.lru_cache(maxsize=1024)
def _property_words(key: str, value: str) -> list[str]:
    return [postings.filter_word(postings.HAS, key, said) for said in (value, "")]


@functools.lru_cache(maxsize=1024)
def _tag_words(tag: str) -> list[str]:
    """A note with the tag `a/b` also has the tag `a`."""
    parents = accumulate(tag.split("/", 20), "{}/{}".format)
    return [postings.filter_word(postings.TAGGED, parent) for parent in parents]
