"""The badge, as a shields.io endpoint."""

from __future__ import annotations

from sistem_oss.puan.result import arithmetic, document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sistem_oss.puan.result.schema import Result

FILE_NAME = "rozet.json"


def colour(score: float) -> str:
    if score >= 85:
        return "green"
    return "yellow" if score >= 60 else "red"


def of(result: Result) -> dict[str, object]:
    """With a profile or plugins, the badge also carries the score that neither can change."""
    built_in = document.built_in_ids()
    has_plugins = any(row["id"] not in built_in for row in result["olcutler"])
    if result["surum"] == 1 or not (has_plugins or result["disinda"]):
        return endpoint(result["puan"])
    score = result["profil_puani"]
    # A plugin may lower the colour, but only the built-in metrics can raise it.
    rows = [row for row in document.in_profile(result) if row["id"] in built_in]
    backed = arithmetic.score(rows, result["kapi"]["acik"]) if rows else result["yerlesik_puan"]
    basis = "with plugins" if has_plugins else "profile"
    message = f"{_shown(score)} {basis}, {_shown(result['yerlesik_puan'])} built-in"
    return endpoint(score) | {"message": message, "color": colour(min(score, backed))}


def endpoint(score: float) -> dict[str, object]:
    return {"schemaVersion": 1, "label": "avlu", "message": _shown(score), "color": colour(score)}


def _shown(score: float) -> str:
    shown = round(score)
    # Rounding never claims a colour, or a full score, that was not reached.
    if colour(shown) != colour(score) or score < shown == 100:
        shown -= 1
    return f"{shown}/100"
