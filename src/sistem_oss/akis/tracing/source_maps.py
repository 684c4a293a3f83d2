"""Where the parts of a compiled script came from."""

import base64
import itertools
import json
import os
import re
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_VALUES = {digit: value for value, digit in enumerate(_DIGITS)}
_GOES_ON = 32
_COMPARED_BYTES = 6


class Origin(NamedTuple):
    path: str
    text: str | None
    """The source as the compiler saw it, if the map says."""
    points: list[tuple[int, int, int]]
    """Offsets in the script, each with its line and column in the source."""


def offsets_of_lines(
    origin: Origin, script: str, source: str, lines: Set[int]
) -> dict[int, list[int]]:
    """Added code, such as a counter, borrows any line. So a line's own words are trusted first."""
    units, texts = _units(script), source.split("\n")
    own: dict[int, list[int]] = {}
    others: dict[int, list[int]] = {}
    for offset, line, column in (point for point in origin.points if point[1] in lines):
        word = _units(texts[line - 1])[2 * column :][:_COMPARED_BYTES]
        is_own = word[:1].isalpha() and units.startswith(word, 2 * offset)
        (own if is_own else others).setdefault(line, []).append(offset)
    return others | own


def _units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def line_starts(text: str) -> list[int]:
    """In UTF-16 units, as JavaScript counts. The last is one past the end."""
    lengths = (len(_units(line)) // 2 for line in text.split("\n"))
    return list(itertools.accumulate((length + 1 for length in lengths), initial=0))


def origins(file: str, script: str) -> list[Origin]:
    """Empty if the script has no map that can be read."""
    try:
        address = re.findall(r"//[#@] sourceMappingURL=(\S+)", script)[-1]
        if address.startswith("data:"):
            folder, data = Path(file).parent, base64.b64decode(address.partition(",")[2])
        else:
            place = Path(file).parent / unquote(address)
            folder, data = place.parent, place.read_bytes()
        document = json.loads(data)
        folder /= document.get("sourceRoot") or ""
        names = (unquote(name).removeprefix("file://") for name in document["sources"])
        texts = itertools.chain(document.get("sourcesContent") or (), itertools.repeat(None))
        found = [
            Origin(os.path.normpath(folder / name), text, [])
            for name, text in zip(names, texts, strict=False)
        ]
        for offset, source, line, column in _points(document["mappings"], line_starts(script)):
            found[source].points.append((offset, line, column))
    except (OSError, LookupError, TypeError, ValueError):
        return []
    return found


def _points(mappings: str, starts: list[int]) -> Iterator[tuple[int, int, int, int]]:
    source = line = column = 0
    for offset, segments in zip(starts, mappings.split(";"), strict=False):
        for step, *origin in map(_numbers, filter(None, segments.split(","))):
            offset += step
            if origin:
                source, line, column = source + origin[0], line + origin[1], column + origin[2]
                # Compilers put the helpers that they add at the very start of the source.
                if line or column:
                    yield offset, source, line + 1, column


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(_VALUES.__getitem__, segment):
        value, shift = value | digit % _GOES_ON << shift, shift + 5
        if digit < _GOES_ON:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
