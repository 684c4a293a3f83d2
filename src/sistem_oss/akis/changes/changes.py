"""Collects what changed in a lane, and has the rules judge it."""

import functools
import hashlib
import shlex
from collections.abc import Iterable

from sistem_oss.akis.changes import advice
from sistem_oss.akis.lane.job import GONE, ON_DISK, kept_as
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import BY_SUFFIX, has_test_name
from sistem_oss.akis.manifest import git_changes
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.manifest import ABSENT
from sistem_oss.akis.manifest.scan import Scan
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.paths import decode, encode
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules import judge
from sistem_oss.ortak.git.entry import Entry, Version
from sistem_oss.ortak.git.store import Store


class Inspection:
    """One look at a lane: its `violations`, its `changed` paths and its `digest`."""

    def __init__(self, lane: Lane, *, full: bool) -> None:
        self._lane = lane
        self._manifest = manifest = lane.manifest()
        self._store = Store(lane.root)
        self.disk = Disk(lane.root, manifest.base)
        self.base = lane.base()
        self._in_git: dict[bytes, set[Entry]] = {}
        # With no base there are no ignore rules but those on disk.
        self._scan = Scan(self.disk, manifest, adopting=not manifest.base)
        self._scan.run(full=full, meanwhile=self._read_git)
        on_disk = self._scan.changed
        paths = sorted({*on_disk, *self._in_git, *map(encode, lane.job.approved)})
        changes = list(map(self._change, paths))
        self.base.expect(c.path for c in changes if c.path.rpartition(".")[2] in BY_SUFFIX)
        judgement = judge.judge(changes, lane.job.terms, self.base)
        self.context = judgement.context
        self._frozen = {path: self._frozen_hash(path) for path in lane.job.terms.frozen}
        self._found = [*self._frozen_violations(), *(judgement.violations if manifest.base else ())]
        self.changed = judgement.changed if manifest.base else []
        self._counted = {p: on_disk[p] for p in map(encode, judgement.changed) if p in on_disk}
        #: Those of the changed paths that differ from the base commit on disk.
        self.differing = list(map(decode, self._counted))

    @functools.cached_property
    def violations(self) -> list[Violation]:
        lane = self._lane
        if not lane.is_kept or not any(encode(v.path) in self._in_git for v in self._found):
            return self._found
        return advice.after_rebase(
            self._found, lane.root, self._manifest.base, lane.command("taban")
        )

    @functools.cached_property
    def digest(self) -> str:
        """Names the files as they are on disk. Commits, caches and reports do not move it."""
        digest = hashlib.sha256(self._manifest.base.encode())
        for path, entry in self._counted.items():
            digest.update(b"\0%s\0%s" % (path, entry))
        for name, found in sorted(self._frozen.items()):
            if (found or GONE) != self._lane.job.frozen[name]:
                digest.update(encode(f"\0{name}\0{found}"))
        return digest.hexdigest()

    @functools.cached_property
    def ignored_tests(self) -> list[str]:
        """New, hand-written test files that git ignores. A runner loads them all the same."""
        changes = self.context.changes.values()
        new = (c.path for c in changes if c.ignored and not c.existed and has_test_name(c.path))
        return [
            path
            for path in filter(self.context.is_test, new)
            if path not in self._frozen
            and "generated" not in (self.text_on_disk(path) or "")[:400].lower()
        ]

    def paths_unlike(self, other: "Inspection") -> list[str]:
        return sorted({decode(path) for path, _ in self._counted.items() ^ other._counted.items()})

    def text_on_disk(self, path: str) -> str | None:
        content = self.disk.content(encode(path))
        return None if content is None else content.decode("utf-8-sig", "replace")

    def committed_versions(self, paths: Iterable[str]) -> dict[str, Version | None]:
        """As the base commit has them. Untracked files that lay there at the start are left out."""
        manifest = self._manifest
        versions: dict[str, Version | None] = {}
        entries = {}
        for path in paths:
            entry, expected = manifest.tracked.get(encode(path)), manifest.expected(encode(path))
            if expected in (None, ABSENT):
                versions[path] = None
            elif entry and entry.has_blob:
                entries[path] = entry
        blobs = self._store.read([entry.id for entry in entries.values()])
        for (path, entry), data in zip(entries.items(), blobs, strict=True):
            # The file must be spelled as git would check it out here.
            if b"\r\n" not in data and b"\0" not in data and manifest.crlf:
                is_crlf = b"\r\n" in (self.disk.content(encode(path)) or b"")
                data = data.replace(b"\n", b"\r\n") if is_crlf else data
            versions[path] = Version(data, entry.mode)
        return versions

    def not_committed(self) -> list[str]:
        """Once the writer has begun to commit: the judged files that HEAD has otherwise."""
        head = None if self._lane.job.has(ON_DISK) else self._store.commit("HEAD")
        if head is None or head[0] == self._manifest.base:
            return []
        in_head = dict(git_changes.in_head(self._store, self._manifest))
        submodules = tuple(folder.encode("latin-1") for folder in self._manifest.submodules)
        return [
            decode(path)
            for path in self._counted
            if not path.startswith(submodules)
            and self._other_than_on_disk(
                path, {in_head.get(path, self._manifest.tracked.get(path)) or ABSENT}
            )
        ]

    def _read_git(self) -> None:
        """All that does not need the scan, done while it runs on the other cores."""
        self._manifest.verify()
        if not self._manifest.base or self._lane.job.has(ON_DISK):
            return
        for path, entries in git_changes.changes(self._store, self._manifest).items():
            # Committing a file that was lying there when the lane opened changes nothing in it.
            recorded = self._manifest.recorded.get(path) or ABSENT
            if recorded != ABSENT and self.disk.entry(path) == recorded:
                entries = self._other_than_on_disk(path, entries)
            if entries:
                self._in_git[path] = entries

    def _other_than_on_disk(self, path: bytes, entries: set[Entry]) -> set[Entry]:
        found = self.disk.entry(path)
        return {
            entry
            for entry in entries
            if entry != found and not self.disk.is_checkout_of(path, found, entry, crlf=True)
        }

    def _change(self, path: bytes) -> Change:
        manifest, job, name = self._manifest, self._lane.job, decode(path)
        committed = manifest.tracked.get(path)
        existed = self.base.has(name)
        in_git = path in self._in_git
        in_submodule = existed and path.decode("latin-1").startswith(tuple(manifest.submodules))
        ignored = not (committed or in_git or in_submodule) and self._scan.ignores.covers(path)
        undo = advice.undo(name, manifest.base, committed, self._scan.changed.get(path), existed)
        versions = functools.partial(self._versions, path)
        if name in job.approved:
            source = job.path(kept_as(job.frozen[name]))
            undo = f"Restore the approved version: {shlex.join(['cp', source, name])}"
        undo += " (then stage that, and commit it if the change is committed)." if in_git else "."
        return Change(
            name,
            existed,
            versions,
            undo,
            ignored,
            is_restorable=committed is not None or name in job.approved,
            is_approved=name in job.approved and set(versions()) == {job.approved[name]},
        )

    def _versions(self, path: bytes) -> list[bytes | None]:
        versions: list[bytes | None] = []
        entries = self._in_git.get(path, set())
        if path in self._scan.changed or decode(path) in self._lane.job.approved:
            versions.append(self.disk.content(path))
            entries = entries and self._other_than_on_disk(path, entries)
        blobs = [entry.id for entry in entries if entry.has_blob]
        return [*versions, *self._store.read(blobs), *[None] * (len(entries) - len(blobs))]

    def _frozen_hash(self, name: str) -> str | None:
        found, wanted = self.disk.sha256(encode(name)), self._lane.job.frozen[name]
        if found not in (None, wanted) and self._manifest.crlf:
            # Git may have checked the file out again, in this worktree's spelling.
            plain = (self.disk.content(encode(name)) or b"\0").replace(b"\r\n", b"\n")
            if b"\0" not in plain and hashlib.sha256(plain).hexdigest() == wanted:
                return wanted
        return found

    def _frozen_violations(self) -> list[Violation]:
        violations = []
        for name, found in self._frozen.items():
            path, wanted = encode(name), self._lane.job.frozen[name]
            if wanted == GONE and self.disk.entry(path) != ABSENT:
                remedy = "This file's deletion was approved, but it is back. Move it away."
            elif (found or GONE) != wanted:
                state = "is gone" if found is None else "was changed"
                remedy = f"This frozen file {state}. Put it back byte for byte; fix the code."
            elif self._other_than_on_disk(path, self._in_git.get(path, set())):
                remedy = "Git holds another version of this frozen file. Commit the one on disk."
            else:
                continue
            violations.append(Violation("kabul", name, remedy))
        return violations
