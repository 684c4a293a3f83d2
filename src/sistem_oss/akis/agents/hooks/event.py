"""Reads a hook event of any of the agents."""

import functools
import json
import os
from typing import Any, NamedTuple

from sistem_oss.akis.agents.adapters import AGENTS, sender
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.agents.hooks import edits, patch
from sistem_oss.akis.agents.hooks.edits import Write
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB

LIMIT = 64 * MB

_KINDS = {
    "SubagentStop": "stop",
    **{name: kind for agent in AGENTS.values() for kind, name in agent.events._asdict().items()},
}
_FILE_TOOLS = {tool for agent in AGENTS.values() for tool in agent.file_tools.split("|")}
_WRITING_WORDS = ("write", "edit", "replace", "create_file")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")


class Event(NamedTuple):
    agent: Agent
    kind: str
    """`prompt`, `before_tool`, `after_tool`, `stop`, or empty for any other."""
    session: str
    folder: str
    prompt: str
    tool_call: str
    """The same before and after one use of a tool."""
    writes: list[Write]
    """What the tool is about to write, with absolute paths."""
    stopped_before: bool


def parse(data: bytes, named: str | None = None) -> Event:
    """`named` is the agent that the hook was set up for."""
    if len(data) > LIMIT:
        raise AvluError(f"the hook event is larger than the limit of {LIMIT // MB} MB")
    try:
        event = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AvluError(f"the hook event on stdin is not JSON ({error})") from None
    kind = _KINDS.get(_field(event, "hook_event_name", str), "")
    session, folder, prompt, tool_call = (
        str(event.get(key) or "") for key in ("session_id", "cwd", "prompt", "tool_use_id")
    )

    def absolute(path: str) -> str:
        if "\0" in folder + path:
            raise AvluError("the hook event names a path with a NUL in it")
        return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))

    writes = []
    if kind == "before_tool":
        given = event.get("tool_input")
        # Copilot CLI hands a patch over as bare text.
        given = {"patch": given} if isinstance(given, str) else _field(event, "tool_input", dict)
        typed = _writes(_field(event, "tool_name", str), given)
        writes = [Write(absolute(w.path), w.result, absolute(w.source or w.path)) for w in typed]
    again = event.get("stop_hook_active") is True
    return Event(
        sender(event, named), kind, session, folder or ".", prompt, tool_call, writes, again
    )


def _field(container: Any, key: str, kind: type) -> Any:
    value = container.get(key) if isinstance(container, dict) else None
    if not isinstance(value, kind) or value == "":
        raise AvluError(f"the hook event has no usable `{key}`")
    return value


def _writes(tool: str, given: dict[str, Any]) -> list[Write]:
    command = given.get("command") or given.get("input") or given.get("patch") or ""
    text = "\n".join(map(str, command)) if isinstance(command, list) else str(command)
    has_patch = "*** Begin Patch" in text and ("apply_patch" in text or tool in _FILE_TOOLS)
    if tool == "apply_patch" or has_patch:
        return patch.writes(text)
    key = next((key for key in _PATH_KEYS if key in given), None)
    if tool in _FILE_TOOLS or (key and any(word in tool.lower() for word in _WRITING_WORDS)):
        path = _field(given, key or "file_path", str)
        return [Write(path, functools.partial(edits.edited, given))]
    return []
