"""Runs a contract's commands: in bash, with no stdin, no secrets, and no old bytecode."""

import os
import re
from collections.abc import Callable, Collection, Mapping

from sistem_oss.akis import gizli
from sistem_oss.akis.census.places import placed
from sistem_oss.akis.masking import masker
from sistem_oss.akis.model import durations
from sistem_oss.akis.runners.run import Project, Run, Selection
from sistem_oss.akis.runs.shell import bytecode, cache, own_packages, suite
from sistem_oss.akis.runs.shell.places import moved, moved_paths
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats.outcomes import Report
from sistem_oss.ortak.git import call
from sistem_oss.ortak.system import process, programs

TIMED_OUT = 124
# The writer's code has no business with the seal, or with the page that shows its verdict.
_OURS = ("AKIS_MUHUR", "GITHUB_STEP_SUMMARY")


class Shell:
    def __init__(
        self,
        project: Project,
        seconds: float | None = None,
        moves: Mapping[str, str] | None = None,
        env: Mapping[str, str] = {},
        passed: Collection[str] = (),
    ) -> None:
        """`moves` maps the lane to the copy that stands in for it. `env` adds variables.

        `passed` names the secrets that the commands may have.
        """
        self.seconds = seconds or durations.time_limit()
        self.project = project
        self._moves = moves or {}
        self._bash = find_bash()
        self._mask = masker.for_logs(next(iter(self._moves), project.root))
        #: The variables that the commands lack, or have without their password.
        self.withheld = [name for name in gizli.withheld(os.environ, passed) if name not in _OURS]
        self._env = environment(passed)
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)
        for lane in self._moves or [project.root]:
            self._env |= own_packages.variables(lane, self._env, passed)
        self._env |= {"PYTHONPYCACHEPREFIX": cache.folder("bytecode"), **env}
        self._env |= moved_paths(self._env, self._moves, passed)

    def run(
        self,
        command: str,
        *,
        keep_going: bool = False,
        only: Selection | None = None,
        prepare: Callable[[Run], None] | None = None,
        seconds: float | None = None,
    ) -> suite.SuiteRun:
        """See `suite.run_script`. `seconds` is this run's own time limit."""
        for old, new in self._moves.items():
            command = re.sub(re.escape(old) + r"(?![\w.-])", new.replace("\\", "/"), command)
        with bytecode.checked(self.project.root):
            found = suite.run_script(
                self.project,
                self._bash,
                command,
                env=self._env,
                timeout=seconds or self.seconds,
                keep_going=keep_going,
                only=only,
                prepare=prepare,
            )
        cache.require_whole(found.result)
        # A copy's packages are named by the user's own folders.
        back = {new: old for old, new in self._moves.items()}
        packages = tuple(sorted({moved(path, back) for path in found.packages}))
        return found._replace(reports=[*map(self._fit_to_show, found.reports)], packages=packages)

    def _fit_to_show(self, report: Report) -> Report:
        """Messages are masked before anything cuts them, since half a key is not recognised."""
        cases = placed(report.cases, self.project.root)
        masked = [c._replace(message=self.mask(c.message)) if c.message else c for c in cases]
        return report._replace(cases=masked)

    def mask(self, text: str) -> str:
        for old, new in self._moves.items():
            text = text.replace(new, old)
        return self._mask(text)

    def output(self, result: process.Result) -> str:
        """What the command printed, fit to store and to show."""
        text = result.log(self.mask)
        if result.timed_out:
            text += f"\n[ended at the time limit of {self.seconds:g} s]\n"
        return text


def environment(passed: Collection[str]) -> dict[str, str]:
    """For a writer, or for its code."""
    kept, dropped = gizli.temizle(os.environ, passed), (*call.REPOSITORY_VARIABLES, *_OURS)
    return {name: value for name, value in kept.items() if name not in dropped}


def exit_code(result: process.Result) -> int:
    """As a shell would give it."""
    if result.timed_out:
        return TIMED_OUT
    return 128 - result.code if result.code < 0 else result.code


def find_bash() -> str:
    bash = programs.find("bash")
    if os.name == "nt":
        # The `bash` on PATH is often WSL's, which sees other files and other programs.
        git = os.path.dirname(programs.find("git") or "")
        places = (os.path.join(git, up, "bin", "bash.exe") for up in ("..", "../.."))
        bash = next(filter(os.path.isfile, places), None) if git else None
    if bash is None:
        raise AvluError("bash was not found; install it (on Windows, Git for Windows has it)")
    return bash
