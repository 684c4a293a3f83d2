"""A job directory together with its worktree."""

import os
import shlex
from collections.abc import Iterable

from sistem_oss.akis.lane.job import Job
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.model.terms import lane_command
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_LIMIT = 64 * files.MB


class Lane:
    def __init__(self, job: Job, root: str, manifest: Manifest | None = None) -> None:
        self.job = job
        self.root = root
        self._manifest = manifest

    @classmethod
    def open(cls, job_folder: str, worktree: str) -> "Lane":
        job = Job.open(job_folder)
        lane = cls(job, job.worktree(worktree))
        # That no lane is open here is the first thing to say, before what else is missing.
        _ = job.base
        return lane

    def forget(self) -> None:
        """Read the manifest again, after it was replaced."""
        self._manifest = None

    def manifest(self) -> Manifest:
        """Read once, so that code which a verdict runs cannot swap it between two looks."""
        self._manifest = self._manifest or self._find_manifest()
        return self._manifest

    def _find_manifest(self) -> Manifest:
        base, stored = self.job.base, self.stored_manifest()
        if base is None:
            return Manifest("")
        if stored is None:
            from sistem_oss.akis.manifest import commit

            return commit.manifest_of(self.root, base)
        unread = (
            folder.encode("latin-1") for folder, known in stored.submodules.items() if not known
        )
        if any(os.path.exists(os.path.join(os.fsencode(self.root), f, b".git")) for f in unread):
            # A submodule was checked out after the lane opened, so its files can be read only now.
            from sistem_oss.akis.manifest import record

            stored.verify()
            return record.moved_to(self.root, base, stored)
        return stored

    def stored_manifest(self) -> Manifest | None:
        """What `ac` or `taban` recorded, or None in a job directory that was made by hand."""
        base = self.job.base
        if base is None:
            return None
        if os.path.lexists(path := self.job.manifest_path(base)):
            manifest = Manifest.load(path, base)
            if os.path.exists(written := self.job.written_path(base)):
                manifest.personal_ignores += files.read_bytes(written, _LIMIT).decode("latin-1")
            return manifest
        if self.job.per_base_files():
            raise AvluError(
                f"{path} is missing, or taban.sha was edited by hand; "
                f"run `{self.command('taban')} {base[:12]}`"
            )
        return None

    def command(self, name: str) -> str:
        """A gate command on this lane, ready to paste."""
        return lane_command(name, self.job.folder, self.root)

    def approval(self, paths: Iterable[str]) -> str:
        typed = (f"./{path}" if path.startswith("-") else path for path in paths)
        return f"{self.command('kabul')} {shlex.join(typed)}"
