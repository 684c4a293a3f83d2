"""Runs a contract's commands: in bash, with no stdin, no secrets, and no old bytecode."""

import contextlib
import os
import tempfile
from collections.abc import Iterator

from sistem_oss.akis import gizli
from sistem_oss.akis.bash import rewrite
from sistem_oss.akis.execution import durations, suite
from sistem_oss.akis.tree.names import encode
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.ortak.system import process, programs

TIMED_OUT = 124


class Shell:
    def __init__(self, root: str, bytecode: str, seconds: float) -> None:
        self.seconds = seconds
        self._root = root
        self._bash = _find_bash()
        kept = gizli.temizle(os.environ)
        self._secrets = {value for name, value in os.environ.items() if name not in kept}
        dropped = (*call.REPOSITORY_VARIABLES, "AKIS_MUHUR", "PYTHONDONTWRITEBYTECODE")
        self.env = {name: value for name, value in kept.items() if name not in dropped}
        self.env["PYTHONPYCACHEPREFIX"] = bytecode

    def run(self, command: str, *, census: bool = False) -> suite.SuiteRun:
        script = rewrite.past_failures(command) if census else rewrite.strict(command)
        # The contract's bytes reach bash as they are, whatever the locale.
        argv = [self._bash, "-eo", "pipefail", "-c", os.fsdecode(encode(script))]
        return suite.run_suite(
            argv, cwd=self._root, env=self.env, timeout=self.seconds, census=census
        )

    def output(self, result: process.Result) -> str:
        """What the command printed, fit to store and to show."""
        text = result.log(lambda text: secret_shapes.mask(text, self._secrets))
        if result.timed_out:
            text += f"\n[ended at the time limit of {self.seconds:g} s]\n"
        return text


@contextlib.contextmanager
def opened(root: str, seconds: float | None = None) -> Iterator[Shell]:
    """A shell for one verdict. Bytecode from an earlier run could differ from the source."""
    with tempfile.TemporaryDirectory(prefix="avlu-pyc-", ignore_cleanup_errors=True) as bytecode:
        yield Shell(root, bytecode, seconds or durations.time_limit())


def exit_code(result: process.Result) -> int:
    """As a shell would give it."""
    if result.timed_out:
        return TIMED_OUT
    return 128 - result.code if result.code < 0 else result.code


def _find_bash() -> str:
    bash = programs.find("bash")
    if os.name == "nt":
        # The `bash` on PATH is often WSL's, which sees other files and other programs.
        git = os.path.dirname(programs.find("git") or "")
        places = (os.path.join(git, up, "bin", "bash.exe") for up in ("..", "../.."))
        bash = next(filter(os.path.isfile, places), None)
    if bash is None:
        raise AvluError("bash was not found; install it (on Windows, Git for Windows has it)")
    return bash
