"""Finds the hook that keeps an agent from reading secrets, in the agents' own settings."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from sistem_oss.akis.guard import installing
from sistem_oss.puan.collectors import security
from sistem_oss.puan.collectors.survey import Survey, below

_SETTINGS_FILES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
)
_SHELL_TOOLS = {"PreToolUse": "Bash", "BeforeTool": "run_shell_command"}
_ABOUT_SECRETS = re.compile(r"secret|credential|(?<![a-z])sir[-_]|\.env\b|id_rsa", re.IGNORECASE)
_PROJECT_FOLDER = re.compile(
    r"\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)"
)
_HOME = re.compile(r"\$\{?HOME\}?")
_SHELL_SYNTAX = re.compile(r"[|&;<>$`]|\A\w+=")


def settings(survey: Survey) -> Iterator[tuple[str, object]]:
    if agent := next(iter(installing.installed(survey.root)), None):
        yield "guvenlik.kapi", [*security.GUARD, "--ajan", agent]
        yield "guvenlik.test", security.GUARDS_SUITE
        return
    hooks = [_argv(survey, command) for command in _shell_hooks(survey)]
    # A hook that is named for secrets comes before one whose script only mentions them.
    by_name = (argv for argv in hooks if _ABOUT_SECRETS.search(" ".join(argv)))
    by_script = (argv for argv in hooks if _ABOUT_SECRETS.search(_script(survey, argv)[1]))
    if argv := next(by_name, None) or next(by_script, None):
        yield "guvenlik.kapi", argv
        name = os.path.basename(_script(survey, argv)[0]).rpartition(".")[0].replace("-", "_")
        if name and (test := survey.first(rf"(?:\A|/)test_{re.escape(name)}\.py\Z")):
            yield "guvenlik.test", ["{python}", "-m", "pytest", survey.name(test)]


def by_file_name(survey: Survey) -> list[str] | None:
    """A script that looks like such a hook, although no agent's settings name it."""
    path = survey.first(r"(?:\A|/)(?:hooks/(?!test)[^/]*secret[^/]*|sir_kapisi)\.py\Z")
    return ["{python}", survey.name(path)] if path else None


def _shell_hooks(survey: Survey) -> Iterator[str]:
    """The command of each hook that runs before a shell command, the project's first."""
    for path in (*_SETTINGS_FILES, *(f"~/{name}" for name in _SETTINGS_FILES)):
        document = survey.json(path)
        for event, tool in _SHELL_TOOLS.items():
            for group in _items(below(document, "hooks", event)):
                if _matches(below(group, "matcher"), tool):
                    commands = (below(hook, "command") for hook in _items(below(group, "hooks")))
                    yield from (c for c in commands if isinstance(c, str) and c.strip())


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _matches(matcher: Any, tool: str) -> bool:
    return matcher in (None, "", "*", ".*") or tool in re.findall(r"\w+", str(matcher))


def _argv(survey: Survey, command: str) -> list[str]:
    """The agents run a hook in a shell. Most need none, and are clearer as plain words."""
    plain = _HOME.sub("~", _PROJECT_FOLDER.sub(".", command))
    try:
        words = [] if _SHELL_SYNTAX.search(plain) else shlex.split(plain)
    except ValueError:
        words = []
    if not words:
        return ["sh", "-c", command.replace(os.path.expanduser("~") + "/", "$HOME/")]
    return [_named(survey, word) for word in words]


def _named(survey: Survey, word: str) -> str:
    if "/" not in word or not os.path.isfile(survey.absolute(word)):
        return word
    name = survey.name(word)
    return name if "/" in name else f"./{name}"


def _script(survey: Survey, argv: list[str]) -> tuple[str, str]:
    """The path and the text of the last word that names a text file."""
    paths = (os.path.join(survey.folder, os.path.expanduser(word)) for word in reversed(argv))
    scripts = ((path, survey.text(path)) for path in paths if os.path.isfile(path))
    return next(scripts, ("", ""))
