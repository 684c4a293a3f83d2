"""Makes questions from a vault's own words and links, with no model."""

import functools
import hashlib
import heapq
import itertools
import random
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any

from sistem_oss.kasa import paths
from sistem_oss.kasa.contents import Contents
from sistem_oss.kasa.links import Link
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.secrets import notes as note_secrets
from sistem_oss.ortak.text import fold
from sistem_oss.puanla import backlinks
from sistem_oss.puanla.questions import word_counts
from sistem_oss.puanla.questions.question_set import BY_MEANING, BY_WORD, CONTROL
from sistem_oss.puanla.questions.word_counts import Vocabulary, Word

Row = dict[str, Any]

_ROUNDS = 3
"""The most `kelime` questions that one note gives."""
_TRIES = 6
_PASSAGE_WORDS = 16
_TELLING_WORDS = 6
_QUESTION_WORDS = 4
_COMMON_SHARE = 0.2
_UNACCENTED_SHARE = 0.3
_LINKS_READ = 20
_CONTEXT_CHARACTERS = 120
_SENTENCE_END = re.compile(r"[.!?;] |\n(?![^\W\d])| \| ")


def generate(contents: Contents, count: int, seed: str, *, only_open: bool) -> list[Row]:
    """Up to `count` rows: of every six, three by words, two by links and one negative.

    With `only_open`, no row holds a word or the path of a note that is not open.
    """
    maker = _Maker(contents, seed, only_open)
    by_word, by_link = maker.by_word(), maker.by_link()
    turns = [by_word, by_link, maker.negative(), by_word, by_link, by_word]
    rows: dict[frozenset[str], Row] = {}
    ambiguous = set()
    while turns and len(rows) < count:
        source = turns.pop(0)
        if row := next(source, None):
            turns.append(source)
            words = frozenset(fold(row["soru"]).split())
            if words in ambiguous or any(map(CONTROL.search, row["dayanak"])):
                continue
            # Words that came up for two notes are a fair question about neither.
            first = rows.setdefault(words, row)
            if row["beklenen"] and first["beklenen"] not in ([], row["beklenen"]):
                ambiguous.add(words)
                del rows[words]
    return sorted(rows.values(), key=lambda row: row["id"])


def row_id(row: Row) -> str:
    """Made from the rest of the row: equal rows keep their id, and an edited row shows."""
    content = ascii(sorted((key, value) for key, value in row.items() if key != "id"))
    kind = row.get("tur") if row.get("beklenen") else "olumsuz"
    return f"{kind}-{hashlib.sha256(content.encode()).hexdigest()[:10]}"


class _Maker:
    def __init__(self, contents: Contents, seed: str, only_open: bool) -> None:
        self._contents = contents
        self._seed = seed
        self._usable = {p: n for p, n in contents.chosen.items() if n.sendable or not only_open}
        self._live = [note for note in self._usable.values() if note.live]
        self._vocabulary = Vocabulary([note for note in contents.chosen.values() if note.live])
        self._text = functools.cache(lambda p: note_secrets.blank(contents.notes[p].text))
        self._seen = functools.cache(lambda path: markup.visible(self._text(path)))

    def by_word(self) -> Iterator[Row]:
        for number in range(_ROUNDS):
            yield from self._rows(f"word {number}", self._live, self._word_row)

    def by_link(self) -> Iterator[Row]:
        linked = backlinks.collect(self._contents)
        targets = (note for note in self._live if note.path in linked)
        yield from self._rows(
            "link", targets, lambda n, rng: self._link_row(n, linked[n.path], rng)
        )

    def negative(self) -> Iterator[Row]:
        dead = (note for note in self._usable.values() if not note.live)
        return self._rows("negative", dead, self._negative_row)

    def _rows(
        self, purpose: str, notes: Iterable[Note], make: Callable[[Note, random.Random], Row | None]
    ) -> Iterator[Row]:
        """Each note draws its own lots, so a growing vault keeps most of its questions."""

        def lot(note: Note) -> bytes:
            return hashlib.sha256(
                ascii((self._seed, purpose, paths.key(note.path))).encode()
            ).digest()

        return filter(None, (make(n, random.Random(lot(n))) for n in sorted(notes, key=lot)))

    def _word_row(self, note: Note, rng: random.Random) -> Row | None:
        """The most telling words of one passage, which no other note has together."""
        every = word_counts.prose(note.body)
        times = Counter(word.folded for word in every)
        words = self._uncommon(every)

        def weight(word: Word) -> float:
            return times[word.folded] * self._vocabulary.rarity(word)

        for _ in range(_TRIES):
            passage = _passage(words, rng)
            telling = heapq.nlargest(_TELLING_WORDS, passage, key=weight)
            chosen = rng.sample(telling, min(len(telling), _QUESTION_WORDS))
            if len(chosen) > 1 and self._vocabulary.singles_out(chosen):
                text = self._as_remembered(sorted(chosen, key=passage.index), times, rng)
                return _row(text, BY_WORD, [note], expected=note)
        return None

    def _as_remembered(self, words: list[Word], in_note: Container[str], rng: random.Random) -> str:
        """People recall a word but not its ending, and often type no accents.

        Words copied letter for letter would score a plain string match as the best search.
        """
        forms = {
            word: others
            for word in words
            if (
                others := [f for f in self._vocabulary.other_forms(word) if f.folded not in in_note]
            )
        }
        changed = rng.sample(list(forms), min(len(forms), len(words) // 2))
        words = [rng.choice(forms[word]) if word in changed else word for word in words]
        is_plain = rng.random() < _UNACCENTED_SHARE
        return " ".join(w.folded if is_plain and w.folded.isascii() else w.written for w in words)

    def _link_row(
        self, note: Note, linking: dict[str, list[Link]], rng: random.Random
    ) -> Row | None:
        """What other notes call this one, then the words that they put around their links."""
        sources = [n for path in linking if (n := self._usable.get(path)) and n.live]
        sources = [source for source in sources if source.sendable] or sources
        mentions = [
            (source, link)
            for source in sources
            for link in linking[source.path]
            if link.start >= source.body_start
        ]
        mentions = rng.sample(mentions, min(len(mentions), _LINKS_READ))
        name = {w.folded for w in word_counts.prose(f"{note.title} {paths.stem(note.path)}")}
        label: list[Word] = []
        around: Counter[str] = Counter()
        spelled: dict[str, Word] = {}
        for source, link in mentions:
            text, seen = self._text(source.path), self._seen(source.path)
            if not seen[link.start : link.end].strip(markup.BLANK):
                continue
            shown = word_counts.prose(text[link.start : link.end])
            if any(word.folded not in name for word in shown):
                label = max(label, shown, key=len)
            near = {w.folded: w for w in self._uncommon(_context(seen, source.body_start, link))}
            around.update(folded for folded in near if folded not in name)
            spelled |= near
        words = {word.folded: word for word in label[: 2 * _QUESTION_WORDS]}
        for folded, _ in around.most_common():
            if len(words) < _QUESTION_WORDS:
                words.setdefault(folded, spelled[folded])
        if len(words) < (2 if label else 3):
            return None
        text = " ".join(word.written for word in words.values())
        return _row(text, BY_MEANING, [note, *(source for source, _ in mentions)], expected=note)

    def _negative_row(self, note: Note, rng: random.Random) -> Row | None:
        """The best bait for a note that must not come back: its title and its rarest words."""
        title = word_counts.prose(note.title)[:_QUESTION_WORDS]
        passage = _passage(word_counts.prose(note.body), rng)
        rare = sorted(passage, key=self._vocabulary.frequency)[:_QUESTION_WORDS]
        text = " ".join({word.folded: word.written for word in title + rare}.values())
        return _row(text, BY_WORD, [note], forbidden=note) if text else None

    def _uncommon(self, words: list[Word]) -> list[Word]:
        most = max(2, _COMMON_SHARE * self._vocabulary.size)
        return [word for word in words if self._vocabulary.frequency(word) <= most]


def _passage(words: Sequence[Word], rng: random.Random) -> list[Word]:
    start = rng.randrange(max(1, len(words) - _PASSAGE_WORDS + 1))
    return list({word.folded: word for word in words[start : start + _PASSAGE_WORDS]}.values())


def _context(text: str, body_start: int, link: Link) -> list[Word]:
    """The words of the link's sentence, the nearest first."""
    start = max(body_start, link.start - _CONTEXT_CHARACTERS)
    end = link.end + _CONTEXT_CHARACTERS
    before, after = text[start : link.start], text[link.end : end]
    # A cut may fall inside a word.
    before = before.partition(" ")[2] if start > body_start else before
    after = after.rpartition(" ")[0] if end < len(text) else after
    sides = itertools.zip_longest(
        reversed(word_counts.prose(_SENTENCE_END.split(before)[-1])),
        word_counts.prose(_SENTENCE_END.split(after)[0]),
    )
    return [word for pair in sides for word in pair if word]


def _row(
    text: str,
    kind: str,
    made_from: list[Note],
    expected: Note | None = None,
    forbidden: Note | None = None,
) -> Row:
    row: Row = {"soru": text, "beklenen": [expected.path] if expected else []}
    row |= {"yasak": [forbidden.path]} if forbidden else {}
    row |= {"tur": kind, "uretilmis": True, "dayanak": sorted({note.path for note in made_from})}
    row |= {} if all(note.sendable for note in made_from) else {"yerel": True}
    return {"id": row_id(row), **row}
