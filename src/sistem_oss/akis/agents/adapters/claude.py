"""Claude Code."""

import json

from sistem_oss.akis.agents.adapters.agent import Agent, Events

AGENT = Agent(
    name="claude",
    title="Claude Code",
    package="@anthropic-ai/claude-code",
    events=Events("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    own_field="prompt_id",
    file_tools="Write|Edit|MultiEdit|NotebookEdit",
    shell_tool="Bash",
    settings=".claude/settings.local.json",
    first_use="Start a new Claude Code session. If it asks whether you trust this folder, say yes.",
    keys=lambda: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    # Without Bash it could not run the tests.
    writer=("-p", "--allowedTools", "Bash", "--permission-mode", "acceptEdits"),
    reviewer=("-p", "--permission-mode", "dontAsk"),
    hook_flags=lambda hooks: ["--settings", json.dumps({"hooks": hooks})],
    failed_tool_event="PostToolUseFailure",
    subagent_stop_event="SubagentStop",
    can_ask=True,
    shares_settings=True,
)
