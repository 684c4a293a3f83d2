"""Whether notes still hold: `supersedes` cycles and `valid_to` dates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from sistem_oss.kasa import supersession
from sistem_oss.kasa.contents import Contents
from sistem_oss.kasa.note import Note

EXPIRED = "suresi_gecmis"
UNREADABLE_DATE = "valid_to_okunamadi"

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
# With dots the day comes first everywhere. With slashes it depends on the country.
_DAY_FIRST = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)")

Graph = Mapping[str, Sequence[str]]


def expiry(note: Note, today: date) -> str | None:
    """The flag that `valid_to` earns, if any. A note holds through that day."""
    for written in note.values("valid_to") + note.facts("valid_to"):
        if (last_day := _date(written.strip("[]"))) is None:
            return UNREADABLE_DATE
        if last_day < today:
            return EXPIRED
    return None


def supersession_cycles(contents: Contents) -> list[list[str]]:
    """The groups of notes that supersede one another, and the notes that name themselves."""
    resolve = contents.resolver.resolve
    selves = {
        path
        for path, note in contents.notes.items()
        for name in supersession.names(note, contents.resolver)
        if resolve(name) == path and not resolve(name, path)
    }
    return sorted(cycles(contents.superseded_by) + [[path] for path in selves])


def cycles(graph: Graph) -> list[list[str]]:
    """The strongly connected groups of two or more nodes, by Kosaraju's two walks."""
    reverse: dict[str, list[str]] = {}
    for node, targets in graph.items():
        for target in targets:
            reverse.setdefault(target, []).append(node)
    walked: set[str] = set()
    order = [node for start in graph for node in _finishing_order(graph, start, walked)]
    grouped: set[str] = set()
    groups = (sorted(_finishing_order(reverse, start, grouped)) for start in reversed(order))
    return sorted(group for group in groups if len(group) > 1)


def _finishing_order(graph: Graph, start: str, seen: set[str]) -> Iterator[str]:
    """Depth first, with no recursion: a chain of daily notes can be thousands long."""
    if start in seen:
        return
    seen.add(start)
    stack = [(start, iter(graph.get(start, ())))]
    while stack:
        target = next((node for node in stack[-1][1] if node not in seen), None)
        if target is None:
            yield stack.pop()[0]
        else:
            seen.add(target)
            stack.append((target, iter(graph.get(target, ()))))


def _date(text: str) -> date | None:
    try:
        if match := _YEAR_FIRST.match(text):
            return date(*map(int, match.groups()))
        if match := _DAY_FIRST.match(text):
            return date(*map(int, reversed(match.groups())))
    except ValueError:
        pass
    return None
