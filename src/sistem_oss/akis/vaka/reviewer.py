"""Runs the user's reviewer on one twin, in a checkout that holds nothing of the other."""

import io
import os
import tempfile
from collections.abc import Sequence

from sistem_oss.akis import gizli
from sistem_oss.akis.documents import report
from sistem_oss.akis.model import durations
from sistem_oss.akis.vaka import prompt
from sistem_oss.akis.vaka.cases import CONTRACT_FILE, Case, Tree
from sistem_oss.akis.vaka.judge import FINDINGS_READ, Answer
from sistem_oss.ortak import results_folder
from sistem_oss.ortak.files import MB, StrPath
from sistem_oss.ortak.git import call, fresh
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.ortak.system import process

OUTPUT_LIMIT = MB
_TEXT_KEPT = 500
# These would show the reviewer where the answers so far are stored.
_PATHS_TO_ANSWERS = ("OLDPWD", results_folder.VARIABLE)


class Reviewer:
    def __init__(self, command: Sequence[str], folder: StrPath, allowed: Sequence[str]) -> None:
        """`folder` is where the user typed `command`; `allowed` variables escape the scrubbing."""
        self.argv = [
            _made_absolute(word, folder, is_program=not n) for n, word in enumerate(command)
        ]
        self._time_limit = durations.time_limit()
        self._environment = {
            name: value
            for name, value in gizli.temizle(os.environ, allowed).items()
            if name not in _PATHS_TO_ANSWERS + call.REPOSITORY_VARIABLES
        }
        self._secrets = [os.environ.get(name, "") for name in allowed]

    def ask(self, case: Case, tree: Tree) -> Answer:
        with tempfile.TemporaryDirectory(prefix="review-", ignore_cleanup_errors=True) as checkout:
            contract = {CONTRACT_FILE: case.contract}
            base = fresh.Commit(prompt.BASE_BRANCH, "Start", contract | case.base)
            change = fresh.Commit(prompt.CHANGE_BRANCH, case.title, contract | tree)
            fresh.create(checkout, [base, change])
            result = process.run(
                self.argv,
                cwd=checkout,
                env=self._environment | {"PWD": checkout},
                stdin=prompt.build(case, tree).encode(),
                timeout=self._time_limit,
                limit=OUTPUT_LIMIT,
            )
        return self._read(result, tree)

    def mask(self, text: str) -> str:
        """Results are shared, and a reviewer may repeat the key that it was given."""
        return secret_shapes.mask(text, self._secrets)

    def _read(self, result: process.Result, tree: Tree) -> Answer:
        if result.timed_out:
            return Answer(None, [], f"no answer in {self._time_limit:g} s (AKIS_BITTI_SURE)")
        if result.truncated:
            return Answer(None, [], f"printed more than {OUTPUT_LIMIT // MB} MB")
        parsed = report.parse(
            io.TextIOWrapper(io.BytesIO(result.stdout), "utf-8", "replace").read()
        )
        # The exit code alone is no failure: many checkers exit 1 when they reject.
        if parsed.decision is None and not result.ok:
            said = self.mask((result.stdout + b"\n" + result.stderr).decode(errors="replace"))
            last_line = said.strip().rpartition("\n")[2][-_TEXT_KEPT:]
            return Answer(None, [], f"exited {result.code}: {last_line or 'no message'}")
        findings = [
            report.Finding(_in_tree(path, tree) or self._kept(path), line, self._kept(text))
            for path, line, text in parsed.findings[:FINDINGS_READ]
        ]
        return Answer(parsed.decision, findings)

    def _kept(self, text: str) -> str:
        return self.mask(text)[:_TEXT_KEPT]


def _made_absolute(word: str, folder: StrPath, is_program: bool) -> str:
    """`./review.sh` and `python review.py` must still be found from inside the checkout."""
    if word == CONTRACT_FILE or (is_program and not os.path.dirname(word)):
        return word
    path = os.path.abspath(os.path.join(folder, word))
    return path if is_program or os.path.isfile(path) else word


def _in_tree(path: str, tree: Tree) -> str | None:
    """The twin's file that `path` means, be it absolute, `./` or `b/` as in a diff."""
    return next((name for name in tree if f"/{path}".endswith(f"/{name}")), None)
