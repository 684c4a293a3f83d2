"""Secrets whose labels are written as in notes, such as `password:: ...` or in a table.

Each label and value is rewritten as a setting, which the shared scan then judges.
"""

import re
from collections.abc import Callable, Iterator

from sistem_oss.ortak.secrets import labelled
from sistem_oss.ortak.text import fold

_LONGEST_LABEL = 80
# What follows a label: `:: `, a wide colon, a dash, or a colon after a remark or a Turkish ending.
_FIELD = re.compile(
    r"(?::(?:: |(?<=[)\u0131]:)|(?<=[)\u0131]\*\*:))|\uff1a|-(?<= -) |\u2013 |\u2014 )"
    r"[ *]*+(\S{8,}+)"
)
_FLAG = re.compile(r"-(?<!\S-)(-[\w-]{1,40}+ |u \S{1,80}?:)(?!-)(\S{8,}+)")
# A cookie of any name may be what keeps someone logged in.
_COOKIES = re.compile(r"""(?:ookie["']?+[: ]|OOKIE[:=]|-(?<= -)b )[^\n]*+""")
_COOKIE_VALUE = re.compile(r"""=["']?+([^\s;"']{8,}+)""")
_TABLE = re.compile(r"^(?:[ >]*+\|[^\n]*+\n?)++", re.MULTILINE)
_CELL = re.compile(r"\|([ *]*+([^\s|]*+)[^|\n]*+)|\n")


def replace(text: str, stand_in: Callable[[int], str]) -> str:
    """`text` with `stand_in(length)` in place of each such secret."""
    spans = []
    for label, value, at in _pairs(text):
        name = fold(label.partition("(")[0]).strip(" *_`:") + ": "
        shift = at - len(name)
        found = labelled.find(name + value)
        spans += [(start + shift, end + shift) for start, end in found if start >= len(name)]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], stand_in(end - start)]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _pairs(text: str) -> Iterator[tuple[str, str, int]]:
    """Each label, its value, and where the value begins."""
    for field in _FIELD.finditer(text):
        before = text[max(0, field.start() - _LONGEST_LABEL) : field.start()]
        yield before.rpartition("\n")[2], field[1], field.start(1)
    for flag in _FLAG.finditer(text):
        yield flag[1] if flag[1][0] == "-" else "password", flag[2], flag.start(2)
    for cookies in _COOKIES.finditer(text):
        for value in _COOKIE_VALUE.finditer(text, *cookies.span()):
            yield "token", value[1], value.start(1)
    for table in _TABLE.finditer(text) if "|" in text else ():
        header: list[str] = []
        row: list[str] = []
        for cell in _CELL.finditer(text, *table.span()):
            if cell[1] is None:
                header, row = header or row, []
                continue
            if len(cell[2]) >= 8:
                for label in row[-1:] + header[len(row) : len(row) + 1]:
                    yield label, cell[2], cell.start(2)
            row.append(cell[1].strip()[-_LONGEST_LABEL:])
