"""Every secret in a note: the known shapes, chosen passwords, and labels as notes write them."""

import re
from collections.abc import Iterable, Iterator

from sistem_oss.ortak import patterns
from sistem_oss.ortak.secrets import labelled, passwords, secret_shapes
from sistem_oss.ortak.text import fold

_LONGEST_LABEL = 80
# Every label holds one of these, and few notes do. They match lower-case ASCII, in which any other
# letter is `?`. Each begins at a rare letter of its labels, since the scan stops at every such one.
_SIGNS = [
    re.compile(sign)
    for sign in (
        rb"k(?:ey|(?<=tok)en|ennwort|(?<=ook)ie)",
        rb"p(?:ass|w|arola|(?<![a-z]p)[i?]n|(?<=ap)[i?](?![a-z]))",
        rb"c(?:(?<=sec)ret|red|(?<=acc)ess|ontrase)",
        rb"h(?:(?<=anah)tar|(?<=auth)(?:or[i?]zat|(?![a-z])))",
        rb"fre(?<=[i?]fre)",
        rb"gin(?<=login)",
        rb"bearer",
        rb"ysql",
        rb"-[ub] ",
    )
]
_NAMES_A_SECRET = patterns.lazy("|".join([*labelled.STEMS, "pw", "pin", "kennwort", "contrase"]))
# What follows a label: `:: `, a wide colon, a dash, or a colon after a remark or a Turkish ending.
_FIELD = patterns.lazy(
    r"(?::(?:: |(?<=[)\u0131]:)|(?<=[)\u0131]\*\*:))|\uff1a|-(?<= -) |\u2013 |\u2014 )"
    r"[ *]*+(\S{8,}+)"
)
# Every note of a vault is scanned, and looking for these is much quicker than the patterns.
_FIELD_SIGNS = (":: ", "):", "\u0131:", "**:", "\uff1a", " - ", "\u2013 ", "\u2014 ")
_COOKIE_SIGNS = ("ookie", "OOKIE", " -b ")
_FLAG = patterns.lazy(r"-(?<!\S-)(-[\w-]{1,40}+ |u \S{1,80}?:)(?!-)(\S{4,}+)")
_SHORT_FLAG = patterns.lazy(r"(?:mysql\w{0,9} [^\n]{0,200}?(?<= )-p|sshpass -p ?)(\S{4,}+)")
# A cookie of any name may be what keeps someone logged in.
_COOKIES = patterns.lazy(r"""(?:ookie["']?+[: ]|OOKIE[:=]|-(?<= -)b )[^\n]*+""")
_COOKIE_VALUE = patterns.lazy(r"""=["']?+([^\s;"']{8,}+)""")
_TABLE = patterns.lazy(r"^(?:[ >]*+\|[^\n]*+\n?)++", re.MULTILINE)
_TABLE_START = patterns.lazy(r"\n[ >]*+\|")
_COMMENT_MARK = patterns.lazy(r"%%|<!--|-->|\{>>|<<\}")
_STYLE_TAG = patterns.lazy(r"</?(?:[biu]|code|em|font|kbd|mark|samp|span|strong|tt)\b[^<>\n]*+>")
_CELL = patterns.lazy(r"\|[ ]*+([^|\n]*+)|\n")


def find(text: str) -> list[tuple[int, int]]:
    """The start and end of each secret. They may overlap."""
    spans = [(start, end) for _, start, end in secret_shapes.shaped(text)]
    return spans + _labelled(text) if _may_hold_label(text) else spans


def _may_hold_label(text: str) -> bool:
    lower = passwords.lowered(text)
    return any(sign.search(lower) for sign in _SIGNS)


def _labelled(text: str) -> list[tuple[int, int]]:
    spans = [*labelled.find(text), *passwords.find(text)]
    # As in `<b>password</b>: <code>...</code>`.
    end = 0
    while tag := _STYLE_TAG.search(text, end):
        at, end = text.rfind("\n", 0, tag.start()) + 1, text.find("\n", tag.end()) + 1 or len(text)
        if _may_hold_label(line := _STYLE_TAG.sub(lambda tag: " " * len(tag[0]), text[at:end])):
            spans += [(at + a, at + b) for a, b in (*labelled.find(line), *passwords.find(line))]
    # Each label and value is rewritten as a setting, and judged as one.
    for label, value, at in _pairs(text):
        if _NAMES_A_SECRET.search(name := fold(label.partition("(")[0]).strip(" *_`:") + ": "):
            shift = at - len(name)
            found = (*labelled.find(name + value), *passwords.find(name + value))
            spans += [(start + shift, end + shift) for start, end in found if start >= len(name)]
    return spans


def mask(text: str, known: Iterable[str] = ()) -> str:
    """`text` with each secret and each `known` value replaced, and its lines in place."""
    if not (spans := [*find(text), *secret_shapes.occurrences(text, known)]):
        return text
    return secret_shapes.replace(text, [part for span in spans for part in _parts(text, *span)])


def blank(text: str) -> str:
    """`text` with spaces in place of each secret, so that offsets into it still hold."""
    pieces, position = [], 0
    for start, end in sorted(find(text)):
        pieces += [text[position:start], re.sub(".", " ", text[max(start, position) : end])]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span without the marks of a comment. If one were masked, an aside would be shown."""
    for mark in _COMMENT_MARK.finditer(text, max(start - 3, 0), end + 3):
        if start < min(mark.start(), end):
            yield start, min(mark.start(), end)
        start = max(start, mark.end())
    if start < end:
        yield start, end


def _pairs(text: str) -> Iterator[tuple[str, str, int]]:
    """Each label, its value, and where the value begins."""
    for field in _FIELD.finditer(text) if any(sign in text for sign in _FIELD_SIGNS) else ():
        before = text[max(0, field.start() - _LONGEST_LABEL) : field.start()]
        # A dash may begin a remark, so a plain word after it is no password.
        if not field[1].isalpha() or not field[1].islower():
            yield before.rpartition("\n")[2], field[1], field.start(1)
    for flag in _FLAG.finditer(text):
        yield flag[1] if flag[1][0] == "-" else "password", flag[2], flag.start(2)
    for flag in _SHORT_FLAG.finditer(text) if "mysql" in text or "sshpass" in text else ():
        yield "password", flag[1], flag.start(1)
    for cookies in _COOKIES.finditer(text) if any(sign in text for sign in _COOKIE_SIGNS) else ():
        for value in _COOKIE_VALUE.finditer(text, *cookies.span()):
            yield "token", value[1], value.start(1)
    for table in _TABLE.finditer(text) if _TABLE_START.search("\n" + text) else ():
        header: list[str] = []
        row: list[str] = []
        for cell in _CELL.finditer(text, *table.span()):
            if cell[1] is None:
                header, row = header or row, []
                continue
            # A header's cells are labels themselves, unless they hold more than words.
            if len(cell[1]) >= 4 and (header or not cell[1].replace(" ", "").isalpha()):
                for label in row[-1:] + header[len(row) : len(row) + 1]:
                    yield label, cell[1], cell.start(1)
            row.append(cell[1].strip()[-_LONGEST_LABEL:])
