"""Collects what changed in a lane, and has the rules judge it."""

from __future__ import annotations

import functools
import hashlib
import shlex

from sistem_oss.akis.rules.facts import Change, Violation
from sistem_oss.akis.tree import git_changes
from sistem_oss.akis.tree.base import ManifestBase
from sistem_oss.akis.tree.disk import Disk
from sistem_oss.akis.tree.manifest import ABSENT
from sistem_oss.akis.tree.names import decode, encode
from sistem_oss.akis.tree.scan import Scan
from sistem_oss.ortak.git.entry import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sistem_oss.akis.lane.lane import Lane
    from sistem_oss.ortak.git.store import Store


class Inspection:
    """One look at a lane: its `violations`, its `changed` paths and its `digest`."""

    def __init__(self, lane: Lane, *, full: bool) -> None:
        self._lane = lane
        self._manifest = manifest = lane.manifest()
        self._disk = Disk(lane.root, manifest.base)
        self.base = ManifestBase(lane.root, manifest)
        self._in_git: dict[bytes, set[Entry]] = {}
        # With no base there are no ignore rules but those on disk.
        self._scan = Scan(self._disk, manifest, adopting=not manifest.base)
        self._scan.run(full=full, meanwhile=self._prepare)
        on_disk = self._scan.changed
        changes = [self._change(path) for path in sorted({*on_disk, *self._in_git})]
        judgement = self._judge(changes)
        self._frozen = {path: self._frozen_hash(path) for path in lane.job.frozen}
        self.violations = [
            *self._frozen_violations(),
            *(judgement.violations if manifest.base else ()),
        ]
        self.changed = judgement.changed if manifest.base else []
        self._counted = {p: on_disk[p] for p in map(encode, judgement.changed) if p in on_disk}

    @functools.cached_property
    def digest(self) -> str:
        """Names the files as they are on disk. Commits, caches and reports do not move it."""
        digest = hashlib.sha256(self._manifest.base.encode())
        for path, entry in self._counted.items():
            digest.update(b"\0%s\0%s" % (path, entry))
        for name, found in sorted(self._frozen.items()):
            if found != self._lane.job.frozen[name]:
                digest.update(encode(f"\0{name}\0{found}"))
        return digest.hexdigest()

    def paths_unlike(self, other: Inspection) -> list[str]:
        return sorted({decode(path) for path, _ in self._counted.items() ^ other._counted.items()})

    @functools.cached_property
    def _store(self) -> Store:
        from sistem_oss.ortak.git.store import Store

        return Store(self._lane.root)

    def _prepare(self) -> None:
        """All that does not need the scan, done while it runs on the other cores."""
        from sistem_oss.akis.rules.judge import judge

        self._manifest.verify()
        self._judge = functools.partial(judge, terms=self._lane.job.terms, base=self.base)
        if self._manifest.base:
            self._read_git()

    def _read_git(self) -> None:
        for path, entries in git_changes.changes(self._store, self._manifest).items():
            # Committing a file that was lying there when the lane opened changes nothing in it.
            recorded = self._manifest.recorded.get(path) or ABSENT
            if recorded != ABSENT and self._disk.entry(path) == recorded:
                entries = self._other_than_on_disk(path, entries)
            if entries:
                self._in_git[path] = entries

    def _other_than_on_disk(self, path: bytes, entries: set[Entry]) -> set[Entry]:
        found = self._disk.entry(path)
        return {
            e
            for e in entries
            if e != found and not self._disk.is_checkout_of(path, found, e, crlf=True)
        }

    def _change(self, path: bytes) -> Change:
        manifest = self._manifest
        tracked = manifest.tracked.get(path) is not None
        existed = manifest.expected(path) is not None
        in_git = path in self._in_git
        in_submodule = existed and path.decode("latin-1").startswith(tuple(manifest.submodules))
        ignored = not (tracked or in_git or in_submodule) and self._scan.ignores.covers(path)
        name = shlex.quote(decode(path))
        if tracked:
            undo = f"Restore it: git checkout {manifest.base[:12]} -- {name}"
        elif existed:
            undo = "Put it back as it was when the lane opened"
        else:
            undo = f"Remove it: git rm -f --ignore-unmatch -- {name}" if in_git else "Remove it"
        undo += " (and commit that, if the change is committed)." if in_git else "."
        return Change(decode(path), existed, lambda: self._versions(path), undo, ignored)

    def _versions(self, path: bytes) -> list[bytes | None]:
        versions: list[bytes | None] = []
        entries = self._in_git.get(path, set())
        if found := self._scan.changed.get(path):
            versions.append(self._disk.content(path))
            entries = entries - {found}
        blobs = [entry.id for entry in entries if entry.has_blob]
        return [*versions, *self._store.read(blobs), *[None] * (len(entries) - len(blobs))]

    def _frozen_hash(self, name: str) -> str | None:
        found, wanted = self._disk.sha256(encode(name)), self._lane.job.frozen[name]
        if found not in (None, wanted) and self._manifest.crlf:
            # Git may have checked the file out again, in this worktree's spelling.
            plain = (self._disk.content(encode(name)) or b"\0").replace(b"\r\n", b"\n")
            if b"\0" not in plain and hashlib.sha256(plain).hexdigest() == wanted:
                return wanted
        return found

    def _frozen_violations(self) -> list[Violation]:
        violations = []
        for name, found in self._frozen.items():
            path = encode(name)
            if found != self._lane.job.frozen[name]:
                state = "is gone" if found is None else "was changed"
                remedy = f"This frozen file {state}. Put it back byte for byte; fix the code."
            elif self._other_than_on_disk(path, self._in_git.get(path, set())):
                remedy = "Git holds another version of this frozen file. Commit the one on disk."
            else:
                continue
            violations.append(Violation("kabul", name, remedy))
        return violations
