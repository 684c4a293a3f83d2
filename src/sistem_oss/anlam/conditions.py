"""The filters as users give them: flags of `ara`, and the same names as arguments over MCP."""

from __future__ import annotations

import re

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import date
    from typing import Any

    from sistem_oss.anlam.index.filters import Filter

QUERY_LIMIT = 20_000
FLAGS = {
    "etiket": ("TAG", "only notes with this tag, or one below it"),
    "ozellik": ("KEY=VALUE", "only notes with this property, such as status=open"),
    "yol": ("GLOB", "only notes whose path fits, such as work/**"),
    "sonra": ("DATE", "only notes of this day or later, such as 2026-11-07, 7d, 2w, dun or bugun"),
    "once": ("DATE", "only notes from before this day"),
    "aynen": ("PHRASE", "only notes with exactly these words in a row"),
    "haric": ("WORD", "only notes without this word"),
}
DATES = ("sonra", "once")
"""The others may be given several times."""
_DAYS_AGO = {"bugun": 0, "today": 0, "dun": 1, "yesterday": 1}


def to_filter(
    given: Mapping[str, Any], *, folders: Sequence[str] = (), archive: bool = False
) -> Filter:
    from sistem_oss.anlam.index.filters import Filter

    after, before = (_day(name, given.get(name)) for name in DATES)
    # Models fill the arguments that they do not need with empty texts.
    tags, pairs, globs, phrases, without = (
        [text.encode(errors="replace").decode() for text in given.get(name) or () if text.strip()]
        for name in ("etiket", "ozellik", "yol", "aynen", "haric")
    )
    return Filter(
        archive=archive,
        folders=folders,
        globs=_globs(globs),
        tags=tags,
        properties=list(map(_property, pairs)),
        after=after,
        before=before and before.fromordinal(max(before.toordinal() - 1, 1)),
        phrases=phrases,
        without=without,
    )


def _property(typed: str) -> tuple[str, str]:
    """People also write it as the note does, with one colon or two."""
    key, *value = re.split("=" if "=" in typed else "::?", typed, maxsplit=1)
    if not key.strip():
        raise AvluError("ozellik must be KEY=VALUE, such as status=open, or a KEY alone")
    return key.strip(), "".join(value).strip()


def _globs(typed: list[str]) -> list[str]:
    """`*.md` fits in any folder, and a first `!glob` takes notes out of the whole vault."""
    globs = [
        f"**/{glob}" if "*" in glob and "/" not in glob and glob[0] != "!" else glob
        for glob in typed
    ]
    return ["**", *globs] if globs and globs[0].startswith("!") else globs


def _day(name: str, written: str | None) -> date | None:
    if not (written := (written or "").strip()):
        return None
    from datetime import date

    from sistem_oss.kasa import properties

    ago = _DAYS_AGO.get(fold(written))
    if span := re.fullmatch(r"([0-9]{1,9}) ?([dw])", written.lower()):
        ago = int(span[1]) * (7 if span[2] == "w" else 1)
    if ago is not None:
        return date.fromordinal(max(date.today().toordinal() - ago, 1))
    # A year or a month means its first day.
    if day := properties.day(written + {4: "-01-01", 7: "-01"}.get(len(written), "")):
        return day
    raise AvluError(f"{name} must be a date such as 2026-11-07, 2026-11, 7.11.2026, 7d or dun")
