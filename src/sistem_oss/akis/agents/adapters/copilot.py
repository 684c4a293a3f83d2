"""GitHub Copilot CLI. It takes Claude Code's names for events and tools, and runs its hooks too."""

from sistem_oss.akis.agents.adapters import claude
from sistem_oss.akis.agents.adapters.agent import Agent

AGENT = Agent(
    name="copilot",
    title="Copilot CLI",
    package="@github/copilot",
    events=claude.AGENT.events,
    own_field="timestamp",
    file_tools="Write|Edit",
    shell_tool="Bash",
    settings=".github/hooks/avlu.json",
    first_use="Start a new Copilot CLI session, and trust this folder when it asks. "
    "For `copilot -p`, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true, or no hook runs.",
    keys=lambda: [
        "COPILOT_GITHUB_TOKEN",
        "GH_TOKEN",
        "GITHUB_TOKEN",
        "COPILOT_PROVIDER_API_KEY",
        "COPILOT_PROVIDER_BEARER_TOKEN",
    ],
    writer=("--allow-all-tools", "--no-ask-user"),
    reviewer=("--silent", "--no-ask-user", "--deny-tool=write", "--deny-tool=shell"),
    hook_flags=None,
    environment={"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true"},
    has_async_hooks=False,
    tells_as_progress=True,
    blocks_by_exit_code=False,
)
