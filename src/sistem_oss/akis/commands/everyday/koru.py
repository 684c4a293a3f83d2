"""`koru`: keep secrets from an agent's model in this repository."""

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.kos import registry
from sistem_oss.akis.commands import parser
from sistem_oss.akis.guard import installing, self_check
from sistem_oss.ortak.text import printable

_WHAT_IT_DOES = (
    "They mask the secrets of .env and the environment, and refuse to read a secret file."
)


def run(argv: list[str]) -> int:
    options = parser(
        "koru",
        "Install hooks that keep secrets from an agent's model in this repository.\n"
        + _WHAT_IT_DOES,
        "claude",
        takes=0,
    )
    options.add_argument("agent", nargs="?", type=str.lower, choices=list(AGENTS), help="the agent")
    action = options.add_mutually_exclusive_group()
    action.add_argument("--kaldir", action="store_true", help="remove the hooks again")
    action.add_argument(
        "--sina", action="store_true", help="check the installed hooks on made-up secrets"
    )
    args = options.parse_args(argv)
    if args.sina:
        return _check(registry.current_checkout(), args.agent)
    if not args.agent:
        options.error(f"name the agent: {', '.join(AGENTS)}")
    agent, here = AGENTS[args.agent], registry.current_checkout()
    if not args.kaldir:
        lines = installing.install(agent, here)
        lines.insert(1, _WHAT_IT_DOES)
        lines.append(f"To check it on made-up secrets: sistem-kapi koru {agent.name} --sina")
        lines.append(f"To undo this: sistem-kapi koru {agent.name} --kaldir")
    elif installing.remove(agent, here):
        lines = [f"Removed the guard from the settings of {agent.title}."]
    else:
        lines = [f"{agent.title} has no hooks from `koru` here, so nothing was changed."]
    print("\n".join(map(printable, lines)))
    return 0


def _check(checkout: str, agent: str | None) -> int:
    outcomes = list(self_check.outcomes(checkout, agent))
    for name, passed in outcomes:
        print(f"{'ok    ' if passed else 'FAILED'} {name}")
    failed = sum(not passed for _, passed in outcomes)
    print(f"{len(outcomes) - failed} passed, {failed} failed")
    return int(failed > 0)
