"""A note's grade, from five signals and with no model."""

import re
from typing import Any, NamedTuple

from sistem_oss.kasa import states
from sistem_oss.kasa.note import Note
from sistem_oss.ortak.text import fold
from sistem_oss.puanla import gecerlilik

WEIGHTS = {"dogrulama": 25, "kullanim": 20, "baglanti": 20, "tazelik": 15, "bulunabilirlik": 20}
CYCLE = "dongu"
RETIRED_FLAGS = (states.SUPERSEDED, states.RETIRED, states.ARCHIVED)
_RETIRED_CAP = 20.0
_ENOUGH_MENTIONS = 3
_FRESH_DAYS = 30
_STALE_DAYS = 365

_UNVERIFIED = re.compile(
    r"\W*+(?:(?:false|no|not|none|null|never|0|n/a|unverified|unconfirmed|unchecked|unknown|pending"
    r"|todo|failed|hayir|yok|henuz|bekliyor|beklemede|belirsiz|bilinmiyor|varsayim|tahmin|basarisiz"
    r"|dogrulanacak|(?:dogrulan|dogrulana|yapil|edil)m[ae](?:di|mis))(?![^\W_])|\Z)"
)
_PARTLY_VERIFIED = re.compile(r"\W*+(?:kismen|kismi|partial|partly)")
_FLAG_STEPS = {
    CYCLE: "Break the supersedes cycle",
    **dict.fromkeys(RETIRED_FLAGS, "None: it is retired"),
    gecerlilik.EXPIRED: "Renew valid_to, or retire the note",
    gecerlilik.UNREADABLE_DATE: "Write valid_to as YYYY-MM-DD",
}
_PART_STEPS = {
    "dogrulama": "Check it, and say how in facts.dogrulama",
    "baglanti": "Link to it from related notes",
    "kullanim": "Cite it in the receipts of work that uses it",
    "tazelik": "Review and update it",
    "bulunabilirlik": "Measure a question that expects it",
}


class Signals(NamedTuple):
    path: str
    verification: float
    receipts: int
    linking_notes: int
    age_days: int
    asked: int
    found: int
    """In how many of the `asked` questions it was in the top k."""
    flags: list[str]


def verification(note: Note) -> float:
    """`facts.dogrulama` is free text: anything counts that does not say "no" or "partly"."""
    texts = map(fold, note.facts("dogrulama"))
    return min(
        (0.0 if _UNVERIFIED.match(t) else 0.5 if _PARTLY_VERIFIED.match(t) else 1.0 for t in texts),
        default=0.0,
    )


def grade(signals: Signals, finding: str | None = None) -> dict[str, Any]:
    """A row of the karne. Unmeasured findability is null: it earns 0 and keeps its weight.

    In a vault without beyin's fields, `finding` is the note's advice, or empty if it needs none.
    """
    shares = {
        "dogrulama": signals.verification,
        "kullanim": signals.receipts / _ENOUGH_MENTIONS,
        "baglanti": signals.linking_notes / _ENOUGH_MENTIONS,
        "tazelik": (_STALE_DAYS - signals.age_days) / (_STALE_DAYS - _FRESH_DAYS),
        "bulunabilirlik": signals.found / max(signals.asked, 1),
    }
    parts = {name: round(WEIGHTS[name] * max(0.0, min(s, 1.0)), 1) for name, s in shares.items()}
    total = round(sum(parts.values()), 1)
    is_retired = any(flag in RETIRED_FLAGS for flag in signals.flags)
    return {
        "yol": signals.path,
        "puan": min(total, _RETIRED_CAP) if is_retired else total,
        "parcalar": parts if signals.asked else {**parts, "bulunabilirlik": None},
        "sinyaller": {
            "receipt": signals.receipts,
            "baglanan": signals.linking_notes,
            "gun": signals.age_days,
            "soru": signals.asked,
            "bulunan": signals.found,
        },
        "isaretler": signals.flags,
        "sonraki_adim": _next_step(signals, parts, finding),
    }


def _next_step(signals: Signals, parts: dict[str, float], finding: str | None) -> str:
    """A fault comes first, then the part with the most points to gain."""
    if step := next((step for flag, step in _FLAG_STEPS.items() if flag in signals.flags), None):
        return step
    if signals.found < signals.asked:
        return "Search misses it: add the questions' words to its title or aliases"
    if finding is not None:
        return finding or "None"
    weakest = max(_PART_STEPS, key=lambda name: WEIGHTS[name] - parts[name])
    return _PART_STEPS[weakest] if parts[weakest] < WEIGHTS[weakest] else "None"
