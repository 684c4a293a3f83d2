"""Puts a set of avlu's hooks where an agent reads them for a checkout, and takes it away."""

import hashlib
import os

from sistem_oss.akis.agents.adapters import settings_file
from sistem_oss.akis.agents.adapters.agent import Agent, Hooks
from sistem_oss.akis.lane.state import repository_state
from sistem_oss.ortak import cli, state_folder
from sistem_oss.ortak.git import branches, personal_ignores


class Installation:
    """`name` is the gate's command that the hooks call, and `checkout` a checkout's top folder."""

    def __init__(self, agent: Agent, name: str, checkout: str) -> None:
        self._agent, self._name, self._checkout = agent, name, checkout
        home = branches.main_checkout(checkout) if agent.shares_settings else checkout
        # A bare repository has no checkout of its own.
        self.home = home if os.path.exists(os.path.join(home, ".git")) else checkout
        self.path = os.path.join(self.home, os.path.normpath(agent.settings))

    def install(self, hooks: Hooks) -> list[str]:
        """Returns the lines for the person: where the hooks are, and what is left to do."""
        agent, path = self._agent, self.path
        is_new = not os.path.lexists(path)
        state_folder.make()
        settings_file.install(path, hooks, self._backup(), self._name)
        lines = [f"Wrote avlu's hooks to {path}."]
        if is_new:
            personal_ignores.add(self.home, agent.settings)
        elif not personal_ignores.covers(self.home, agent.settings):
            lines.append("Do not commit these hooks: they name a path on this machine.")
        if self.home != self._checkout and agent.worktree_marker:
            os.makedirs(os.path.join(self._checkout, agent.worktree_marker), exist_ok=True)
        if switch := settings_file.switch_off(path):
            cli.warn(f"warning: `{switch}` in {path} turns all hooks off, these too")
        if not agent.reads_comments and settings_file.has_comments(path):
            cli.warn(f"warning: {agent.title} reads no hook from {path} while it has comments")
        return [*lines, agent.first_use]

    def remove(self) -> bool:
        """Whether the hooks were there."""
        was_there = settings_file.remove(self.path, self._backup(), self._name)
        # What the user has added to the file was never meant for git either.
        if was_there and not os.path.lexists(self.path):
            personal_ignores.remove(self.home, self._agent.settings)
        return was_there

    def commands(self) -> dict[str, str]:
        """The command that each event calls. Empty if the hooks are not installed."""
        return settings_file.commands(self.path, self._name)

    def _backup(self) -> str:
        name = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        return os.path.join(repository_state(self._checkout), "ayarlar", name)
