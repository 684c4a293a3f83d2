"""What avlu knows about an agent, and the hook table that all of them read."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

#: Event name to groups of hooks: the value of `hooks` in a settings file.
Hooks = dict[str, list[dict[str, Any]]]

#: Since 2, the hooks of `kur` see each shell command start.
HOOKS_VERSION = 2
# An agent that ends a hook at its time-out goes on as if it had passed, so ours ends first.
# One stop may wait for the census, and then run the suite up to three times.
_RUNS_IN_A_STOP = 4
_SPARE_SECONDS = 120
# Past 24 days, Node's timers fire at once.
_LONGEST = 7 * 86400


class Events(NamedTuple):
    """The agent's own names for its hook events."""

    prompt: str
    before_tool: str
    after_tool: str
    stop: str
    end: str = "SessionEnd"


class Agent(NamedTuple):
    name: str
    title: str
    package: str
    """Its name on npm."""
    events: Events
    own_field: str
    """A field of its events that the other agents with these event names do not send."""
    file_tools: str
    """A hook matcher for the tools that write files."""
    shell_tool: str
    settings: str
    """The file that holds a project's hooks, relative to the checkout."""
    first_use: str
    """What the person must still do or know after `kur`."""
    keys: Callable[[], list[str]]
    """The variables that it signs in with."""
    writer: tuple[str, ...]
    """Arguments for an unattended run that may edit files and run commands."""
    reviewer: tuple[str, ...]
    """Arguments for an unattended run that only reads."""
    hook_flags: Callable[[Hooks], list[str]] | None
    """Arguments that give one run its hooks. None if only `settings` can."""
    environment: Mapping[str, str] = {}
    """What an unattended writer needs beside the user's own variables."""
    failed_tool_event: str = ""
    """The event that comes in place of `after_tool` when a command fails or is interrupted."""
    subagent_stop_event: str = ""
    """Set for an agent whose subagents can have worktrees of their own."""
    has_async_hooks: bool = True
    """Whether it can start a hook and go on without waiting."""
    can_ask: bool = False
    """Whether a hook can put a question to the person."""
    blocks_by_exit_code: bool = True
    """Whether exit 2 blocks, with stderr as the reason. If not, the answer must be JSON."""
    tells_as_progress: bool = False
    """Whether it drops a `systemMessage`, and shows the person only a hook's progress lines."""
    reads_comments: bool = False
    """Whether `settings` may hold comments."""
    timeout_unit: int = 1
    """How many units of a hook's `timeout` make a second."""
    shares_settings: bool = False
    """Whether a linked worktree reads `settings` from the main checkout."""
    worktree_marker: str = ""
    """A folder that a linked worktree must have for that."""

    def lane_hooks(self, command: str, seconds: float) -> Hooks:
        """For a lane that is open already. `seconds` is the limit of one test run."""
        return {
            self.events.before_tool: [self.group(command, seconds, self.file_tools)],
            self.events.stop: [self.group(command, seconds)],
        }

    def turn_hooks(self, command: str, seconds: float) -> Hooks:
        """For judging each turn in the person's own checkout."""
        events, tools = self.events, f"{self.file_tools}|{self.shell_tool}"
        # The hook after a tool notes the work and starts the census, so nobody waits for it,
        # unless it must record the person's yes to an edit.
        after = [self.group(command, seconds, self.file_tools)] if self.can_ask else []
        rest = self.shell_tool if self.can_ask else tools
        if self.has_async_hooks or os.name != "posix":
            after.append(self.group(command, seconds, rest, background=self.has_async_hooks))
        else:
            after.append(self.group(f"{command} <&0 >/dev/null 2>&1 &", 0, rest))
        hooks = {
            events.prompt: [self.group(command, seconds)],
            events.before_tool: [self.group(command, seconds, tools)],
            events.after_tool: after,
            self.failed_tool_event: after[-1:],
            self.subagent_stop_event: [self.group(command, seconds)],
            events.stop: [self.group(command, seconds)],
            # Codex warns of any longer time-out here.
            events.end: [{"hooks": [{"type": "command", "command": command}]}],
        }
        return {event: groups for event, groups in hooks.items() if event}

    def group(
        self, command: str, seconds: float, matcher: str = "", *, background: bool = False
    ) -> dict[str, Any]:
        """One entry of an event's list. `seconds` is the limit of a test run, or 0 for none."""
        timeout = (
            min(round(seconds * _RUNS_IN_A_STOP + _SPARE_SECONDS), _LONGEST) * self.timeout_unit
        )
        hook: dict[str, Any] = {"type": "command", "command": command, "timeout": timeout}
        if background:
            hook["async"] = True
        return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}
