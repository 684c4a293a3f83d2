"""Numbers that stand for what a note says, by which its copy is known under any name."""

import binascii
import re

from sistem_oss.kasa import marks
from sistem_oss.kasa.properties import plain_key

# What a copy gets anew, and where the note may have been marked since.
_PASSING_KEYS = marks.KEYS | marks.SHARING_KEYS | marks.NAMING_KEYS
_PASSING_KEYS |= {"id", "tag", "tags", "etiket", "etiketler", "created", "updated", "modified"}
_TITLE = re.compile(r"\s*+# [^\n]*+")
_FIELD = re.compile(r"^[ \t-]*+[\w-]++:: .*", re.MULTILINE)
_TAG = re.compile(r"#([\w/]++|\[\[\w++\]\])")
_SPACING = b" \t-"
_FEWEST_BYTES = 40
_MOST_LINES = 2000


def of(said: dict[str, list[str]], body: str, *, is_marked: bool) -> tuple[int, ...]:
    """The last is of the whole note. One that `is_marked` has one for each shorter version too.

    So a note that shares its last digest with another says nothing that the other does not.
    """
    if ":: " in body:
        body = _FIELD.sub(lambda field: "" if _is_passing(field[0]) else field[0], body)
    if is_marked:
        body = _TAG.sub(lambda tag: "" if marks.has_private_tag([tag[1]]) else tag[0], body)
    if title := _TITLE.match(body):
        body = body[title.end() :]
    fields = "".join([value for key in said if key not in _PASSING_KEYS for value in said[key]])
    text = (fields + body).encode(errors="replace").translate(None, _SPACING)
    found, size, checksum = [], 0, 0
    for part in text.split(b"\n", _MOST_LINES if is_marked else 0):
        if line := part.replace(b"\n", b""):
            size, checksum = size + len(line), binascii.crc32(line, checksum)
            if size >= _FEWEST_BYTES:
                found.append(size << 32 | checksum)
    return tuple(found)


def _is_passing(field: str) -> bool:
    return plain_key(field.partition("::")[0]) in _PASSING_KEYS
