"""Codex."""

import json
import os

from sistem_oss.akis.agents.adapters.agent import Agent, Events, Hooks
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError


def _keys() -> list[str]:
    """OpenAI's variables, or the one that the user's own model provider names."""
    import tomllib

    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    try:
        config = tomllib.loads(files.read_text(os.path.join(home, "config.toml"), files.MB))
        return [str(config["model_providers"][config["model_provider"]]["env_key"])]
    except (OSError, AvluError, ValueError, LookupError, TypeError):
        # Codex itself reports a configuration that is broken.
        return ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"]


def _hook_flags(hooks: Hooks) -> list[str]:
    # Nobody is there to trust the hooks, and Codex skips untrusted ones without a word.
    flags = ["--dangerously-bypass-hook-trust"]
    for event, groups in hooks.items():
        flags += ["-c", f"hooks.{event}={_toml(groups)}"]
    return flags


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


AGENT = Agent(
    name="codex",
    title="Codex",
    package="@openai/codex",
    events=Events("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    own_field="turn_id",
    file_tools="apply_patch",
    shell_tool="Bash",
    settings=".codex/hooks.json",
    first_use="One step is left: start Codex, trust this folder, and trust the new hooks when it "
    "asks (or in /hooks). Until then Codex skips them without a warning.",
    keys=_keys,
    writer=("exec", "--sandbox", "workspace-write"),
    reviewer=("exec", "--sandbox", "read-only"),
    hook_flags=_hook_flags,
    shares_settings=True,
    worktree_marker=".codex",
)
