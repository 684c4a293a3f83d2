"""Which model may write and which may review, from one table."""

import os
from typing import Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold, printable

EFFORTS = ("minimal", "low", "medium", "high")
ROLES = ("yazici", "reviewer")


class Profil(NamedTuple):
    ad: str
    firma: str
    model: str
    efor: str
    roller: tuple[str, ...]
    secilebilir: bool


def profiller() -> list[Profil]:
    """The table that `AKIS_PROFILLER` names, or else the built-in one."""
    path = os.environ.get("AKIS_PROFILLER") or files.package_data("profiller.json")
    document = files.read_json(path, files.MB)
    rows = document.get("profiller") if isinstance(document, dict) else None
    if not isinstance(rows, list) or not rows or document.get("surum", 1) != 1:
        raise AvluError(f"{path} must have the shape that `sistem-kapi profil --json` prints")
    table = [_checked(row, f"{path}: profile {number}") for number, row in enumerate(rows, 1)]
    if len({fold(profile.ad) for profile in table}) < len(table):
        raise AvluError(f"{path}: two profiles have the same `ad`; rename one")
    return table


def profil_coz(ad: str) -> Profil:
    """The profile of that name. Raises `AvluError` if it is unknown or may not be selected."""
    table = profiller()
    profile = next((p for p in table if fold(p.ad) == fold(ad.strip())), None)
    if profile is None or not profile.secilebilir:
        cause = "may not be selected" if profile else "is unknown"
        choices = ", ".join(p.ad for p in table if p.secilebilir)
        raise AvluError(f"profile {ad!r} {cause}; choose one of: {choices}")
    return profile


def reviewer_adaylari(ad: str) -> list[Profil]:
    """The profiles that may review the work of `ad`: never one from the same company."""
    company = fold(profil_coz(ad).firma)
    return [
        p
        for p in profiller()
        if p.secilebilir and "reviewer" in p.roller and fold(p.firma) != company
    ]


def profil_tablosu(secilenler: list[Profil] | None = None) -> str:
    """The given profiles, or all, as aligned text."""
    rows = [list(Profil._fields)] + [
        [*map(printable, p[:4]), ",".join(p.roller), "evet" if p.secilebilir else "hayir"]
        for p in (profiller() if secilenler is None else secilenler)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _checked(row: Any, place: str) -> Profil:
    if not isinstance(row, dict) or set(row) - set(Profil._fields):
        raise AvluError(f"{place} must be an object with only: {', '.join(Profil._fields)}")
    for key in ("ad", "firma", "model", "efor"):
        if not isinstance(row.get(key), str) or not row[key].strip():
            raise AvluError(f"{place} needs a text `{key}`")
    effort, roles = fold(row["efor"].strip()), row.get("roller")
    if effort not in EFFORTS:
        raise AvluError(f"{place}: `efor` must be one of {', '.join(EFFORTS)}")
    if not isinstance(roles, list) or not all(fold(str(role)) in ROLES for role in roles):
        raise AvluError(f"{place}: `roller` must be a list out of {', '.join(ROLES)}")
    selectable = row.get("secilebilir", True)
    if not isinstance(selectable, bool):
        raise AvluError(f"{place}: `secilebilir` must be true or false")
    name, company, model = (row[key].strip() for key in ("ad", "firma", "model"))
    return Profil(name, company, model, effort, tuple(map(fold, roles)), selectable)
