"""Reading changed notes and collecting their words, on all cores if there are many."""

import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from sistem_oss.anlam import secrets
from sistem_oss.anlam.index import catalogue, note_words, postings
from sistem_oss.anlam.index.note_table import checksum
from sistem_oss.kasa import contents, paths, states
from sistem_oss.kasa.kinds.registry import Kinds
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import files
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.system import parallel

# The words of so much text wait in memory on each core.
_BATCH_BYTES = 8 * files.MB
_BYTES_A_WORKER = files.MB // 4


class Request(NamedTuple):
    path: str
    size: int
    modified_ns: int
    checksum: int | None
    """Of the text that is indexed, if there is one."""
    supersedes: Sequence[str] | None
    """What the note superseded when it could last be read, if it ever was."""


class Reading(NamedTuple):
    path: str
    day: int
    number: int = 0
    """0 if the text is the one that is indexed. Then the rest is empty."""
    checksum: int = 0
    card: tuple[Any, ...] = ()
    """As `Card.plain` gives it."""
    title: str = ""
    body_start: int = 0
    body_words: int = 0
    masked_path: str = ""
    """Empty if the note holds no secret."""


class Batch(NamedTuple):
    readings: list[Reading]
    rows: list[postings.Row]


def read(vault: Vault, kinds: Kinds, requests: list[Request], first: int) -> Iterator[Batch]:
    """A note whose text changed is numbered `first` plus its place in `requests`."""

    def read_share(share: list[int]) -> tuple[Any, ...]:
        """A `Batch` as plain values, which can leave a forked process."""
        reader = _Reader(vault, kinds)
        readings = [tuple(reader.read(requests[place], first + place)) for place in share]
        return readings, sorted(reader.words.rows.items())

    shares = _shares(requests)
    for at in range(0, len(shares), parallel.cores()):
        for readings, rows in parallel.fork_map(read_share, shares[at : at + parallel.cores()]):
            yield Batch([Reading(*values) for values in readings], rows)


def _shares(requests: list[Request]) -> list[list[int]]:
    """The places in `requests`, in runs of about equal size that keep every core busy."""
    ends = list(accumulate(request.size + 1 for request in requests))
    total = ends[-1] if ends else 0
    workers = len(parallel.shares_of(total, _BYTES_A_WORKER))
    count = workers * (total // (workers * _BATCH_BYTES) + 1)
    runs = groupby(range(len(ends)), lambda place: (ends[place] - 1) * count // total)
    return [list(run) for _, run in runs]


class _Reader:
    def __init__(self, vault: Vault, kinds: Kinds) -> None:
        self._vault = vault
        self._kinds = kinds
        self.words = note_words.NoteWords()

    def read(self, request: Request, number: int) -> Reading:
        note = contents.read(self._vault, request.path, request.supersedes, self._kinds)
        day = date.fromisoformat(note.date) if note.date else _file_day(request.modified_ns)
        # A note that could not be read has no text, so its reason stands in for one.
        signature = checksum(ascii(note) if contents.why_unread(note) else note.text)
        known = note.path, day.toordinal()
        if signature == request.checksum:
            return Reading(*known)
        if not states.is_indexed(note.reasons):
            return Reading(*known, number, signature, catalogue.card_of(note, "").plain())
        body = markup.Scan(note.body)
        asides = body.asides()
        masked = secrets.without_secrets(note, asides, self._kinds)
        shown = masked or note
        title, masked_path = markup.plain(shown.title), ""
        seen = markup.visible(masked.body) if masked else body.visible()
        if not masked and (unseen := secrets.aside_tags(note, asides, seen)):
            shown = note._replace(tags=[tag for tag in note.tags if tag not in unseen])
            self.words.add_secret_tags(number, unseen)
        body_words = self.words.add(number, shown, title, seen)
        if masked:
            self.words.add_secrets(number, secrets.secret_words(note, masked), note)
            title, masked_path = secrets.readable(title), secrets.readable(masked.path)
            # Its links lend their texts to other notes.
            note = note._replace(text=masked.text, body_start=masked.body_start)
        card = catalogue.card_of(note, seen).plain()
        title = title or paths.stem(masked_path or note.path)
        return Reading(
            *known, number, signature, card, title, shown.body_start, body_words, masked_path
        )


def _file_day(modified_ns: int) -> date:
    """Archives and broken clocks leave times that no platform can turn into a date."""
    return date.fromtimestamp(min(max(modified_ns / 1e9, 86400), time.time() + 10**9))
