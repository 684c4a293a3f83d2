"""Remembers up to which commit the history is free of findings, so that a rerun skips that part.

It lies in the user's state folder, where nothing that a repository holds can forge it.
"""

import contextlib
import hashlib
import os

from sistem_oss import __version__
from sistem_oss.ortak import files, state_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import history, project


class Checkpoint:
    def __init__(self, root: str, gitleaks: str | None, *, whole: bool) -> None:
        """`gitleaks` is its identity. With `whole`, an earlier checkpoint is not used."""
        self._root = root
        self._key = [__version__, gitleaks]
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:24]
        self._path = state_folder.locate("tarama", f"{name}.json")
        # Read before the scan, which may miss a commit that is made while it runs.
        self._head = project.head(root)
        self.commit: str | None = None
        self.cleared: frozenset[str] = frozenset()
        """`commit` and its ancestors."""
        if not whole:
            with contextlib.suppress(AvluError, OSError, LookupError, TypeError):
                self._load()

    def advance(self) -> None:
        """Call this after a scan that found nothing. If it fails, the next scan is only slower."""
        if not self._head or self._head == self.commit:
            return
        with contextlib.suppress(AvluError, OSError):
            count = len(history.commits(self._root, self._head))
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            stored = {"surum": 1, "tarayici": self._key, "commit": self._head, "sayi": count}
            files.write_json(self._path, stored)

    def _load(self) -> None:
        stored = files.read_json(self._path, files.MB)
        if stored["tarayici"] == self._key and str(stored["commit"]).isalnum():
            commits = history.commits(self._root, stored["commit"])
            # A shallow clone that was deepened has gained ancestors that nobody scanned.
            if len(commits) == stored["sayi"]:
                self.commit, self.cleared = stored["commit"], frozenset(commits)
