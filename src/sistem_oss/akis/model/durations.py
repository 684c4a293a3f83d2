"""Time limits as users type them: `90s`, `15m`, `1.5h`, `2d`."""

import os
import re

from sistem_oss.ortak.errors import AvluError

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def parse(text: str, name: str) -> float:
    """The seconds in `text`. `name` is the flag or variable that it came from."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([smhd]?)", text.strip().lower())
    if not match or not float(match[1]):
        raise AvluError(f"{name} is {text!r}; give a time above zero, such as 90s, 15m, 2h or 1d")
    return float(match[1]) * _SECONDS[match[2]]


def time_limit() -> float:
    """How long the done command, or an item's command, may run."""
    return parse(os.environ.get("AKIS_BITTI_SURE") or "15m", "AKIS_BITTI_SURE")
