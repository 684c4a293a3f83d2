"""Reading changed notes and collecting their words, on all cores if there are many."""

import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from sistem_oss.anlam.index import catalogue, postings
from sistem_oss.anlam.index.note_table import checksum
from sistem_oss.anlam.index.segment import Segment
from sistem_oss.kasa import contents, states
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import files
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.system import parallel

# Deleting a note rewrites its segment, and every search reads a row of each segment.
_SEGMENT_BYTES = 8 * files.MB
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
    title: str = ""
    checksum: int = 0
    body_start: int = 0
    body_words: int = 0
    card: tuple[Any, ...] = ()
    """As `Card.plain` gives it."""


class Batch(NamedTuple):
    readings: list[Reading]
    segment: int
    words: int
    rows: list[tuple[str, bytes]]


def read(vault: Vault, requests: list[Request], first_number: int) -> Iterator[Batch]:
    """A note whose text changed is numbered `first_number` plus its place in `requests`."""
    shares = _shares(requests)
    for at in range(0, len(shares), parallel.cores()):
        for readings, *segment in parallel.fork_map(
            lambda share: _read(vault, [requests[n] for n in share], first_number + share[0]),
            shares[at : at + parallel.cores()],
        ):
            yield Batch([Reading(*values) for values in readings], *segment)


def _shares(requests: list[Request]) -> list[list[int]]:
    """The places in `requests`, in runs of about equal size that keep every core busy."""
    ends = list(accumulate(request.size + 1 for request in requests))
    total = ends[-1] if ends else 0
    workers = len(parallel.shares_of(total, _BYTES_A_WORKER))
    count = workers * (total // (workers * _SEGMENT_BYTES) + 1)
    runs = groupby(range(len(ends)), lambda place: (ends[place] - 1) * count // total)
    return [list(run) for _, run in runs]


def _read(vault: Vault, requests: list[Request], first_number: int) -> tuple[Any, ...]:
    """A `Batch` as plain values, which can leave a forked process."""
    segment = Segment()
    readings: list[tuple[Any, ...]] = []
    for number, request in enumerate(requests, first_number):
        note = contents.read(vault, request.path, request.supersedes)
        day = date.fromisoformat(note.date) if note.date else _file_day(request.modified_ns)
        # A note that could not be read has no text, so its reason stands in for one.
        signature = checksum(ascii(note) if contents.why_unread(note) else note.text)
        if signature == request.checksum:
            readings.append((note.path, day.toordinal()))
            continue
        title, seen, body_words = "", "", 0
        if states.is_indexed(note.reasons):
            note = note._replace(heading=markup.plain(note.heading))
            title, seen = note.title, markup.visible(note.body)
            body_words = segment.add(number, note, seen)
        card = catalogue.card_of(note, seen).plain()
        facts = title, signature, note.body_start, body_words
        readings.append((note.path, day.toordinal(), number, *facts, card))
    return readings, first_number, segment.size, postings.encode(segment.words)


def _file_day(modified_ns: int) -> date:
    """Archives and broken clocks leave times that no platform can turn into a date."""
    return date.fromtimestamp(min(max(modified_ns / 1e9, 86400), time.time() + 10**9))
