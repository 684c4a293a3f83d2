"""Indexing the words of a batch of notes."""

import marshal
from array import array
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain

from sistem_oss.anlam.index import note_table
from sistem_oss.anlam.text import chunks, terms
from sistem_oss.kasa import marks, paths, properties
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.errors import AvluError

PASSAGE_SIZE = 1000
_MOST_PASSAGES = 1 << (32 - note_table.PLACE_BITS)
_PLACES = 1 << note_table.PLACE_BITS
_LABELS = ("title", "alias", "aliases", "tag", "tags")
_NOT_PROPERTIES = frozenset((*_LABELS, *marks.KEYS, "supersedes", "cssclass", "cssclasses"))


class _Occurrences(dict[bytes, list["array[int]"]]):
    """For each token, the occurrence lists of its words. A token is folded only once."""

    def __init__(self) -> None:
        self.by_word: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def __missing__(self, token: bytes) -> list["array[int]"]:
        self[token] = lists = [self.by_word[word] for word in terms.of_token(token)]
        return lists


class Segment:
    def __init__(self, numbering: note_table.NoteTable) -> None:
        self._layout = numbering
        self._occurrences = _Occurrences()
        self._stop_lists = {id(self._occurrences.by_word[word]) for word in terms.STOP_WORDS}
        self.words = 0

    def add(self, note: Note, checksum: int, link_texts: Sequence[str]) -> int:
        """Index `note`, and return its number."""
        table = self._layout
        number = len(table.paths)
        body_words = 0
        for field, text, offset in _passages(note, link_texts):
            if words := self._add_passage(text, field):
                table.owner.append(number << note_table.FIELD_BITS | field)
                table.words.append(words)
                table.offset.append(offset)
                if field == note_table.BODY:
                    body_words += words
                    table.live_body_passages += 1
        table.paths.append(note.path)
        table.titles.append(note.title)
        table.checksums.append(checksum)
        table.sendable.append(note.sendable)
        table.body_words.append(body_words)
        table.first_passage.append(len(table.owner))
        table.live_notes += 1
        table.live_body_words += body_words
        return number

    def rows(self) -> Iterator[tuple[str, bytes]]:
        """Each stem with the occurrences of its words."""
        by_stem: dict[str, dict[str, array[int]]] = defaultdict(dict)
        for word, occurrences in self._occurrences.by_word.items():
            if occurrences:
                by_stem[terms.stem(word)][word] = occurrences
        return ((stem, marshal.dumps(by_stem[stem])) for stem in sorted(by_stem))

    def _add_passage(self, text: str, field: int) -> int:
        passage = len(self._layout.owner)
        if passage >= _MOST_PASSAGES:
            raise AvluError(
                f"the vault has over {_MOST_PASSAGES:,} passages; narrow it with --klasor"
            )
        lists = list(chain.from_iterable(map(self._occurrences.__getitem__, terms.tokens(text))))
        first = passage << note_table.PLACE_BITS
        # This runs for every word of the vault, so the loop stays in C.
        deque(map(array.append, lists, range(first, first + _PLACES)), maxlen=0)
        self.words += len(lists)
        if field == note_table.BODY:
            return min(len(lists), _PLACES)
        return min(sum(id(found) not in self._stop_lists for found in lists) or len(lists), _PLACES)


def _passages(note: Note, link_texts: Sequence[str]) -> Iterator[tuple[int, str, int]]:
    """The field, text and offset of each passage."""
    text, top = note.text, note.body_start
    name = paths.stem(note.path)
    labels = {
        note_table.TITLE: [note.title],
        note_table.ALIAS: note.aliases
        if paths.key(name) == paths.key(note.title)
        else [name, *note.aliases],
        note_table.LINK_TEXT: link_texts,
        note_table.FOLDER: [note.path.rpartition("/")[0]],
        note_table.TAG: note.values("tags", "tag"),
    }
    for field, values in labels.items():
        for value in values:
            yield field, value[:PASSAGE_SIZE], top
    properties = "\n".join(_property_values(note))
    for start, end, _ in chunks.pieces(
        properties, [chunks.Span(0, len(properties), "")], PASSAGE_SIZE
    ):
        yield note_table.PROPERTY, properties[start:end], 0
    sections = chunks.sections(text, top)
    for start, _, heading in sections:
        if heading and heading != note.heading:
            yield note_table.HEADING, heading, start
    for start, end, heading in chunks.pieces(text, sections, PASSAGE_SIZE):
        passage = text[start:end]
        is_implied = heading != note.heading and heading not in passage
        yield note_table.BODY, f"{heading}\n{passage}" if is_implied else passage, start


def _property_values(note: Note) -> Iterator[str]:
    pairs = [
        (k, v) for k, v in note.fields.items() if properties.plain_key(k) not in _NOT_PROPERTIES
    ]
    return (text for _, value in properties.nested_pairs(pairs) for text in properties.texts(value))
