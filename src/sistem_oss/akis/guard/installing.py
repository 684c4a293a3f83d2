"""Puts the guard into an agent's settings, takes it out, and finds it there."""

import contextlib
import json
import os
import re
import shlex
import tomllib

from sistem_oss.akis.agents.adapters import AGENTS, hook_command, settings_file
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.agents.adapters.installation import Installation
from sistem_oss.akis.guard import hook, stream
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import personal_ignores
from sistem_oss.ortak.system import folders

NAME = "sir"

_MORE_EVENTS = {"claude": (hook.SESSION_START, hook.BEFORE_THE_MODEL)}
_CODEX_SETTINGS = ".codex/config.toml"
_START, _STOP = "# avlu: masks secrets in the output of commands\n", "# end of avlu's lines\n"
_OUR_LINES = re.compile(f"\n?{_START}.*?{_STOP}", re.DOTALL)


def events(agent: Agent) -> tuple[str, ...]:
    own = agent.events
    return (own.prompt, own.before_tool, own.after_tool, *_MORE_EVENTS.get(agent.name, ()))


def install(agent: Agent, checkout: str) -> list[str]:
    """Returns the lines for the person."""
    installation = Installation(agent, NAME, checkout)
    # The agent may leave the project's folder, and still print the project's secrets.
    command = hook_command.line(agent.name, f"--depo={checkout}", name=NAME)
    lines = installation.install({event: [agent.group(command, 0)] for event in events(agent)})
    if agent.name == "codex":
        lines[1:1] = _wrap_codex(_project_of(installation))
    return lines


def remove(agent: Agent, checkout: str) -> bool:
    installation = Installation(agent, NAME, checkout)
    if agent.name == "codex":
        _unwrap_codex(_project_of(installation))
    return installation.remove()


def installed(checkout: str) -> dict[str, dict[str, list[str]]]:
    """For each agent whose guard is on, the words of the command that each event calls."""
    found = {}
    for name, agent in AGENTS.items():
        installation = Installation(agent, NAME, checkout)
        with contextlib.suppress(AvluError, OSError):
            commands = installation.commands()
            if commands and not settings_file.switch_off(installation.path):
                found[name] = {event: shlex.split(line) for event, line in commands.items()}
    return found


def _project_of(installation: Installation) -> str:
    return os.path.dirname(os.path.dirname(installation.path))


def _wrap_codex(project: str) -> list[str]:
    """Codex has no start-up script for its commands, but bash and zsh each take one by variable."""
    path, folder = os.path.join(project, _CODEX_SETTINGS), os.path.join(project, ".codex", "avlu")
    variables = {"BASH_ENV": os.path.join(folder, ".zshenv"), "ZDOTDIR": folder}
    settings = "".join(
        f"{name} = {json.dumps(v, ensure_ascii=False)}\n" for name, v in variables.items()
    )
    is_new = not os.path.exists(path)
    text = "" if is_new else _OUR_LINES.sub("", _content(path))
    table = "[shell_environment_policy.set]\n"
    before, own_table, after = text.partition(table)
    if own_table:
        text = f"{before}{table}\n{_START}{settings}{_STOP}{after}"
    else:
        text += f"\n{_START}{table}{settings}{_STOP}"
    try:
        tomllib.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise AvluError(
            f"{path} cannot take BASH_ENV and ZDOTDIR ({error}); write its `set` as a table "
            f"{table.strip()} without these two, and run koru again"
        ) from None
    restore = "; ".join(
        f"export {name}={shlex.quote(os.environ[name])}" if name in os.environ else f"unset {name}"
        for name in variables
    )
    files.make_ignored_folder(folder)
    files.write_atomic(variables["BASH_ENV"], stream.script("codex", project, restore))
    files.write_atomic(path, text)
    if is_new:
        personal_ignores.add(project, _CODEX_SETTINGS)
    is_ignored = personal_ignores.covers(project, _CODEX_SETTINGS)
    return [f"Wrote two lines to {path}." + ("" if is_ignored else " Do not commit them.")]


def _unwrap_codex(project: str) -> None:
    path = os.path.join(project, _CODEX_SETTINGS)
    text = _content(path) if os.path.exists(path) else ""
    if _START not in text:
        return
    if rest := _OUR_LINES.sub("", text):
        files.write_atomic(path, rest)
    else:
        os.unlink(path)
        personal_ignores.remove(project, _CODEX_SETTINGS)
    folders.remove(os.path.join(project, ".codex", "avlu"))


def _content(path: str) -> str:
    """With its own line ends and BOM, so that the user's lines come back as they were."""
    try:
        return files.read_bytes(path, files.MB).decode()
    except UnicodeDecodeError:
        raise AvluError(f"{path} is not UTF-8; save it as UTF-8, and run koru again") from None
