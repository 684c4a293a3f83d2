"""`kur`: have each turn of an agent in this repository judged."""

import argparse
import contextlib

from sistem_oss.akis.agents.adapters import AGENTS, hook_command
from sistem_oss.akis.agents.adapters.agent import HOOKS_VERSION, Agent
from sistem_oss.akis.agents.adapters.installation import Installation
from sistem_oss.akis.agents.kos import registry
from sistem_oss.akis.agents.turns import session, turn_verdict
from sistem_oss.akis.commands import parser
from sistem_oss.akis.commands.tools import kanca
from sistem_oss.akis.lane import plan
from sistem_oss.akis.model import durations, option_flags
from sistem_oss.akis.runs.shell import copies
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import relatives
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
    installation = Installation(agent, "kanca", here)
    if not args.kaldir:
        lines = _install(installation, agent, args, here)
    elif installation.remove():
        _forget_turns(here)
        lines = [f"Removed avlu's hooks from {installation.path}."]
    else:
        lines = [f"{installation.path} has no hooks from `kur`, so nothing was changed."]
    print("\n".join(map(printable, lines)))
    return 0


def _forget_turns(here: str) -> None:
    """Unless the hooks of another agent still need them."""
    for agent in AGENTS.values():
        with contextlib.suppress(AvluError):
            if Installation(agent, "kanca", here).commands():
                return
    for root in relatives.checkouts(here):
        session.forget(root)
        copies.forget(root)


def _install(
    installation: Installation, agent: Agent, args: argparse.Namespace, here: str
) -> list[str]:
    seconds = durations.parse(args.sure, "--sure")
    with session.trial(here) as turn:
        terms = plan.completed(turn_verdict.given_plan(args, here), here, turn.base())
    given = [("--surum", HOOKS_VERSION), ("--sure", args.sure), ("--bitti", args.bitti)]
    given += [("--kip", args.kip), *(("--muaf", glob) for glob in args.muaf)]
    flags = [f"{flag}={value}" for flag, value in given if value is not None]
    flags += option_flags.as_flags(option_flags.given(args))
    hooks = agent.turn_hooks(hook_command.line(agent.name, *flags), seconds)
    written, *to_do = installation.install(hooks)
    return [
        written,
        f"Each turn of {agent.title} that changes a file here is now judged with: {terms.done}",
        "Refused work goes back to the agent.",
        *to_do,
        f"To undo this: sistem-kapi kur {agent.name} --kaldir",
    ]
