"""The client of a vault's own search script, `beyin.py`."""

from __future__ import annotations

import json
import os
import sys

from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TIMEOUT_SECONDS = 120
_SYNC_TIMEOUT_SECONDS = 900
_OUTPUT_LIMIT = 64 * files.MB
# beyin drops records once their text passes the budget, whatever the limit says.
_BUDGET_CHARS = 2_000_000
_LONGEST_ARGUMENT = 2000


class Context:
    def __init__(self, reply: dict[str, Any]) -> None:
        self.reply = reply
        self.sources = sources(reply, "beyin.py")
        """Best first, as beyin spells them. They may be dead or private notes."""
        stale = reply.get("stale_count")
        self.stale = stale if isinstance(stale, int) else 0
        """How many notes beyin left out because they changed after its last sync."""


def script(vault: Vault) -> str | None:
    path = os.path.join(vault.root, "beyin.py")
    return path if os.path.isfile(path) else None


def sync(vault: Vault) -> None:
    _call(vault, ["sync"], None, _SYNC_TIMEOUT_SECONDS)


def context(
    vault: Vault, query: str, project: str | None, limit: int, *, jev: bool = False
) -> Context:
    """Ask without syncing, unless `jev`, which beyin refuses with `--no-sync`.

    Raises `AvluError` for a failure, a timeout or a reply of another shape.
    """
    if jev and not project:
        raise AvluError("beyin.py --jev needs a project; give the question a proje")
    if jev and secret_shapes.contains(query):
        raise AvluError("the query holds what looks like a secret, so it is not sent")
    typed = query + (project or "")
    is_plain = typed.isprintable() and len(typed) <= _LONGEST_ARGUMENT
    if is_plain and "-" not in (query[:1], (project or "")[:1]):
        arguments = [query, "--limit", str(limit), "--budget-chars", str(_BUDGET_CHARS)]
        arguments += ["--project", project] if project else []
        stdin = None
    else:
        arguments = ["--file", "-"]
        request = {"query": query, "limit": limit, "budget_chars": _BUDGET_CHARS}
        stdin = json.dumps(request | ({"project": project} if project else {})).encode()
    flag = "--jev" if jev else "--no-sync"
    return Context(_call(vault, ["context", *arguments, flag], stdin, TIMEOUT_SECONDS))


def sources(reply: object, program: str) -> list[str]:
    """The paths in `{"records": [{"source": ...}]}`, in order and once each."""
    records = reply.get("records") if isinstance(reply, dict) else None
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and isinstance(record.get("source"), str) for record in records
    ):
        raise AvluError(f"{program} printed no list of records with a source each")
    return list(dict.fromkeys(record["source"] for record in records))


def _call(
    vault: Vault, arguments: list[str], stdin: bytes | None, timeout: float
) -> dict[str, Any]:
    from sistem_oss.ortak.system import process

    path = script(vault)
    if not path:
        raise AvluError(f"{vault.root} has no beyin.py")
    result = process.run(
        [sys.executable, path, *arguments, "--json"],
        cwd=vault.root,
        env={**os.environ, "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8"},
        stdin=stdin,
        timeout=timeout,
        limit=_OUTPUT_LIMIT,
    )
    name = f"beyin.py {arguments[0]}"
    if result.timed_out:
        raise AvluError(f"{name} did not answer in {timeout:g} seconds")
    if not result.ok:
        cause = _json_object(result.stderr).get("message") or result.complaint()
        raise AvluError(f"{name} exited {result.code}: {secret_shapes.mask(str(cause))[:300]}")
    if not (reply := _json_object(result.stdout)) and arguments[0] != "sync":
        raise AvluError(f"{name} did not print a JSON object")
    return reply


def _json_object(output: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}
