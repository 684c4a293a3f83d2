"""Keeps the answers of an unfinished run, so that none is paid for twice."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sistem_oss.akis.vaka import results
from sistem_oss.akis.vaka.judge import Answer
from sistem_oss.ortak import files

# The score counts a result for a week, so older answers may not be passed off as a new run.
_KEPT_FOR = timedelta(days=7)
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1", ".cmd", ".bat")
_SCRIPT_LIMIT = 256 * files.MB


class Journal:
    def __init__(self, folder: files.StrPath, argv: Sequence[str], questions: str) -> None:
        """Open the journal of this reviewer on these `questions`."""
        self.path = os.path.join(folder, f"yarim-{_identity(argv, questions)}.json")
        self._started = now = datetime.now(UTC)
        self.answers: dict[str, Answer] = {}
        with contextlib.suppress(FileNotFoundError), results.stored(self.path) as saved:
            started = datetime.fromisoformat(saved["zaman"])
            if now - _KEPT_FOR <= started <= now:
                self._started = started
                answers = {key: Answer.from_json(row) for key, row in saved["yanitlar"].items()}
                # A crash is no answer: the user may have stopped the run to mend its cause.
                self.answers = {key: a for key, a in answers.items() if not a.failure}
        # Find out that the folder cannot be written before any reviewer is paid.
        self._save()
        if not self.answers:
            self.close()

    def add(self, key: str, answer: Answer) -> None:
        self.answers[key] = answer
        self._save()

    def close(self) -> None:
        # A second run of the same command may have finished first.
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.path)

    def _save(self) -> None:
        answers = {key: answer.to_json() for key, answer in self.answers.items()}
        files.write_json(
            self.path,
            {"surum": results.VERSION, "zaman": self._started.isoformat(), "yanitlar": answers},
        )


def _identity(argv: Sequence[str], questions: str) -> str:
    """A hash of the command, its scripts and the questions. Other files may be mere logs."""
    digest = hashlib.sha256(ascii([argv, questions]).encode())
    for word in argv:
        if word.endswith(_SCRIPTS) and os.path.isfile(word):
            digest.update(files.read_bytes(word, _SCRIPT_LIMIT))
    return digest.hexdigest()[:16]
