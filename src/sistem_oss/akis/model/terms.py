"""The terms on which work is judged."""

from collections.abc import Mapping
from typing import NamedTuple

from sistem_oss.ortak.globs import Globs

#: A lane's modes. In the first, test files may not change. In the second they may grow.
LOCKED, GROWING = "kilitli", "ekle"


class Terms(NamedTuple):
    owned: Globs | None
    """None in a lane that has no ownership list, where that rule cannot run."""
    exempt: Globs
    tests: Globs
    frozen: Mapping[str, str]
    """Files that must keep one content, with its hash."""
    done: str
    items: list[str]
    mode: str = LOCKED
