"""Scans a checkout, and tells what the writer changed. Nothing here judges."""

import functools
import hashlib
import os
import shlex
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sistem_oss.akis.changes import advice
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.languages.registry import BY_SUFFIX, has_test_name
from sistem_oss.akis.manifest import git_changes
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import ABSENT, Manifest
from sistem_oss.akis.manifest.scan import Scan
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.paths import decode, encode
from sistem_oss.akis.model.terms import CONTENTS, GONE, GROWING, Terms
from sistem_oss.ortak.git.entry import Entry, Version
from sistem_oss.ortak.git.store import Store


class Work(NamedTuple):
    """A checkout, the record of its base, and the terms."""

    root: str
    manifest: Manifest
    terms: Terms
    is_fresh: bool = False
    """Whether every file was hashed just now, to make the manifest."""


def scan(work: Work, *, full: bool = False) -> "Changes":
    """With `full` every file is hashed. Otherwise the stat cache tells which are untouched."""
    manifest = work.manifest
    disk = Disk(work.root, manifest.base)
    in_git: dict[bytes, set[Entry]] = {}

    def read_git() -> None:
        manifest.verify()
        if not manifest.base or work.terms.on_disk_only:
            return
        for path, entries in git_changes.changes(Store(work.root), manifest).items():
            # Committing a file that was lying there when the lane opened changes nothing in it.
            recorded = manifest.recorded.get(path) or ABSENT
            if recorded != ABSENT and disk.entry(path) == recorded:
                entries = _other_than_on_disk(disk, path, entries)
            if entries:
                in_git[path] = entries

    # With no base there are no ignore rules but those on disk.
    found = Scan(disk, manifest, adopting=not manifest.base).run(full=full, meanwhile=read_git)
    return Changes(work, found.changed, in_git, found.ignores)


class Changes:
    def __init__(
        self,
        work: Work,
        on_disk: dict[bytes, Entry],
        in_git: dict[bytes, set[Entry]],
        ignores: Ignores,
    ) -> None:
        self.work = work
        self.root, self.manifest, self.terms = work.root, work.manifest, work.terms
        self.disk = Disk(self.root, self.manifest.base)
        self.base = ManifestBase(self.root, self.manifest, self.terms.approved)
        #: What the index or HEAD has otherwise than the base.
        self.in_git = in_git
        self._on_disk = on_disk
        self._ignores = ignores
        self._store = Store(self.root)
        paths = sorted({*on_disk, *in_git, *map(encode, self.terms.approved)})
        changes = list(map(self._change, paths))
        self.base.expect(c.path for c in changes if c.path.rpartition(".")[2] in BY_SUFFIX)
        self.context = RuleContext(self.terms, self.base, changes)
        counted = [change.path for change in self.context.counted]
        self.changed = counted if self.manifest.base else []
        self._counted = {path: on_disk[path] for path in map(encode, counted) if path in on_disk}
        #: Those of the changed paths that differ from the base commit on disk.
        self.differing = list(map(decode, self._counted))
        self._frozen = {path: self._frozen_hash(path) for path in self.terms.frozen}

    def ignoring(self, rules: str) -> "Changes":
        """The same scan, once the manifest has these further ignore rules."""
        if not rules:
            return self
        self.manifest.personal_ignores += rules
        return Changes(self.work, self._on_disk, self.in_git, Ignores(self.manifest))

    def approving(self, paths: Collection[str]) -> "Changes":
        """The same scan, on terms that give the writer these files as they are now."""
        if not paths:
            return self
        hashes = {path: self.disk.sha256(encode(path)) or GONE for path in paths}
        versions = self.versions_to_approve(path for path in paths if hashes[path] != GONE)
        kept = {path: data for path, data in self.terms.approved.items() if path not in hashes}
        frozen = {p: h for p, h in {**self.terms.frozen, **hashes}.items() if p not in versions}
        terms = self.terms._replace(frozen=frozen, approved=kept | versions)
        return Changes(self.work._replace(terms=terms), self._on_disk, self.in_git, self._ignores)

    def versions_to_approve(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Where tests may grow, a changed file is not frozen: it becomes the base's version."""
        changed = set(paths).intersection(self.changed if self.terms.mode == GROWING else ())
        kept = (p for p in changed if self.base.has(p) or not self.context.is_test(p))
        contents = ((path, self.disk.content(encode(path))) for path in kept)
        return {path: content for path, content in contents if content is not None}

    @functools.cached_property
    def digest(self) -> str:
        """Names the files as they are on disk. Commits, caches and reports do not move it."""
        digest = hashlib.sha256(self.manifest.base.encode())
        for path, entry in self._counted.items():
            digest.update(b"\0%s\0%s" % (path, entry))
        for name, found in sorted(self._frozen.items()):
            if (found or GONE) != self.terms.frozen[name]:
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

    def is_test_code(self, path: str) -> bool:
        """`path` is one of the changed ones."""
        return self.context.is_test_code(self.context.changes[path])

    def paths_unlike(self, other: "Changes") -> list[str]:
        return sorted({decode(path) for path, _ in self._counted.items() ^ other._counted.items()})

    def text_on_disk(self, path: str) -> str | None:
        content = self.disk.content(encode(path))
        return None if content is None else content.decode("utf-8-sig", "replace")

    def committed_versions(self, paths: Iterable[str]) -> dict[str, Version | None]:
        """As the base commit has them. Untracked files that lay there at the start are left out."""
        manifest = self.manifest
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
        head = None if self.terms.on_disk_only else self._store.commit("HEAD")
        if head is None or head[0] == self.manifest.base:
            return []
        in_head = dict(git_changes.in_head(self._store, self.manifest))
        submodules = tuple(folder.encode("latin-1") for folder in self.manifest.submodules)
        return [
            decode(path)
            for path in self._counted
            if not path.startswith(submodules)
            and _other_than_on_disk(
                self.disk, path, {in_head.get(path, self.manifest.tracked.get(path)) or ABSENT}
            )
        ]

    def frozen_hash(self, name: str) -> str | None:
        """What a frozen path holds now: a hash, `GONE`, or None for what is no regular file."""
        is_absent = self._frozen[name] is None and self.disk.entry(encode(name)) == ABSENT
        return GONE if is_absent else self._frozen[name]

    def is_in_git(self, name: str) -> bool:
        return encode(name) in self.in_git

    def is_otherwise_in_git(self, name: str) -> bool:
        path = encode(name)
        return bool(_other_than_on_disk(self.disk, path, self.in_git.get(path, set())))

    def _change(self, path: bytes) -> Change:
        manifest, approved, name = self.manifest, self.terms.approved, decode(path)
        committed = manifest.tracked.get(path)
        existed = self.base.has(name)
        in_git = path in self.in_git
        in_submodule = existed and path.decode("latin-1").startswith(tuple(manifest.submodules))
        ignored = not (committed or in_git or in_submodule) and self._ignores.covers(path)
        undo = advice.undo(name, manifest.base, committed, self._on_disk.get(path), existed)
        versions = functools.partial(self._versions, path)
        if name in approved and self.terms.job_folder:
            digest = hashlib.sha256(approved[name]).hexdigest()
            source = os.path.join(self.terms.job_folder, CONTENTS, digest)
            undo = f"Restore the approved version: {shlex.join(['cp', source, name])}"
        undo += " (then stage that, and commit it if the change is committed)." if in_git else "."
        return Change(
            name,
            existed,
            versions,
            undo,
            ignored,
            is_restorable=committed is not None or name in approved,
            is_approved=name in approved and set(versions()) == {approved[name]},
        )

    def _versions(self, path: bytes) -> list[bytes | None]:
        versions: list[bytes | None] = []
        entries = self.in_git.get(path, set())
        if path in self._on_disk or decode(path) in self.terms.approved:
            versions.append(self.disk.content(path))
            entries = entries and _other_than_on_disk(self.disk, path, entries)
        blobs = [entry.id for entry in entries if entry.has_blob]
        return [*versions, *self._store.read(blobs), *[None] * (len(entries) - len(blobs))]

    def _frozen_hash(self, name: str) -> str | None:
        found, wanted = self.disk.sha256(encode(name)), self.terms.frozen[name]
        if found not in (None, wanted) and self.manifest.crlf:
            # Git may have checked the file out again, in this worktree's spelling.
            plain = (self.disk.content(encode(name)) or b"\0").replace(b"\r\n", b"\n")
            if b"\0" not in plain and hashlib.sha256(plain).hexdigest() == wanted:
                return wanted
        return found


def _other_than_on_disk(disk: Disk, path: bytes, entries: set[Entry]) -> set[Entry]:
    found = disk.entry(path)
    return {
        entry
        for entry in entries
        if entry != found and not disk.is_checkout_of(path, found, entry, crlf=True)
    }
