"""Reads a hook event of any of the agents."""

import functools
import json
import os
import re
from collections.abc import Sequence
from typing import Any

from sistem_oss.akis.agents.adapters import AGENTS, sender
from sistem_oss.akis.agents.hooks import edits, patch
from sistem_oss.akis.agents.hooks.edits import Write
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB

LIMIT = 64 * MB

_KINDS = {
    "SubagentStop": "stop",
    "PostToolUseFailure": "after_tool",
    **{name: kind for agent in AGENTS.values() for kind, name in agent.events._asdict().items()},
}
_FILE_TOOLS = {tool for agent in AGENTS.values() for tool in agent.file_tools.split("|")}
_SHELL_TOOLS = {agent.shell_tool for agent in AGENTS.values()}
_WRITING_WORDS = ("write", "edit", "replace", "create_file")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "detach")
# In these an agent hands its model what a command, a subagent or another session has said.
_RELAYED = r"(?m)^[ \t]*+<([\w-]*(notification|(agent|teammate|session)-message)|channel)[\s>]"


class Event:
    """Raises `AvluError` for data that is no event. `arguments` are the hook's own."""

    def __init__(self, data: bytes, arguments: Sequence[str]) -> None:
        if len(data) > LIMIT:
            raise AvluError(f"the hook event is larger than the limit of {LIMIT // MB} MB")
        try:
            self._fields = fields = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise AvluError(f"the hook event on stdin is not JSON ({error})") from None
        #: `prompt`, `before_tool`, `after_tool`, `stop`, `end`, or empty for any other.
        self.kind = _KINDS.get(_field(fields, "hook_event_name", str), "")
        self.arguments = arguments
        named = (word.removeprefix("--ajan=") for word in arguments)
        self.agent = sender(fields, next((name for name in named if name in AGENTS), None))
        # Copilot CLI gives each subagent a session of its own.
        is_child = fields.get("session_id") == fields.get("agent_id")
        self.session = (is_child and self._text("parent_agent_id")) or self._text("session_id")
        self.subagent = self._text("agent_id")
        self.folder = self._text("cwd") or "."
        self.prompt = self._text("prompt")
        self.stopped_before = fields.get("stop_hook_active") is True
        given = fields.get("tool_input")
        # Copilot CLI hands a patch over as bare text.
        self._given = {"patch": given} if isinstance(given, str) else given
        #: What the tool is about to write, with absolute paths.
        self.writes = self._planned_writes() if self.kind == "before_tool" else []

    @property
    def is_typed(self) -> bool:
        """Whether the prompt can be the person's. Agents announce other things as prompts too."""
        return not (self.subagent or re.search(_RELAYED, self.prompt))

    @property
    def command(self) -> str:
        """The shell command that the tool runs, if it runs one."""
        is_shell = self._text("tool_name") in _SHELL_TOOLS and isinstance(self._given, dict)
        return str(self._given.get("command") or "") if is_shell else ""

    @property
    def goes_on(self) -> bool:
        """Whether something runs on in the background, after this tool or this stop."""
        given = self._given if isinstance(self._given, dict) else {}
        return bool(
            self.running or given.get("mode") == "async" or any(map(given.get, _BACKGROUND_KEYS))
        )

    @property
    def tool_call(self) -> str:
        """The same before and after one use of a tool. Empty if the agent gives no id."""
        return self._text("tool_use_id")

    @property
    def running(self) -> list[str]:
        """At a stop: the ids of the commands and subagents that are still at work."""
        return self._each("background_tasks", "id")

    @property
    def scheduled(self) -> list[str]:
        """At a stop: the prompts that the model has scheduled for itself."""
        return self._each("session_crons", "prompt")

    def _text(self, key: str) -> str:
        return str(self._fields.get(key) or "")

    def _each(self, key: str, field: str) -> list[str]:
        rows = self._fields.get(key)
        rows = rows if isinstance(rows, list) else []
        return [str(row[field]) for row in rows if isinstance(row, dict) and row.get(field)]

    def _planned_writes(self) -> list[Write]:
        given = _field({"tool_input": self._given}, "tool_input", dict)
        typed = _writes(_field(self._fields, "tool_name", str), given)
        absolute = self._absolute
        return [Write(absolute(w.path), w.result, absolute(w.source or w.path)) for w in typed]

    def _absolute(self, path: str) -> str:
        if "\0" in self.folder + path:
            raise AvluError("the hook event names a path with a NUL in it")
        return os.path.abspath(os.path.join(self.folder, os.path.expanduser(path)))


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
