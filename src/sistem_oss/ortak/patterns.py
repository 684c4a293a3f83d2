"""Regular expressions that are compiled when they are first used.

Compiling all those that can bear on a note takes a quarter of a search, and one note needs few.
"""

import re


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        # Once it is an attribute, later uses cost no more than those of the pattern itself.
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use its methods. The functions of `re` do not take it."""
    return _Lazy(pattern, flags)  # type: ignore[return-value]
