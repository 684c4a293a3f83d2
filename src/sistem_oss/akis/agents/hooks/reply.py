"""A hook's answer, in the form that the agents understand."""

import sys
from typing import NamedTuple

from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.ortak import cli

#: How the refusal of a turn starts.
HEADLINE = "avlu checked this turn's changes"
_BLOCK = 2
# Claude Code cuts a hook's output at 10,000 characters.
_LIMIT = 9000


class Reply(NamedTuple):
    """With no field set, the agent simply goes on."""

    block: str = ""
    """The reason that the model reads."""
    tell: str = ""
    """A message for the person."""
    ask: str = ""
    """Why the person must allow this use of a tool."""

    def send(self, agent: Agent, kind: str) -> int:
        """`kind` is that of the event. Returns the hook's exit code."""
        if self.block and agent.blocks_by_exit_code:
            print(_shortened(self.block), file=sys.stderr)
            return _BLOCK
        if self.block and kind != "before_tool":
            cli.print_json({"decision": "block", "reason": _shortened(self.block)})
        elif self.block or self.ask:
            question = {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny" if self.block else "ask",
                "permissionDecisionReason": _shortened(self.block or self.ask),
            }
            cli.print_json({"hookSpecificOutput": question})
        elif self.tell and agent.tells_as_progress:
            cli.print_json({"type": "progress", "message": _shortened(self.tell)})
        elif self.tell:
            cli.print_json({"systemMessage": _shortened(self.tell)})
        return 0


def _shortened(text: str) -> str:
    """The start names the violations and the end says what to do, so the middle goes."""
    half = _LIMIT // 2
    return text if len(text) <= _LIMIT else f"{text[:half]}\n[...]\n{text[-half:]}"
