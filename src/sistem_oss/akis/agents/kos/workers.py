"""The writer and the reviewer: programs that get a prompt on stdin and work in the lane."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.agents.adapters import AGENTS, IN_A_LANE, hook_command, settings_file
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.agents.kos import stashes
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.masking import masker
from sistem_oss.akis.model import durations
from sistem_oss.akis.runs.shell import own_packages, shell
from sistem_oss.akis.runs.shell.places import moved_paths
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, relatives
from sistem_oss.ortak.system import process, programs

_OUTPUT_LIMIT = files.MB
_SETTINGS_BACKUP = ".ajan-ayarlari"


class Outcome(NamedTuple):
    output: str
    """With secrets masked."""
    fault: str | None
    """How it ended, if it crashed or hung."""


class Worker(NamedTuple):
    role: str
    argv: list[str]
    keys: list[str]
    """The secret variables that it signs in with."""
    seconds: float
    hooked: Agent | None = None

    def run(self, lane: Lane, prompt: str) -> Outcome:
        passed = [*self.keys, *lane.job.terms.options.passed_variables]
        env = shell.environment(passed)
        env |= {**(self.hooked.environment if self.hooked else {}), IN_A_LANE: "1"}
        # An active environment of another checkout would test that checkout's code.
        env |= moved_paths(env, dict.fromkeys(relatives.checkouts(lane.root), lane.root), passed)
        env |= own_packages.variables(lane.root, env, passed)
        with stashes.kept(lane.root), _hooks(self.hooked, lane) as flags:
            result = process.run(
                [*self.argv, *flags],
                cwd=lane.root,
                env=env,
                stdin=prompt.encode(errors="replace"),
                timeout=self.seconds,
                limit=_OUTPUT_LIMIT,
                # A reviewer's stdout is its report.
                as_log=self.role == "writer",
            )
        fault = None
        if result.timed_out:
            fault = f"the {self.role} was ended after {self.seconds:g} s (--sure)"
        elif result.code:
            fault = f"the {self.role} exited with code {shell.exit_code(result)}"
        if fault:
            result.stdout += result.stderr
        return Outcome(result.log(masker.for_logs(lane.root)), fault)


def agent_writer(name: str, model: str | None, seconds: float) -> Worker:
    agent = AGENTS[name]
    argv = [_installed(agent), *agent.writer, *(["--model", model] if model else [])]
    return Worker("writer", argv, agent.keys(), seconds, agent)


def command_writer(argv: Sequence[str], seconds: float) -> Worker:
    """A path such as `./agent.sh` is meant from the current folder, not from the lane."""
    if (program := programs.find(argv[0])) is None:
        raise AvluError(f"the writer {argv[0]} was not found, or is not executable")
    return Worker("writer", [program, *argv[1:]], [], seconds)


def reviewer(command: str, seconds: float) -> Worker:
    """`command` is an agent's name, or a line for bash."""
    if agent := AGENTS.get(command.strip()):
        argv = [_installed(agent), *agent.reviewer]
        return Worker("reviewer", argv, agent.keys(), seconds)
    return Worker("reviewer", [shell.find_bash(), "-c", command], [], seconds)


def remove_hooks(lane: Lane) -> None:
    """Take back what a writer's run put in the lane's own settings files."""
    backup = lane.job.path(_SETTINGS_BACKUP)
    for agent in AGENTS.values():
        mark = f"{backup}.{agent.name}"
        if os.path.exists(mark):
            # A file that the writer broke stays as it is, for the verdict to judge.
            with contextlib.suppress(AvluError):
                settings_file.remove(os.path.join(lane.root, agent.settings), backup)
                branches.stage(lane.root, agent.settings)
                os.unlink(mark)


@contextlib.contextmanager
def _hooks(agent: Agent | None, lane: Lane) -> Iterator[list[str]]:
    """Yields the arguments that turn the lane's hooks on."""
    if agent is None:
        yield []
        return
    limit = durations.time_limit()
    command = hook_command.line(agent.name, lane.job.folder, lane.root, f"--sure={limit:.3f}")
    hooks = agent.lane_hooks(command, limit)
    if agent.hook_flags:
        yield agent.hook_flags(hooks)
        return
    backup = lane.job.path(_SETTINGS_BACKUP)
    try:
        files.write_atomic(f"{backup}.{agent.name}", "")
        try:
            settings_file.install(os.path.join(lane.root, agent.settings), hooks, backup)
        except AvluError as error:
            cli.warn(f"warning: {agent.title} runs without hooks, and is judged after: {error}")
        yield []
    finally:
        remove_hooks(lane)


def _installed(agent: Agent) -> str:
    if (program := programs.find(agent.name)) is None:
        raise AvluError(
            f"{agent.title} was not found: `{agent.name}` is not on PATH; "
            f"install it with `npm install -g {agent.package}`"
        )
    return program
