"""The coding agents that avlu can start and hook into. Each has one file."""

from sistem_oss.akis.agents.adapters import claude, codex, gemini

AGENTS = {agent.name: agent for agent in (claude.AGENT, codex.AGENT, gemini.AGENT)}

#: `kos` sets this variable for its agents, so that the hooks of `kur` leave its lanes to it.
IN_A_LANE = "_AVLU_SERIT"
