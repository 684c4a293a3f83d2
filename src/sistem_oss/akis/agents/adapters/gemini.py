"""Gemini CLI."""

from sistem_oss.akis.agents.adapters.agent import Agent, Events

AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    package="@google/gemini-cli",
    events=Events("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    own_field="timestamp",
    file_tools="write_file|replace",
    shell_tool="run_shell_command",
    settings=".gemini/settings.json",
    first_use="Start Gemini CLI in this folder, not below it, and trust the folder when it asks. "
    "For `gemini -p`, set GEMINI_CLI_TRUST_WORKSPACE=true: --skip-trust drops the hooks.",
    keys=lambda: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"],
    writer=("--approval-mode", "yolo"),
    reviewer=("--skip-trust",),
    hook_flags=None,
    environment={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
    has_async_hooks=False,
    # A hook may answer "ask", but `gemini -p` then waits for ever, and no event tells them apart.
    can_ask=False,
    reads_comments=True,
    timeout_unit=1000,
)
