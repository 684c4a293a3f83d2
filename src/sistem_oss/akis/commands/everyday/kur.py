"""`kur`: have each turn of an agent in this repository judged."""

import argparse
import hashlib
import os

from sistem_oss.akis.agents.adapters import AGENTS, hook_command, settings_file
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.agents.hooks import turn_verdict
from sistem_oss.akis.agents.hooks.turn import Turn
from sistem_oss.akis.agents.kos import registry
from sistem_oss.akis.commands import parser
from sistem_oss.akis.commands.tools import kanca
from sistem_oss.akis.lane import plan
from sistem_oss.akis.lane.state import repository_state
from sistem_oss.akis.model import durations
from sistem_oss.ortak import cli
from sistem_oss.ortak.git import branches, personal_ignores
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "kur",
        "Install hooks that judge each turn of an agent in this repository.\n"
        "The agent may add tests, but not bend old ones, and it is sent back while tests fail.",
        "claude",
        takes=0,
    )
    options.add_argument("agent", type=str.lower, choices=list(AGENTS), help="the agent")
    options.add_argument("--kaldir", action="store_true", help="remove the hooks again")
    kanca.add_turn_flags(options)
    options.add_argument(
        "--sure", default="10m", metavar="TIME", help="give up on a test run after this (10m)"
    )
    args = options.parse_args(argv)
    agent, here = AGENTS[args.agent], registry.current_checkout()
    home = branches.main_checkout(here) if agent.shares_settings else here
    # A bare repository has no checkout of its own.
    home = home if os.path.exists(os.path.join(home, ".git")) else here
    path = os.path.join(home, os.path.normpath(agent.settings))
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    backup = os.path.join(repository_state(here), "ayarlar", name)
    if not args.kaldir:
        lines = _install(agent, args, here, home, path, backup)
    elif settings_file.remove(path, backup):
        personal_ignores.remove(home, agent.settings)
        lines = [f"Removed avlu's hooks from {path}."]
    else:
        lines = [f"{path} has no hooks from `kur`, so nothing was changed."]
    print("\n".join(map(printable, lines)))
    return 0


def _install(
    agent: Agent, args: argparse.Namespace, here: str, home: str, path: str, backup: str
) -> list[str]:
    seconds = durations.parse(args.sure, "--sure")
    # A trial turn, so that what would fail at each prompt fails now.
    base = Turn.trial_base(here)
    terms = plan.completed(turn_verdict.given_plan(args, here), here, base)
    given = [("--sure", args.sure), ("--bitti", args.bitti), ("--kip", args.kip)]
    given += [("--muaf", glob) for glob in args.muaf]
    flags = [f"{flag}={value}" for flag, value in given if value is not None]
    is_new = not os.path.lexists(path)
    hooks = agent.turn_hooks(hook_command.line(agent.name, *flags), seconds)
    settings_file.install(path, hooks, backup)
    lines = [
        f"Wrote avlu's hooks to {path}.",
        f"Each turn of {agent.title} that changes a file here is now judged with: {terms.done}",
    ]
    if is_new:
        personal_ignores.add(home, agent.settings)
    elif not personal_ignores.covers(home, agent.settings):
        lines.append("Do not commit these hooks: they name a path on this machine.")
    if home != here and agent.worktree_marker:
        os.makedirs(os.path.join(here, agent.worktree_marker), exist_ok=True)
    if switch := settings_file.switch_off(path):
        cli.warn(f"warning: `{switch}` in {path} turns all hooks off, these too")
    return [*lines, agent.first_use, f"To undo this: sistem-kapi kur {agent.name} --kaldir"]
