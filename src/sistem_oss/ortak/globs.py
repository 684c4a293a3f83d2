"""Lists of path globs, as users write them, matched without backtracking blow-ups."""

from __future__ import annotations

import fnmatch
import re
import unicodedata

from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_ALTERNATIVES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_MOST_SPELLINGS = 256


class Globs:
    """Globs relative to a root. A folder covers all below it, and the last match decides."""

    def __init__(self, lines: Iterable[str]) -> None:
        stripped = (line.strip() for line in lines)
        self.lines = [line for line in stripped if line and not line.startswith("#")]
        self._rules = [_Glob(glob) for line in reversed(self.lines) for glob in _spellings(line)]

    def decide(self, path: str) -> bool | None:
        """True if `path` is included, False if a `!` line takes it out, None if no line speaks."""
        path = unicodedata.normalize("NFC", path)
        names = path.split("/")
        return next((rule.includes for rule in self._rules if rule.covers(path, names)), None)

    def __contains__(self, path: str) -> bool:
        return bool(self.decide(path))


def _spellings(line: str) -> list[str]:
    """The line as typed, and what a shell makes of its `{a,b}` groups."""
    found = [line]
    for glob in found:
        if group := _ALTERNATIVES.search(glob):
            found += [glob[: group.start()] + x + glob[group.end() :] for x in group[1].split(",")]
        if len(found) > _MOST_SPELLINGS:
            raise AvluError(f"the glob {line[:80]} has more than {_MOST_SPELLINGS} alternatives")
    return found


class _Glob:
    def __init__(self, line: str) -> None:
        self.includes = not line.startswith("!")
        typed = unicodedata.normalize("NFC", line.removeprefix("!").strip())
        self._literal = typed + "/"
        pattern = typed.partition(" #")[0].partition("\t#")[0].strip().replace("\\", "/")
        self._parts = []
        for name in pattern.split("/"):
            if name.startswith("**") and name.strip("*"):
                # `**.py` crosses folders as `**/*.py` does.
                self._parts += ["**", "*" + name.lstrip("*")]
            elif name not in ("", "."):
                # But for a range, brackets are letters: as a class `app/[id]` would own `app/i`.
                self._parts.append(
                    re.sub(r"\[(?!!?(\w-\w)++\])", "[[]", name) if "[" in name else name
                )
        self._usable = bool(pattern)

    def covers(self, path: str, names: list[str]) -> bool:
        if (path + "/").startswith(self._literal):
            return True
        return self._usable and any(matched_lengths(self._parts, names))


def matched_lengths(parts: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each n for which the glob's `parts` match the first n of a path's `names`."""
    ends = [0] if parts else [len(names)]
    for index, part in enumerate(parts):
        if not ends:
            break
        if part == "**":
            # A closing `**` means what is inside, not the folder itself.
            ends = list(range(ends[0] + (index == len(parts) - 1), len(names) + 1))
        else:
            ends = [n + 1 for n in ends if n < len(names) and _name_matches(names[n], part)]
    return ends


def _name_matches(name: str, pattern: str) -> bool:
    if pattern == "*":
        return True
    if "*" in pattern or "?" in pattern or "[" in pattern:
        return fnmatch.fnmatchcase(name, pattern)
    return name == pattern
