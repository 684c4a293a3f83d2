"""The coding agents that avlu can start and hook into. Each has one file."""

from collections.abc import Mapping

from sistem_oss.akis.agents.adapters import claude, codex, copilot, gemini
from sistem_oss.akis.agents.adapters.agent import Agent

AGENTS = {agent.name: agent for agent in (claude.AGENT, codex.AGENT, gemini.AGENT, copilot.AGENT)}

#: `kos` sets this variable for its agents, so that the hooks of `kur` leave its lanes to it.
IN_A_LANE = "_AVLU_SERIT"


def sender(event: Mapping[str, object], named: str | None = None) -> Agent:
    """The agent that sent a hook event. One agent may run another's hooks, so the event decides.

    `named` is the hook's own `--ajan`, which counts only where the event leaves it open.
    """
    possible = [agent for agent in AGENTS.values() if event.get("hook_event_name") in agent.events]
    marked = [agent for agent in possible or AGENTS.values() if agent.own_field in event]
    default = AGENTS.get(named or "", claude.AGENT)
    likely = marked or possible or [default]
    return default if default in likely else likely[0]
