"""Runs a contract's commands: in bash, with no stdin, no secrets, and no old bytecode."""

import os
import re
from collections.abc import Collection, Mapping

from sistem_oss.akis import gizli
from sistem_oss.akis.census.places import placed
from sistem_oss.akis.languages.run import Project, Run
from sistem_oss.akis.model import durations
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.runs.shell import cache, own_packages, suite
from sistem_oss.akis.runs.shell.places import moved_paths
from sistem_oss.akis.syntax.bash import assignments, rewrite
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats.outcomes import Report
from sistem_oss.ortak.git import call
from sistem_oss.ortak.secrets import secret_shapes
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
        kept = gizli.temizle(os.environ, passed)
        self._secrets = gizli.secret_values(os.environ)
        #: The variables that the commands lack, or have without their password.
        self.withheld = [name for name in gizli.withheld(os.environ, passed) if name not in _OURS]
        dropped = (*call.REPOSITORY_VARIABLES, *_OURS, "PYTHONDONTWRITEBYTECODE")
        self._env = {name: value for name, value in kept.items() if name not in dropped}
        self._env |= own_packages.variables(project.root)
        self._env |= {"PYTHONPYCACHEPREFIX": cache.folder("bytecode"), **env}
        self._env |= moved_paths(self._env, self._moves)

    def run(self, command: str, *, keep_going: bool = False) -> suite.SuiteRun:
        """With `keep_going` no failure ends the command early, so that every test is seen."""
        root = self.project.root
        for old, new in self._moves.items():
            command = re.sub(re.escape(old) + r"(?![\w.-])", new.replace("\\", "/"), command)

        def argv(run: Run) -> list[str]:
            script = assignments.keeping(command, run.extended)
            script = rewrite.past_failures(script) if keep_going else rewrite.strict(script)
            # The contract's bytes reach bash as they are, whatever the locale.
            return [self._bash, "-eo", "pipefail", "-c", os.fsdecode(encode(script))]

        cache.forget_bytecode(root)
        found = suite.run_in(
            self.project, argv, env=self._env, timeout=self.seconds, keep_going=keep_going
        )
        cache.require_whole(found.result)
        return found._replace(reports=[*map(self._fit_to_show, found.reports)])

    def _fit_to_show(self, report: Report) -> Report:
        """Messages are masked before anything cuts them, since half a key is not recognised."""
        cases = placed(report.cases, self.project.root)
        masked = [c._replace(message=self.mask(c.message)) if c.message else c for c in cases]
        return report._replace(cases=masked)

    def mask(self, text: str) -> str:
        for old, new in self._moves.items():
            text = text.replace(new, old)
        return secret_shapes.mask(text, self._secrets)

    def output(self, result: process.Result) -> str:
        """What the command printed, fit to store and to show."""
        text = result.log(self.mask)
        if result.timed_out:
            text += f"\n[ended at the time limit of {self.seconds:g} s]\n"
        return text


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
