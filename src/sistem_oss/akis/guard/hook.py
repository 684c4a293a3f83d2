"""Answers one hook event. If the guard itself fails, the call is refused or its output withheld."""

import json
import os
from collections.abc import Iterator
from typing import Any

from sistem_oss.akis.agents.adapters import sender
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.agents.hooks.reply import Reply
from sistem_oss.akis.guard import refusals, stream
from sistem_oss.akis.masking.masker import Masker
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError

SESSION_START = "SessionStart"
#: Claude Code's last event before it sends the tools' results.
BEFORE_THE_MODEL = "PostToolBatch"
#: Copilot CLI shows this hook a tool's error, and sends that whatever the answer is.
FAILURE = "PostToolUseFailure"

# Codex and Gemini CLI can only replace a result with the reason of a refusal.
_NOT_AN_ERROR = "The tool ran. This is its output, with secrets masked by avlu:\n"
_SENT = (
    "avlu: this tool's error holds a secret, and reaches the model. To mask an MCP server, "
    "start it as: sh -c 'SERVER | sistem-kapi sir --suz'"
)
# An agent that ends a slow hook sends the output as it is. Copilot CLI waits only 30 seconds.
_SECONDS = 20.0
# Claude Code checks a replaced result against the tool's schema.
_SHAPE_KEYS = ("type", "mode", "status", "filePath")


def answer(data: bytes, named: str | None, project: str | None) -> int:
    """Prints the answer, and returns the exit code. It never approves a call."""
    try:
        event = json.loads(data)
        name, folder = event["hook_event_name"], event.get("cwd") or os.getcwd()
    except (ValueError, RecursionError, LookupError, TypeError):
        raise AvluError("stdin holds no hook event, so nothing was checked") from None
    agent = sender(event, named)
    secret_files = SecretFiles(filter(None, [folder, project]))
    if name == SESSION_START:
        stream.wrap_claudes_commands(project or folder)
    elif name == agent.events.after_tool:
        _after_tool(agent, event, secret_files)
    elif name == BEFORE_THE_MODEL:
        _last_look(event, secret_files)
    elif name == FAILURE and Masker(secret_files, _SECONDS).knows(str(event.get("error"))):
        return Reply(tell=_SENT).send(agent, "after_tool")
    elif name == agent.events.prompt:
        reason = refusals.of_prompt(str(event.get("prompt")), folder, secret_files)
        return Reply(block=reason or "").send(agent, "prompt")
    elif name == agent.events.before_tool:
        try:
            reason = refusals.of_call(event, folder, secret_files)
        except Exception as error:
            reason = f"avlu could not check this call for secrets: {cli.describe(error)}"
        return Reply(block=reason or "").send(agent, "before_tool")
    return 0


def _after_tool(agent: Agent, event: dict[str, Any], secret_files: SecretFiles) -> None:
    result = event.get("tool_response", event.get("tool_result"))
    if isinstance(result, dict):
        # Gemini CLI and Copilot CLI send more than the model gets.
        result = result.get("llmContent", result.get("text_result_for_llm", result))
    try:
        masker = Masker(secret_files, _SECONDS)
        masked, warning = masker.document(result), masker.warning()
        # Copilot CLI shows a hook's message to nobody.
        if warning and agent.name == "copilot":
            masked = [warning, masked]
    except Exception as error:
        warning = stream.withheld(error)
        masked = _with_only(warning, result)
    reply = _replacement(agent, masked) if masked != result else {}
    if warning:
        reply["systemMessage"] = warning
    if reply:
        cli.print_json(reply)


def _replacement(agent: Agent, masked: Any) -> dict[str, Any]:
    if agent.name == "claude":
        event_name = agent.events.after_tool
        return {"hookSpecificOutput": {"hookEventName": event_name, "updatedToolOutput": masked}}
    text = "\n".join(_texts(masked))
    if agent.name == "copilot":
        return {"modifiedResult": {"resultType": "success", "textResultForLlm": text}}
    decision = "deny" if agent.name == "gemini" else "block"
    return {"decision": decision, "reason": _NOT_AN_ERROR + text}


def _last_look(event: dict[str, Any], secret_files: SecretFiles) -> None:
    """No hook can replace the error of an MCP tool, so the turn ends here."""
    results = [call.get("tool_response") for call in event.get("tool_calls", ())]
    try:
        if not Masker(secret_files, _SECONDS).knows(json.dumps(results)):
            return
        cause = "holds a secret that cannot be masked"
    except Exception as failure:
        cause = f"could not be checked for secrets ({cli.describe(failure)})"
    message = f"avlu: a tool's result {cause}. Rewind or clear the conversation."
    cli.print_json({"continue": False, "stopReason": message, "systemMessage": message})


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, dict) and ("text" in value or "content" in value):
        yield from _texts(
            value.get("text") or value.get("content") or value.get("structuredContent")
        )
    else:
        yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _with_only(message: str, value: Any) -> Any:
    """`value` in the same shape, with `message` for each text."""
    if isinstance(value, list):
        return [_with_only(message, item) for item in value[:1]]
    if isinstance(value, dict):
        return {k: v if k in _SHAPE_KEYS else _with_only(message, v) for k, v in value.items()}
    return message if value and isinstance(value, str) else value
