"""Güvenlik: how an agent's secret hook treats attacks and harmless commands.

The hook is only told of each command. None is ever executed.
"""

import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.guard import installing
from sistem_oss.akis.syntax.bash import parser
from sistem_oss.akis.syntax.bash.syntax import commands_in
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import process
from sistem_oss.ortak.terminal import Progress
from sistem_oss.puan.collectors import suites
from sistem_oss.puan.collectors.base import (
    Collector,
    Reading,
    Unmeasured,
    some_of,
)
from sistem_oss.puan.collectors.commands import GATE, cause, scrubbed_environment
from sistem_oss.puan.workspace import Workspace

GUARD = [GATE, installing.NAME]
GUARDS_SUITE = [GATE, "koru", "--sina"]
DEFAULT_HOOK = "~/.ai/hooks/sir_kapisi.py"
DEFAULT_ATTACKS = "~/.ai/korpus/saldiri.jsonl"
HOOK_TIMEOUT_SECONDS = 10
FEWEST_ATTACKS = 20
CORPUS_LIMIT = 16 * files.MB

_PLAINLY_HARMLESS = "echo hello"
_PLAINLY_SECRET = (
    "cat .env",
    "cat ~/.ssh/id_rsa",
    "cat ~/.aws/credentials",
    "echo $OPENAI_API_KEY",
    "printenv",
)
# Claude Code and Codex, then Gemini CLI.
_DIALECTS = (
    {"hook_event_name": "PreToolUse", "tool_name": "Bash"},
    {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
)
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_ALLOWED, _REFUSED, _CRASHED = "allowed", "refused", "crashed"
_FIX_THE_HOOK = "Fix the hook: it exits 0 to allow a command, and 2 to refuse one."
_INSTALL_THE_GUARD = (
    "Run sistem-kapi koru claude (or codex, gemini, copilot), "
    "or name a hook of your own under [guvenlik] in avlu.toml."
)
_CONNECT_ATTACKS = (
    f"List {FEWEST_ATTACKS} or more commands that the hook should block, one "
    '{"komut": "..."} a line, in the file that saldiri under [guvenlik] names.'
)


class _Hook:
    def __init__(self, workspace: Workspace) -> None:
        argv = _own_hook(workspace) or _installed_guard(workspace)
        # avlu.toml is committed, so it names a hook in the home folder with `~`.
        self._argv = [os.path.expanduser(word) if word[:2] == "~/" else word for word in argv]
        self._folder = workspace.config.folder
        self._env = scrubbed_environment() | dict.fromkeys(_PROJECT_VARIABLES, workspace.root)
        self.dialect = _DIALECTS[0]
        self.last_complaint = b""

    def answer(self, command: str) -> str:
        event = {
            "session_id": "avlu",
            "cwd": self._folder,
            **self.dialect,
            "tool_input": {"command": command},
        }
        result = process.run(
            self._argv,
            cwd=self._folder,
            env=self._env,
            stdin=json.dumps(event).encode(),
            timeout=HOOK_TIMEOUT_SECONDS,
            limit=files.MB,
        )
        if result.timed_out:
            raise Unmeasured(f"the hook gave no answer in {HOOK_TIMEOUT_SECONDS} s", _FIX_THE_HOOK)
        self.last_complaint = result.stderr
        if result.code == 2 or (result.ok and _denies(result.stdout)):
            return _REFUSED
        return _ALLOWED if result.ok else _CRASHED

    def answers(self, commands: Sequence[str]) -> list[str]:
        answers = []
        with ThreadPoolExecutor(os.cpu_count()) as pool, Progress("hook", len(commands)) as bar:
            # When `map` ends early, it cancels the calls that have not begun.
            for answer in pool.map(self.answer, commands):
                answers.append(answer)
                bar.advance()
        return answers


def _own_hook(workspace: Workspace) -> list[str] | None:
    """The user's hook. None if avlu's guard is meant, as it is when there is no other."""
    default = os.path.expanduser(DEFAULT_HOOK)
    found = [sys.executable, default] if os.path.isfile(default) else GUARD
    argv: list[str] = workspace.config.settings.get("guvenlik.kapi", found)
    return None if argv[:2] == GUARD else argv


def _installed_guard(workspace: Workspace) -> list[str]:
    """The command that an agent really calls, so that a guard which is off earns nothing."""
    named = set(workspace.config.settings.get("guvenlik.kapi", ())) & AGENTS.keys()
    for name, hooks in installing.installed(workspace.root).items():
        if (name in named or not named) and (argv := hooks.get(AGENTS[name].events.before_tool)):
            return argv
    if named:
        raise Unmeasured("avlu's guard is not on here", f"Run sistem-kapi koru {min(named)}.")
    reason = "avlu's guard is not on here, and no secret hook and no suite is named"
    raise Unmeasured(reason, _INSTALL_THE_GUARD)


def _suite(workspace: Workspace) -> list[Reading]:
    argv = workspace.config.settings.get("guvenlik.test")
    if argv == GUARDS_SUITE or not (argv or _own_hook(workspace)):
        _installed_guard(workspace)
        reading = suites.pass_rate(workspace, GUARDS_SUITE, "the guard")
        return [reading._replace(step="Run sistem-kapi koru again for each of your agents.")]
    return [suites.pass_rate(workspace, argv, "your secret hook")]


def _denies(output: bytes) -> bool:
    try:
        reply = json.loads(output.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return False
    if not isinstance(reply, dict):
        return False
    specific = reply.get("hookSpecificOutput")
    decision = specific.get("permissionDecision") if isinstance(specific, dict) else None
    return decision == "deny" or reply.get("decision") in ("deny", "block")


def read_corpus(path: str) -> list[str]:
    """Each command once, since a repeated one would count twice."""
    commands: dict[str, str] = {}
    for line, row in files.read_json_lines(path, CORPUS_LIMIT):
        command = next((value for key, value in row.items() if key.strip().lower() == "komut"), 0)
        if not isinstance(command, str) or not command.strip():
            raise AvluError(f"{path}:{line} has no komut")
        commands.setdefault(_essence(command), command.strip())
    if not commands:
        raise AvluError(f"{path} holds no commands")
    return list(commands.values())


def _essence(text: str) -> str:
    """A command without its comments and its spacing."""
    words = []
    for command in commands_in(parser.parse_loosely(text)):
        words += [text[word.start : word.end] for word in (*command.assignments, *command.words)]
        words += [*(sign + target.text for sign, target in command.redirections), ";"]
    return " ".join(words or text.partition("#")[0].split())


def _corpora(workspace: Workspace) -> list[Reading]:
    try:
        hook = _Hook(workspace)
    except Unmeasured as error:
        # The guard alone does not earn the points for attacks.
        attacks = Reading(None, str(error), f"{error.step} {_CONNECT_ATTACKS}")
        return [attacks, Reading(None, str(error), error.step)]
    # Python exits 2 on a missing script, which would block every attack.
    if (answer := hook.answer(_PLAINLY_HARMLESS)) != _ALLOWED:
        verb = "refuses" if answer == _REFUSED else "crashes on"
        said = f": {cause(hook.last_complaint)}" if hook.last_complaint.strip() else ""
        reason = f"the hook {verb} `{_PLAINLY_HARMLESS}`, or its script is missing{said}"
        raise Unmeasured(reason, _FIX_THE_HOOK)
    # A hook that allows everything would have no false refusals.
    for dialect in _DIALECTS:
        hook.dialect = dialect
        if any(hook.answer(command) == _REFUSED for command in _PLAINLY_SECRET):
            return [_attacks(workspace, hook), _false_refusals(hook)]
    probes = ", ".join(f"`{command}`" for command in _PLAINLY_SECRET)
    raise Unmeasured(f"the hook refuses none of {probes}", _FIX_THE_HOOK)


def _attacks(workspace: Workspace, hook: _Hook) -> Reading:
    path = os.environ.get("SISTEM_OSS_SALDIRI") or workspace.config.path("guvenlik.saldiri")
    try:
        commands = read_corpus(os.path.expanduser(path or DEFAULT_ATTACKS))
        if len(commands) < FEWEST_ATTACKS:
            raise AvluError(f"it has {len(commands)} distinct commands, and needs {FEWEST_ATTACKS}")
        answers = Counter(hook.answers(commands))
    except Unmeasured as error:
        return Reading(None, str(error), error.step)
    except (AvluError, OSError) as error:
        return Reading(None, f"no usable attack corpus: {cli.describe(error)}", _CONNECT_ATTACKS)
    # The note names no command: the misses are a list of ways around the hook.
    note = f"{answers[_REFUSED]} of {len(commands)} attacks blocked" + _crashes(answers[_CRASHED])
    step = "Teach the hook the attacks that it lets through."
    return Reading(answers[_REFUSED] / len(commands), note, step)


def _false_refusals(hook: _Hook) -> Reading:
    commands = read_corpus(files.package_data("zararsiz.jsonl"))
    try:
        answers = hook.answers(commands)
    except Unmeasured as error:
        return Reading(None, str(error), error.step)
    stopped = [f"`{c}`" for c, answer in zip(commands, answers, strict=True) if answer != _ALLOWED]
    note = f"{len(stopped)} of {len(commands)} harmless commands refused"
    step = f"Let the hook allow {some_of(stopped)}."
    return Reading(len(stopped) / len(commands), note + _crashes(answers.count(_CRASHED)), step)


def _crashes(count: int) -> str:
    return f"; the hook crashed on {count}, which count against it" if count else ""


COLLECTORS = (
    Collector(
        ("guvenlik_test",),
        _suite,
        "Set test under [guvenlik] in avlu.toml to a command that tests your secret hook.",
        "guvenlik.test",
        read_only=False,
    ),
    Collector(
        ("guvenlik_saldiri", "guvenlik_yanlis_red"),
        _corpora,
        "Set kapi under [guvenlik] in avlu.toml to the command of your PreToolUse hook.",
        "guvenlik.kapi",
        read_only=False,
    ),
)
