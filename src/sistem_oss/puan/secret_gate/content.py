"""Scans one file's content, in chunks, so that its size does not matter."""

from __future__ import annotations

import codecs
import itertools
import re
from typing import TYPE_CHECKING

from sistem_oss.ortak.files import MB
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.puan import personal
from sistem_oss.puan.secret_gate.examples import judge
from sistem_oss.puan.secret_gate.examples.sighting import Sighting
from sistem_oss.puan.secret_gate.findings import FIREBASE_KEY, finding

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sistem_oss.puan.result.schema import Finding

CHUNK_SIZE = 2 * MB
# PowerShell's `>` writes UTF-16, in which no shape would be seen.
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Longer than any shape, so that one of two neighbouring windows holds it whole.
_OVERLAP = 20_000
_FIREBASE = re.compile(r"firebase|auth_?domain|google-?services?[-.]", re.IGNORECASE)
_OTHER_GOOGLE_SERVICE = re.compile(r"gemini|genai|google|maps|server|youtube", re.IGNORECASE)


def scan(
    chunks: Iterable[bytes], path: str, commit: str | None, *, personal_data: bool
) -> Iterator[Finding]:
    lines_before = 0
    for text, own_start, own_end in _windows(decoded(chunks)):
        position = own_start
        for start, sighting in sorted(_sightings(text, path, personal_data)):
            if own_start <= start < own_end:
                lines_before += text.count("\n", position, start)
                position = start
                yield finding(path, lines_before + 1, sighting.kind, sighting.value, commit)
        if own_end < len(text):
            lines_before += text.count("\n", position, own_end)


def _sightings(text: str, path: str, personal_data: bool) -> Iterator[tuple[int, Sighting]]:
    shaped = bytearray(len(text))
    for kind, start, end in secret_shapes.find(text):
        # A value with a shape of its own is judged by that shape, whatever its label.
        if kind == secret_shapes.LABELLED and 1 in shaped[start:end]:
            continue
        shaped[start:end] = b"\1" * (end - start)
        sighting = Sighting.at(text, kind, start, end)
        if not judge.is_example_secret(sighting, path):
            is_public = kind == secret_shapes.GOOGLE_KEY and _is_for_firebase(sighting, path)
            yield start, sighting._replace(kind=FIREBASE_KEY) if is_public else sighting
    for kind, start, end in personal.find(text) if personal_data else ():
        sighting = Sighting.at(text, kind, start, end)
        if kind == personal.HOME_PATH or not judge.is_example_number(sighting, path):
            yield start, sighting


def _is_for_firebase(sighting: Sighting, path: str) -> bool:
    """A Google key in Firebase's client settings. One that is named for another service is not."""
    label = sighting.before.rpartition("\n")[2][-60:]
    if not sighting.value.startswith("AIza") or _OTHER_GOOGLE_SERVICE.search(label):
        return False
    return bool(_FIREBASE.search(f"{path} {sighting.before} {sighting.after}"))


def decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    encoding = ""
    for chunk in chunks:
        encoding = encoding or ("utf-16" if chunk.startswith(UTF16_MARKS) else "utf-8")
        yield chunk.decode(encoding, "replace")


def _windows(texts: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """Each text between the ends of its neighbours, and where it starts and ends there."""
    tail = ""
    for text, following in itertools.pairwise(itertools.chain(texts, [""])):
        yield tail + text + following[:_OVERLAP], len(tail), len(tail) + len(text)
        tail = text[-_OVERLAP:]
