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

_MORE_EVENTS = {"claude": (hook.SESSION_START, hook.BEFORE_THE_MODEL), "copilot": (hook.FAILURE,)}
# The agents take a hook that cannot start for one that passed. Only exit 2 refuses.
_OR_REFUSE = " || exit 2"
_CODEX_SETTINGS = ".codex/config.toml"
_TABLE = "[shell_environment_policy.set]"
_OWN_TABLE = re.compile(r"(?m)^\ufeff?[ \t]*\[ *shell_environment_policy *\. *set *\].*\n")
# Each line has its own mark, since Codex and the person may put theirs anywhere between.
_MARK = " # avlu koru"
_OUR_SETTINGS = re.compile(rf"(?m)^(?:BASH_ENV|ZDOTDIR) .*{_MARK}(?:\r?\n|\Z)")
# The table stays if somebody else has put a key into it.
_OUR_TABLE = re.compile(
    rf"(?:\r?\n)?{re.escape(_TABLE)}{_MARK}(?:\r?\n|\Z)(?=(?:\s|#.*+)*+(?:\[|\Z))"
)


def events(agent: Agent) -> tuple[str, ...]:
    own = agent.events
    return (own.prompt, own.before_tool, own.after_tool, *_MORE_EVENTS.get(agent.name, ()))


def install(agent: Agent, checkout: str) -> list[str]:
    """Returns the lines for the person."""
    installation = Installation(agent, NAME, checkout)
    # The agent may leave the project's folder, and still print the project's secrets.
    command = hook_command.line(agent.name, f"--depo={checkout}", name=NAME)
    command += _OR_REFUSE if os.name == "posix" else ""
    # Settings that cannot take the lines are refused before anything is written.
    wrapped = _codex_settings(installation.home) if agent.name == "codex" else None
    lines = installation.install({event: [agent.group(command, 0)] for event in events(agent)})
    if wrapped:
        lines[1:1] = _wrap_codex(installation.home, wrapped)
    return lines


def remove(agent: Agent, checkout: str) -> bool:
    installation = Installation(agent, NAME, checkout)
    if agent.name == "codex":
        _unwrap_codex(installation.home)
    return installation.remove()


def installed(checkout: str) -> dict[str, dict[str, list[str]]]:
    """For each agent whose guard is on, the words of the command that each event calls."""
    found = {}
    for name, agent in AGENTS.items():
        installation = Installation(agent, NAME, checkout)
        with contextlib.suppress(AvluError, OSError):
            commands = installation.commands()
            if commands and not settings_file.switch_off(installation.path):
                found[name] = {
                    event: shlex.split(line.removesuffix(_OR_REFUSE))
                    for event, line in commands.items()
                }
    return found


def _codex_variables(project: str) -> dict[str, str]:
    """Codex has no start-up script for its commands, but bash and zsh each take one by variable."""
    folder = os.path.join(project, ".codex", "avlu")
    return {"BASH_ENV": os.path.join(folder, ".zshenv"), "ZDOTDIR": folder}


def _codex_settings(project: str) -> str:
    path = os.path.join(project, _CODEX_SETTINGS)
    text = _without_our_lines(_content(path))
    end = "\r\n" if "\r\n" in text else "\n"
    settings = "".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}{_MARK}{end}"
        for name, value in _codex_variables(project).items()
    )
    if table := _OWN_TABLE.search(text):
        text = text[: table.end()] + settings + text[table.end() :]
    else:
        text += f"{end}{_TABLE}{_MARK}{end}{settings}"
    try:
        tomllib.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise AvluError(
            f"{path} cannot take BASH_ENV and ZDOTDIR ({error}); write its `set` as a table "
            f"{_TABLE} without these two, and run koru again"
        ) from None
    return text


def _without_our_lines(text: str) -> str:
    rest = _OUR_SETTINGS.sub("", text)
    if not (table := _OUR_TABLE.search(rest)):
        return rest
    before, after = rest[: table.start()], rest[table.end() :]
    return before + ("\n" if after and before[-1:] not in "\n" else "") + after


def _wrap_codex(project: str, text: str) -> list[str]:
    path, variables = os.path.join(project, _CODEX_SETTINGS), _codex_variables(project)
    is_new = not os.path.exists(path)
    restore = "; ".join(
        f"export {name}={shlex.quote(os.environ[name])}" if name in os.environ else f"unset {name}"
        for name in variables
    )
    files.make_ignored_folder(variables["ZDOTDIR"])
    # Codex reads from a pipe or a terminal. A shell that writes to a file is some program's own.
    script = stream.script("codex", project, "[ ! -f /dev/stdout ]", restore)
    files.write_atomic(variables["BASH_ENV"], script)
    files.write_atomic(path, text)
    if is_new:
        personal_ignores.add(project, _CODEX_SETTINGS)
    is_ignored = personal_ignores.covers(project, _CODEX_SETTINGS)
    return [f"Wrote two lines to {path}." + ("" if is_ignored else " Do not commit them.")]


def _unwrap_codex(project: str) -> None:
    path = os.path.join(project, _CODEX_SETTINGS)
    text = _content(path)
    if _MARK not in text:
        return
    if rest := _without_our_lines(text):
        files.write_atomic(path, rest)
    else:
        os.unlink(path)
        personal_ignores.remove(project, _CODEX_SETTINGS)
    variables = _codex_variables(project)
    for own in (variables["BASH_ENV"], os.path.join(variables["ZDOTDIR"], ".gitignore")):
        folders.remove(own)
    with contextlib.suppress(OSError):
        os.rmdir(variables["ZDOTDIR"])


def _content(path: str) -> str:
    """With its own line ends and BOM, so that the user's lines come back as they were."""
    try:
        return files.read_bytes(path, files.MB).decode() if os.path.exists(path) else ""
    except UnicodeDecodeError:
        raise AvluError(f"{path} is not UTF-8; save it as UTF-8, and run koru again") from None
