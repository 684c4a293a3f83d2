"""Calls the installed hooks as their agents would, in a scratch project with made-up secrets."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping

from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.agents.adapters.agent import Agent
from sistem_oss.akis.guard import installing
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets.secret_shapes import MASK
from sistem_oss.ortak.system import folders, process

_TIMEOUT_SECONDS = 30


def outcomes(checkout: str, only: str | None) -> Iterator[tuple[str, bool]]:
    """The name of each check, and whether it passed."""
    found = {n: hooks for n, hooks in installing.installed(checkout).items() if only in (n, None)}
    if not found:
        raise AvluError(f"the guard is not on here; run sistem-kapi koru {only or 'claude'}")
    for name, hooks in found.items():
        agent = AGENTS[name]
        is_whole = hooks.keys() == set(installing.events(agent))
        yield f"{name}: has every hook", is_whole
        if is_whole:
            with folders.scratch() as folder:
                yield from ((f"{name}: {what}", ok) for what, ok in _checks(agent, hooks, folder))


def _checks(
    agent: Agent, hooks: Mapping[str, list[str]], folder: str
) -> Iterator[tuple[str, bool]]:
    in_file, in_environment = secrets.token_hex(12), secrets.token_hex(12)
    files.write_atomic(os.path.join(folder, ".env"), f"SHOP_PASSWORD={in_file}\n")
    env = {**os.environ, "SHOP_TOKEN": in_environment}

    def ask(name: str, **fields: object) -> tuple[int, str]:
        event = {"hook_event_name": name, "cwd": folder, agent.own_field: "1", **fields}
        stdin = json.dumps(event).encode()
        result = process.run(
            hooks[name], cwd=folder, env=env, stdin=stdin, timeout=_TIMEOUT_SECONDS
        )
        return result.code, (result.stdout + result.stderr).decode(errors="replace")

    def call(tool: str, **given: str) -> tuple[int, str]:
        return ask(agent.events.before_tool, tool_name=tool, tool_input=given)

    def refuses(answer: tuple[int, str], reason: str) -> bool:
        code, said = answer
        return (code == 2 or '"deny"' in said) and reason in said and in_file not in said

    shell = agent.shell_tool
    yield "lets everyday work pass", call(shell, command="grep -rn token .") == (0, "")
    yield "refuses `cat .env`", refuses(call(shell, command="cat .env"), "SHOP_PASSWORD")
    yield "refuses to read .env", refuses(call("Read", file_path=".env"), "SHOP_PASSWORD")
    written = call("Write", file_path=".env", content=f"SHOP_PASSWORD={MASK}\n")
    yield "refuses to write the mask back", refuses(written, MASK)
    for place, value in ((".env", in_file), ("the environment", in_environment)):
        _, said = ask(agent.events.after_tool, tool_name=shell, tool_response=f"saw {value} here")
        yield f"masks a value from {place}", f"saw {MASK} here" in said and value not in said
