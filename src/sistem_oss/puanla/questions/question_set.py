"""Question sets: JSON Lines files, checked in full before anything runs."""

from __future__ import annotations

import hashlib
import posixpath
import re
import unicodedata
from typing import Any, NamedTuple

from sistem_oss.kasa import paths
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

FILE_LIMIT = 64 * files.MB
TEXT_LIMIT = 10_000
REGRESSION = "gerileme"
CAPABILITY = "yetenek"
SETS = (REGRESSION, CAPABILITY)
BY_WORD = "kelime"
BY_MEANING = "anlam"
KINDS = (BY_WORD, BY_MEANING)

CONTROL = re.compile(r"[\0-\x1f]")
"""What no path in a question may hold."""
# Neither can be passed to a program.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Question(NamedTuple):
    id: str
    text: str
    project: str | None
    expected: list[str]
    """Empty in a question that only forbids."""
    forbidden: list[str]
    kind: str
    set: str | None = None
    generated: bool = False
    local: bool = False
    """Made from a note that may not be sent."""
    made_from: tuple[str, ...] = ()
    """The notes whose words a generated question holds."""
    line: int = 0
    graduated: bool = False
    """It moved from the capability set to the regression set."""

    @property
    def fingerprint(self) -> str:
        """Tells whether a result answered this very query, and spares it the query's text."""
        query = unicodedata.normalize("NFC", f"{self.text}\0{self.project or ''}")
        return hashlib.sha256(query.encode()).hexdigest()[:12]


def load(path: files.StrPath) -> list[Question]:
    by_id: dict[str, Question] = {}
    for line, row in files.read_json_lines(path, FILE_LIMIT):
        try:
            question = _parse({field_name(key): value for key, value in row.items()}, line)
        except ValueError as fault:
            raise AvluError(f"{path}:{line}: {fault}") from None
        if (first := by_id.setdefault(question.id, question)) is not question:
            raise AvluError(
                f"{path}:{line}: the id {question.id!r} is already used on line {first.line}"
            )
    if not by_id:
        raise AvluError(f"{path} has no questions; sistem-uret makes a set from a vault")
    return list(by_id.values())


def field_name(key: str) -> str:
    """`Tür` is `tur`."""
    return fold(key).strip()


def _parse(row: dict[str, Any], line: int) -> Question:
    for name in ("id", "soru", "beklenen", "tur"):
        if name not in row:
            raise ValueError(f'the field "{name}" is missing')
    expected, forbidden = _paths(row, "beklenen"), _paths(row, "yasak")
    if not expected and not forbidden:
        raise ValueError('"beklenen" is empty, which only a question with "yasak" may be')
    if forbidden and (both := {*map(paths.key, expected)} & {*map(paths.key, forbidden)}):
        raise ValueError(f'{min(both)} is in both "beklenen" and "yasak"')
    return Question(
        id=_text(row, "id"),
        text=_text(row, "soru"),
        project=None if _is_blank(row.get("proje")) else _text(row, "proje"),
        expected=expected,
        forbidden=forbidden,
        kind=_keyword(row, "tur", KINDS),
        set=None if _is_blank(row.get("set")) else _keyword(row, "set", SETS),
        generated=_flag(row, "uretilmis"),
        local=_flag(row, "yerel"),
        made_from=tuple(_paths(row, "dayanak")),
        line=line,
        graduated=_flag(row, "mezun"),
    )


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _text(row: dict[str, Any], name: str) -> str:
    value = row[name]
    if type(value) not in (str, int) or _is_blank(value):
        raise ValueError(f'"{name}" must be text, and not empty')
    text = str(value).strip()
    if len(text) > TEXT_LIMIT:
        raise ValueError(f'"{name}" is longer than the limit of {TEXT_LIMIT:,} characters')
    if _NOT_TEXT.search(text):
        raise ValueError(f'"{name}" holds a NUL or half of a Unicode character')
    return text


def _keyword(row: dict[str, Any], name: str, choices: tuple[str, ...]) -> str:
    word = fold(str(row[name])).strip()
    if word not in choices:
        raise ValueError(f'"{name}" must be {" or ".join(choices)}, not {row[name]!r:.40}')
    return word


def _flag(row: dict[str, Any], name: str) -> bool:
    value = row.get(name)
    if value is not None and not isinstance(value, bool):
        raise ValueError(f'"{name}" must be true or false, without quotes')
    return bool(value)


def _paths(row: dict[str, Any], name: str) -> list[str]:
    value = row.get(name)
    if _is_blank(value):
        return []
    found: dict[str, str] = {}
    for path in value if isinstance(value, list) else [value]:
        if not isinstance(path, str) or not path.strip():
            raise ValueError(f'"{name}" must be a note\'s path, or a list of such paths')
        if CONTROL.search(path := path.strip()):
            # JSON reads the `\n` of `notes\new.md` as a line break.
            raise ValueError(f'the path {path!r:.80} in "{name}" has a lone backslash; use /')
        path = posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))
        found.setdefault(paths.key(path), path)
    return list(found.values())
