"""Judges writes before they happen, at a cost that does not grow with the repository."""

import contextlib
import functools
import hashlib
import itertools
import os
from collections.abc import Callable, Iterable

from sistem_oss.akis.agents.hooks import ordinary
from sistem_oss.akis.agents.hooks.edits import Unpredictable, Write
from sistem_oss.akis.agents.hooks.event import Event
from sistem_oss.akis.agents.hooks.partial_base import Sketch
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.languages.registry import BY_SUFFIX, loaded_from
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.manifest.gitignore import Ignores, is_report
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import decode, encode, folder_of, folders_above
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules import table
from sistem_oss.ortak import files

_TEXT_LIMIT = 64 * files.MB
_NEIGHBOURS = 150


def violations(lane: Lane, writes: list[Write]) -> list[Violation]:
    terms = lane.job.terms
    found = []
    planned: dict[str, Write] = {}
    for write in writes:
        if (path := _in_lane(lane, write)) is None:
            if files.is_inside(os.path.realpath(lane.job.folder), os.path.realpath(write.path)):
                problem = "The job directory is the orchestrator's."
                advice = "Write your report to .akis/rapor.md."
                found.append(Violation("sahiplik", write.path, problem, advice=advice))
        elif _is_gits(path):
            found.append(Violation("sahiplik", path, "Git's own files are not yours to edit."))
        elif not is_report(encode(path)):
            planned[path] = write
    for path, write in planned.items():
        if path in terms.frozen and not _restores_frozen(write, terms.frozen[path]):
            found.append(Violation("kabul", path, "This file is frozen. Fix the code instead."))

    view = _View(lane, list(planned))
    seen = filter(view.is_seen, planned)
    changes = [view.change(path, functools.partial(_results, planned[path])) for path in seen]
    broken = table.before_a_write(RuleContext(terms, view.base, changes))
    if terms.mode == GROWING and any(violation.rule == "test" for violation in broken):
        # The edit may complete a rename or a move that earlier edits began.
        earlier = changes_in(lane)
        changes += [c for path, c in earlier.context.changes.items() if path not in planned]
        broken = table.before_a_write(RuleContext(terms, earlier.base, changes))
    # Putting a file back as the base has it, or removing a new one, is how a writer recovers.
    return found + [
        violation
        for violation in broken
        if (path := violation.path) in planned
        and _results(planned[path]) != [view.base.content(path) if view.base.has(path) else None]
    ]


def note_ordinary(lane: Lane, event: Event) -> None:
    """Ask the rules about the written files and their neighbours, for the edits to come."""
    written = list(filter(None, (_in_lane(lane, write) for write in event.writes)))
    view = _View(lane, written)
    if not view.ordinary(written):
        return
    known = ordinary.load(lane.job.folder, event.arguments)
    near = (p for folder in reversed(folders_above(written[0])) for p in view.base.below(folder))
    listed = set(known)
    unlisted = (path for path in near if _place(lane, path) not in listed)
    found = view.ordinary({*written, *itertools.islice(unlisted, _NEIGHBOURS)})
    ordinary.save(lane.job.folder, event.arguments, [*known, *(_place(lane, p) for p in found)])


class _View:
    """The lane's base, as far as the rules need it for these paths."""

    def __init__(self, lane: Lane, paths: list[str]) -> None:
        self._terms = lane.job.terms
        self.base: Base
        if manifest := lane.stored_manifest():
            self.base = ManifestBase(lane.root, manifest, lane.job.approved)
        else:
            self.base = sketch = Sketch(lane.root, lane.job.base or "HEAD", paths)
            manifest = sketch.manifest
        self._tracked, self._ignores = manifest.tracked, Ignores(manifest)

    def is_seen(self, path: str) -> bool:
        folder = encode(folder_of(path))
        if self.base.has(path) or not self._ignores.covers(folder):
            return True
        at_its_top = not self._ignores.covers(encode(folder_of(folder_of(path))))
        return at_its_top and encode(path).removeprefix(folder) in loaded_from(folder)

    def change(self, path: str, versions: Callable[[], list[bytes | None]]) -> Change:
        ignored = not self._tracked.get(encode(path)) and self._ignores.covers(encode(path))
        return Change(path, self.base.has(path), versions, "Leave it as it is.", ignored)

    def ordinary(self, paths: Iterable[str]) -> list[str]:
        """The files that the rules pass without a look at what is written.

        In old source they look only for tests, so there it is enough that emptying it passes.
        """
        looked_at = set()

        def emptied(path: str) -> list[bytes | None]:
            looked_at.add(path)
            return [b""]

        free = (path for path in paths if not _is_gits(path) and path not in self._terms.given)
        changes = [self.change(path, functools.partial(emptied, path)) for path in free]
        context = RuleContext(self._terms, self.base, changes)
        changes = [c for c in changes if not (c.ignored or context.is_test_code(c))]
        context = RuleContext(self._terms, self.base, changes)
        refused = {violation.path for violation in table.before_a_write(context)}
        source = {c.path for c in changes if c.existed and c.name.rpartition(".")[2] in BY_SUFFIX}
        return [c.path for c in changes if c.path not in refused | (looked_at - source)]


def _in_lane(lane: Lane, write: Write) -> str | None:
    real = os.path.realpath(write.path)
    if not files.is_inside(lane.root, real):
        return None
    return decode(os.fsencode(os.path.relpath(real, lane.root))).replace(os.sep, "/")


def _place(lane: Lane, path: str) -> str:
    return os.path.join(lane.root, os.fsdecode(encode(path)).replace("/", os.sep))


def _is_gits(path: str) -> bool:
    return path.lower().partition("/")[0] == ".git"


def _results(write: Write) -> list[bytes | None]:
    """What the file would hold, as a list that is empty if that cannot be told."""
    before = files.read_bytes(write.source, _TEXT_LIMIT) if os.path.isfile(write.source) else b""
    with contextlib.suppress(Unpredictable):
        after = write.result(before.decode(errors="surrogateescape"))
        with contextlib.suppress(UnicodeEncodeError):
            return [None if after is None else after.encode(errors="surrogateescape")]
    return []


def _restores_frozen(write: Write, frozen_hash: str) -> bool:
    return any(
        r is not None and hashlib.sha256(r).hexdigest() == frozen_hash for r in _results(write)
    )
