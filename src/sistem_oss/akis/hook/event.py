"""Reads a hook event of Claude Code, Codex or Gemini CLI."""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB

LIMIT = 64 * MB

_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_STOP = ("Stop", "SubagentStop", "AfterAgent")
_FILE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace")
_WRITING_WORDS = ("write", "edit", "replace", "create_file")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")


class Unpredictable(Exception):
    """The event does not show what the file would hold."""


class Write(NamedTuple):
    path: str
    result: Callable[[str], str | None]
    """The file's text after the write, given the text of `source`. None if it is deleted."""
    source: str = ""
    """Where the text comes from, if the file is moved."""


class Event(NamedTuple):
    writes: list[Write]
    stops: bool = False
    stopped_before: bool = False


def parse(data: bytes) -> Event:
    """Every path in the result is absolute."""
    if len(data) > LIMIT:
        raise AvluError(f"the hook event is larger than the limit of {LIMIT // MB} MB")
    try:
        event = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AvluError(f"the hook event on stdin is not JSON ({error})") from None
    name = _field(event, "hook_event_name", str)
    if name in _STOP:
        return Event([], stops=True, stopped_before=event.get("stop_hook_active") is True)
    if name not in _BEFORE_TOOL:
        return Event([])
    folder = _field(event, "cwd", str) if "cwd" in event else os.getcwd()

    def absolute(path: str) -> str:
        if "\0" in path:
            raise AvluError("the hook event names a path with a NUL in it")
        return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))

    writes = _writes(_field(event, "tool_name", str), _field(event, "tool_input", dict))
    return Event([Write(absolute(w.path), w.result, absolute(w.source or w.path)) for w in writes])


def _field(container: Any, key: str, kind: type) -> Any:
    value = container.get(key) if isinstance(container, dict) else None
    if not isinstance(value, kind) or value == "":
        raise AvluError(f"the hook event has no usable `{key}`")
    return value


def _writes(tool: str, given: dict[str, Any]) -> list[Write]:
    command = given.get("command") or given.get("input") or given.get("patch") or ""
    text = "\n".join(map(str, command)) if isinstance(command, list) else str(command)
    if tool == "apply_patch" or ("apply_patch" in text and "*** Begin Patch" in text):
        from sistem_oss.akis.hook import patch

        return patch.writes(text)
    key = next((key for key in _PATH_KEYS if key in given), None)
    if tool in _FILE_TOOLS or (key and any(word in tool.lower() for word in _WRITING_WORDS)):
        return [Write(_field(given, key or "file_path", str), lambda text: _edited(text, given))]
    return []


def _edited(text: str, given: dict[str, Any]) -> str:
    if isinstance(given.get("content"), str):
        return str(given["content"])
    edits = given.get("edits")
    for edit in edits if isinstance(edits, list) else [given]:
        old, new = (
            edit.get(k) if isinstance(edit, dict) else None for k in ("old_string", "new_string")
        )
        if not isinstance(old, str) or not isinstance(new, str):
            raise Unpredictable
        if old not in text:
            # The tools match LF against a file's CRLF.
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if old not in text:
            raise Unpredictable
        # A tool that finds the text twice either fails or replaces both.
        text = text.replace(old, new) if old else new
    return text
