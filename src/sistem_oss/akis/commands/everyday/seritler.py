"""`seritler`: list the lanes that `kos` opened in this repository."""

import os

from sistem_oss.akis.agents.kos import registry
from sistem_oss.akis.commands import parser
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import listed, printable

_COLUMNS = {
    "ad": "name",
    "durum": "state",
    "karar": "karar",
    "tur": "tries",
    "gorev": "task",
    "wt": "worktree",
}
_TASK_WIDTH = 40


def run(argv: list[str]) -> int:
    options = parser("seritler", "List the lanes that `kos` opened here.", "--json", takes=0)
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)
    lanes = []
    checkout = registry.current_checkout()
    for slot in registry.slots(checkout):
        try:
            if record := slot.read():
                lanes.append(slot.describe(record._replace(durum=slot.state(record))))
        except AvluError as error:
            cli.warn(f"warning: {error}")
    if args.json:
        cli.print_json({"surum": 1, "seritler": lanes})
    elif not lanes:
        print("No lanes. Start one: sistem-kapi kos NAME --gorev TEXT --ajan claude")
    else:
        short = [{**lane, "gorev": " ".join(lane["gorev"].split())[:_TASK_WIDTH]} for lane in lanes]
        rows = [
            [printable(str("-" if row[key] is None else row[key])) for key in _COLUMNS]
            for row in (_COLUMNS, *short)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    kept = registry.slot(checkout, "any").kept
    if os.path.isdir(kept) and (closed := sorted(os.listdir(kept))):
        cli.warn(f"Files of closed lanes ({listed(closed)}) lie in {kept} until you delete them.")
    return 0
