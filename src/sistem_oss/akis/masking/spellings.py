"""Finds a known value in a text, however a program has printed it."""

import binascii
import re
from collections.abc import Iterator

from sistem_oss.ortak import patterns
from sistem_oss.ortak.secrets import randomness

Span = tuple[int, int]

_SHORTEST_PIECE = 16
_SHORTEST_END, _LONGEST_END = 5, 200
_SHORTEST_ENCODED = 12
# Dots, unittest's `[9 chars]`, or the break of a line that was wrapped, perhaps inside a box.
_GAP = patterns.lazy(r"\.{3}|…|\[\d+ chars\]|[ │|]{0,200}+\r?\n[ │|]{0,200}+")
_PLAIN = re.compile(r"[A-Za-z0-9_.-]+")


def whole(value: str, text: str) -> Iterator[Span]:
    """Plainly, in base64, or with any of its signs escaped for JSON, a URL, HTML or a shell."""
    for literal in _in_base64(value):
        yield from _occurrences(literal, text)
    yield from _occurrences(value, text)
    plain_parts = _PLAIN.findall(value)
    # To compile the pattern costs more than these searches.
    if plain_parts != [value] and all(part in text for part in plain_parts):
        yield from (found.span() for found in re.finditer("".join(map(_escaped, value)), text))


def cut_short(value: str, text: str) -> Iterator[Span]:
    """The start or the end of a long key, as a test runner or a table shortens it."""
    if len(value) <= _SHORTEST_PIECE:
        return
    head, tail = value[:_SHORTEST_PIECE], value[-_SHORTEST_PIECE:]
    for start, _ in _occurrences(value[:_SHORTEST_END], text):
        end = start + _shared(value, text[start : start + len(value)])
        # Two ends that are short each can be most of the value.
        if (gap := _GAP.match(text, end)) and (rest := _ending(value, text, gap.end())):
            yield from ((start, end), (gap.end(), rest))
        elif end - start >= _SHORTEST_PIECE and randomness.is_random(head):
            yield start, end
    for _, end in _occurrences(tail, text):
        if randomness.is_random(tail):
            yield end - _shared(value[::-1], text[max(end - len(value), 0) : end][::-1]), end


def _ending(value: str, text: str, at: int) -> int:
    """Where the end of `value` stops, if `text` goes on with it `at` that place. Otherwise 0."""
    sizes = range(min(len(value), _LONGEST_END), _SHORTEST_END - 1, -1)
    return next((at + size for size in sizes if text.startswith(value[-size:], at)), 0)


def _shared(one: str, other: str) -> int:
    return next((at for at, character in enumerate(other) if character != one[at]), len(other))


def _occurrences(literal: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(literal, end)) >= 0:
        yield start, (end := start + len(literal))


def _in_base64(value: str) -> Iterator[str]:
    """As in a Basic header or a Kubernetes secret, where the value may begin at any byte."""
    data = value.encode(errors="replace")
    for skipped in range(3):
        triples = data[skipped : len(data) - (len(data) - skipped) % 3]
        encoded = binascii.b2a_base64(triples, newline=False).decode()
        if len(encoded) >= _SHORTEST_ENCODED:
            yield encoded


def _escaped(character: str) -> str:
    if _PLAIN.match(character):
        return re.escape(character)
    in_bytes = "".join(rf"(?:%|%25|\\{{1,4}}x){b:02x}" for b in character.encode(errors="replace"))
    units = character.encode("utf-16-be", "replace").hex(" ", 2).split()
    in_units = "".join(rf"\\{{1,4}}u{unit}" for unit in units)
    special = {" ": r"\+|", "'": r"""'"'"'|'\\''|''|""", "\t": r"\\t|"}.get(character, "")
    return rf"(?:{special}(?i:{in_bytes}|{in_units})|&#?\w{{2,8}};|\\{{0,3}}{re.escape(character)})"
