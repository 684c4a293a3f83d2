"""Collecting the words of a batch of notes."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.text import chunks, terms
from sistem_oss.kasa import marks, paths, properties
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.text import fold

PASSAGE_SIZE = 1000
_PLACES = 1 << postings.PASSAGE_SHIFT
_MOST_LABELS = (postings.PASSAGE_MASK + 1) // postings.LABEL_WORDS
_LABELS = ("title", "alias", "aliases", "tag", "tags")
_NOT_PROPERTIES = frozenset((*_LABELS, *marks.KEYS, "supersedes", "cssclass", "cssclasses"))


class _Tokens(dict[bytes, list[list[int]]]):
    """For each token, the occurrence lists of its words. A token is folded only once."""

    def __init__(self, words: dict[str, list[int]]) -> None:
        self._words = words

    def __missing__(self, token: bytes) -> list[list[int]]:
        self[token] = lists = [self._words[word] for word in terms.of_token(token)]
        return lists


class Segment:
    """Notes must be added in the order of their numbers."""

    def __init__(self) -> None:
        self.words: dict[str, list[int]] = defaultdict(list)
        self.size = 0
        self._tokens = _Tokens(self.words)
        self._stop_lists = {id(self.words[word]) for word in terms.STOP_WORDS}

    def add(self, number: int, note: Note, seen: str) -> int:
        """Index the note, whose body a reader sees as `seen`. Returns the words in its body."""
        sections = chunks.sections(seen, 0)
        body_words = 0
        for start, end, heading in chunks.pieces(seen, sections, PASSAGE_SIZE):
            text = seen[start:end]
            if heading not in text and _shown(heading) != note.heading:
                text = f"{heading}\n{text}"
            passage = (note.body_start + start) // postings.OFFSET_STEP if body_words else 0
            lists = self._lists(text)
            self._place(lists, number, postings.BODY, min(passage, postings.PASSAGE_MASK))
            body_words += len(lists)
        for field, labels in _labels(note, sections):
            self.add_labels(number, field, labels)
        for word in _filter_words(note):
            self.words[word].append(number << postings.NOTE_SHIFT)
        return body_words

    def add_labels(self, number: int, field: int, labels: Iterable[str]) -> None:
        for ordinal, label in enumerate(islice(labels, _MOST_LABELS)):
            lists = self._lists(label[:PASSAGE_SIZE])
            telling = len(lists) - sum(map(self._stop_lists.__contains__, map(id, lists)))
            words = min(telling or len(lists), postings.LABEL_WORDS - 1)
            self._place(lists, number, field, ordinal * postings.LABEL_WORDS + words)

    def _lists(self, text: str) -> list[list[int]]:
        return list(chain.from_iterable(map(self._tokens.__getitem__, terms.tokens(text))))

    def _place(self, lists: list[list[int]], number: int, field: int, passage: int) -> None:
        first = (
            number << postings.NOTE_SHIFT
            | field << postings.FIELD_SHIFT
            | passage << postings.PASSAGE_SHIFT
        )
        # This runs for every word of the vault, so the loop stays in C.
        deque(map(list.append, lists, range(first, first + _PLACES)), maxlen=0)
        self.size += len(lists)


def _labels(note: Note, sections: list[chunks.Span]) -> Iterator[tuple[int, Iterable[str]]]:
    """The short texts that describe a note, in the order of their fields."""
    name = paths.stem(note.path)
    is_named_for_title = paths.key(name) == paths.key(note.title)
    yield postings.TITLE, [note.title]
    yield postings.ALIAS, note.aliases if is_named_for_title else [name, *note.aliases]
    headings = (_shown(section.heading) for section in sections)
    yield postings.HEADING, [heading for heading in headings if heading not in ("", note.heading)]
    yield postings.TAG, note.values("tags", "tag")
    if text := "\n".join(_property_values(note)):
        pieces = chunks.pieces(text, [chunks.Span(0, len(text), "")], PASSAGE_SIZE)
        yield postings.PROPERTY, (text[start:end] for start, end, _ in pieces)
    yield postings.FOLDER, [note.path.rpartition("/")[0]]


def _shown(heading: str) -> str:
    return markup.closed_up(heading).strip()


def _property_values(note: Note) -> Iterator[str]:
    pairs = [p for p in note.fields.items() if properties.plain_key(p[0]) not in _NOT_PROPERTIES]
    return (text for _, value in properties.nested_pairs(pairs) for text in properties.texts(value))


def _filter_words(note: Note) -> set[str]:
    """A note with the tag `a/b` also has the tag `a`."""
    tags = (
        parent for tag in note.tags for parent in accumulate(tag.split("/", 20), "{}/{}".format)
    )
    return {
        *(postings.filter_word(postings.TAG_MARK, tag) for tag in tags),
        *(postings.filter_word(postings.PROJECT_MARK, fold(project)) for project in note.projects),
    }
