"""Why a tool call or a prompt may not go ahead, with a way forward."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.masking import values
from sistem_oss.akis.masking.masker import Masker
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.ortak import patterns
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets.secret_shapes import MASK

_SHELL_TOOLS = {"PowerShell", *(agent.shell_tool for agent in AGENTS.values())}
_READING_TOOL = patterns.lazy(r"read|view|grep|search|open|get_file|upload|attach", re.IGNORECASE)
_PATH_KEYS = ("file_path", "absolute_path", "path", "paths", "include", "dir_path", "file")
_MOST_KEYS = 60
_AS_A_VALUE = patterns.lazy(rf"""[=:][ \t]*\\?["'`]?{re.escape(MASK)}""")
_PROSE = (".md", ".mdx", ".rst", ".txt")
_NO_FILE = patterns.lazy(r"\d?>&\d|[\d&]?>>? ?/dev/null")
_MAY_WRITE = patterns.lazy(r">|\b(?:sed|perl|ruby|yq)\b.*\s--?\w*i|\b(?:tee|apply)\b|patch\b|write")


def of_call(event: dict[str, Any], folder: str, secret_files: SecretFiles) -> str | None:
    tool, given = event["tool_name"], event["tool_input"]
    if MASK in json.dumps(given) and (path := _would_lose_a_secret(event, folder, secret_files)):
        return (
            f"avlu: {MASK} is a mask over a secret, and this would write it into {path} in the "
            "secret's place. Edit around the masked part, or ask the person to change it."
        )

    def is_secret(path: str) -> bool:
        is_named = secret_files.names(path)
        with contextlib.suppress(OSError, AvluError):
            if (is_named or secret_files.may_name(path)) and os.path.isfile(path):
                holds_one = bool(values.of_file(path, secret_files))
                return holds_one or (is_named and not _is_tracked(os.path.realpath(path)))
        return is_named

    exposed: Iterator[str] = iter(())
    if tool in _SHELL_TOOLS:
        # Only this branch needs the bash parser.
        from sistem_oss.akis.guard.commands import Reader

        exposed = Reader(folder, is_secret).exposed(_command(given))
    elif _READING_TOOL.search(tool) and isinstance(given, dict):
        named = (given.get(key) for key in _PATH_KEYS)
        paths = (p for value in named for p in (value if isinstance(value, list) else [value]))
        exposed = filter(is_secret, (_absolute(folder, p) for p in paths if isinstance(p, str)))
    return next(map(_way_forward, exposed), None)


def of_prompt(prompt: str, folder: str, secret_files: SecretFiles) -> str | None:
    """The agents attach a file named by `@` with no tool call, and so with no mask."""
    for quoted, bare in re.findall(r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))', prompt):
        path = _absolute(folder, quoted or bare.rstrip(".,;:!?)"))
        if os.path.isfile(path) and (secret_files.names(path) or _holds_one(path, secret_files)):
            return (
                f"avlu: {path} holds a secret, and @ would attach it unmasked. "
                "Name it without the @, and the agent gets it with its secrets masked."
            )
    return None


def _is_tracked(path: str) -> bool:
    """Many projects commit an `.env` of defaults, or one for their tests."""
    from sistem_oss.ortak.git import call

    return bool(call.attempt(os.path.dirname(path), "ls-files", "--", path).stdout)


def _way_forward(exposed: str) -> str:
    if exposed.startswith("$"):
        return (
            "avlu: this would show a secret from the environment. Commands may use it unseen. "
            'To see whether it is set: test -n "$NAME" && echo set'
        )
    keys = ", ".join(values.keys(_text(exposed))[:_MOST_KEYS])
    return (
        f"avlu: {exposed} is a secret file, so its content is not shown or sent. "
        + (f"Its keys are: {keys}. " if keys else "")
        + "Programs may still load it, and you may append to it. To change a value, ask the person."
    )


def _would_lose_a_secret(
    event: dict[str, Any], folder: str, secret_files: SecretFiles
) -> str | None:
    """The file in which the call would put the mask where a secret is, or is meant to be."""
    from sistem_oss.akis.agents.hooks import edits
    from sistem_oss.akis.agents.hooks.event import Event

    tool, given = event["tool_name"], event["tool_input"]
    paths = []
    for write in Event(json.dumps(event).encode(), ()).writes:
        old = _text(write.source)
        with contextlib.suppress(edits.Unpredictable):
            new = write.result(old) or ""
            if new.count(MASK) <= old.count(MASK):
                continue
            # Code that moves to a new file would leave its secret behind.
            if _AS_A_VALUE.search(new) and MASK not in old and not write.source.endswith(_PROSE):
                return write.source
        paths.append(write.source)
    if tool in _SHELL_TOOLS and _MAY_WRITE.search(command := _NO_FILE.sub("", _command(given))):
        # What a command writes cannot be foreseen, so any file that it names counts.
        words = dict.fromkeys(re.findall(r"[\w./~-]+", command))
        if _AS_A_VALUE.search(command) and not any(word.endswith(_PROSE) for word in words):
            return "a file"
        entered = re.findall(r"""\bcd ["']?([\w./~-]+)""", command)
        folders = [folder, *(_absolute(folder, each) for each in entered)]
        paths += [_absolute(each, word) for each in folders for word in words]
    return next((p for p in paths if secret_files.names(p) or _holds_one(p, secret_files)), None)


def _holds_one(path: str, secret_files: SecretFiles) -> bool:
    text = _text(path)
    return bool(text) and Masker(secret_files).text(text) != text


def _command(given: dict[str, Any]) -> str:
    command = given.get("command", "")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return str(command)


def _absolute(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _text(path: str) -> str:
    with contextlib.suppress(OSError, AvluError):
        return values.read(path) if os.path.isfile(path) else ""
    return ""
