"""Whether notes still hold: `supersedes` cycles and `valid_to` dates."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from sistem_oss.kasa import properties, supersession
from sistem_oss.kasa.contents import Contents
from sistem_oss.kasa.note import Note

EXPIRED = "suresi_gecmis"
UNREADABLE_DATE = "valid_to_okunamadi"

Graph = Mapping[str, Sequence[str]]


def expiry(note: Note, today: date) -> str | None:
    """The flag that `valid_to` earns, if any. A note holds through that day."""
    for written in note.values("valid_to") + note.facts("valid_to"):
        if (last_day := properties.day(written)) is None:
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
