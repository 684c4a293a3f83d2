"""Carries the agent's unaccepted changes into the next turn, and leaves the person's behind.

The new turn's base is the checkout at its prompt, with the agent's open changes taken back out.
"""

import difflib
from typing import NamedTuple

from sistem_oss.akis.agents.turns.turn import Turn
from sistem_oss.ortak.git import branches
from sistem_oss.ortak.git.entry import Entry
from sistem_oss.ortak.globs import Globs

# Comparing lines can take quadratic time. A longer file stays open as a whole.
_MOST_LINES = 20_000


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[bytes]

    def meets(self, other: "_Edit") -> bool:
        if self.start == self.end == other.start == other.end:
            return any(line.strip() and line in other.lines for line in self.lines)
        return self.start < other.end and other.start < self.end


def carry(old: Turn, new: Turn) -> None:
    before, paths = old.state, _still_open(old, new.state.head)
    if not paths:
        return
    later, now = set(old.later_changes()), old.marks(paths)
    entries = old.snapshot.entries(paths)
    for path in later & paths:
        original, versions = entries[path], (before.work[path], now[path])
        if original and original.is_file and all(map(old.is_blob, versions)):
            entries[path] = _without_agents_lines(old, original, *versions)
        elif original:
            # The person has deleted the file, or put it back.
            del entries[path]
    new.snapshot.take_over(old.snapshot, entries)
    new.update(
        since=before.since,
        left_out=[path for path in new.state.left_out if path not in entries],
        work={path: now[path] for path in entries},
        work_head=new.state.head,
        # An agent that was interrupted has not yet answered.
        heard=() if before.blocks else before.heard,
    )
    if not (later or new.state.allowed) and new.state.work == before.judged:
        new.update(judged=before.judged, refusal=before.refusal)


def _still_open(old: Turn, head: str | None) -> set[str]:
    """The unaccepted paths that the person has neither allowed nor committed."""
    allowed, last_head = Globs(old.state.allowed), old.state.work_head
    paths = {path for path in old.open_work if path not in allowed}
    if not paths or head is None or head == last_head:
        return paths
    # The agent's own commits were there when it was last seen, so the newer are the person's.
    return paths - set(
        branches.paths_between(old.state.root, last_head, head) if last_head else paths
    )


def _without_agents_lines(turn: Turn, original: Entry, left: str, now: str) -> Entry:
    """The base's file with the person's edits. A line that both have changed is the person's."""
    contents = map(turn.snapshot.read, (original.id, left.encode(), now.encode()))
    base, agents, persons = (content.splitlines(keepends=True) for content in contents)
    if max(len(base), len(agents), len(persons)) > _MOST_LINES:
        return original
    own = _edits(agents, persons)
    undone = [edit for edit in _edits(agents, base) if not any(map(edit.meets, own))]
    for edit in sorted([*own, *undone], key=lambda edit: edit[:2], reverse=True):
        agents[edit.start : edit.end] = edit.lines
    return Entry.of(original.mode, turn.snapshot.write(b"".join(agents)))


def _edits(old: list[bytes], new: list[bytes]) -> list[_Edit]:
    """Line by line where it can be, so that an edit of one line does not claim its neighbours."""
    edits = []
    for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            paired = min(end - start, last - first)
            edits += [_Edit(start + n, start + n + 1, [new[first + n]]) for n in range(paired)]
            if end - start != last - first:
                edits.append(_Edit(start + paired, end, new[first + paired : last]))
    return edits
