"""`sistem-karne`: a report card for each note, as JSON and as a Markdown table."""

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

from sistem_oss.kasa import contents
from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli, files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.text import printable
from sistem_oss.puanla import gecerlilik
from sistem_oss.puanla.grading import grade, signals
from sistem_oss.puanla.results import metrics, result_file

VERSION = 1
_TASKS = "tasks/"
_SHOWN_NOTES = 10
_UNMEASURED = "ölçüm yok"
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$!%=]")


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-karne", _command, argv)


@garbage.not_collected()
def _command(argv: list[str]) -> int:
    parser = cli.Parser(
        prog="sistem-karne",
        description="Grade each note by verification, use, links, freshness and findability.",
        example="sistem-karne --vault notes --puan-sonucu sonuclar/2026-11-07-0930.json",
    )
    vaults.add_arguments(parser)
    add = parser.add_argument
    add("--cikti", metavar="DIR", help="default: <vault>/araclar/beyin-puan/sonuclar")
    add("--puan-sonucu", metavar="FILE", help="a result of sistem-puanla, for findability")
    add("--bugun", type=_day, default=date.today(), metavar="YYYY-MM-DD", help="default: today")
    add("--json", action="store_true", help="print the karne as JSON")
    args = parser.parse_args(argv)

    vault = vaults.from_arguments(args)
    result = result_file.read(args.puan_sonucu) if args.puan_sonucu else None
    karne = _karne(vault, result, args.bugun, with_tasks=bool(args.klasor))
    folder = args.cikti or result_file.default_folder(vault.root)
    results_folder.make(folder)
    stem = os.path.join(folder, f"karne-{args.bugun}")
    files.write_json(f"{stem}.json", karne)
    files.write_atomic(f"{stem}.md", "\n".join(_markdown(karne)) + "\n")
    if args.json:
        cli.print_json(karne)
    else:
        print("\n".join(map(printable, [*_overview(karne), "", f"Saved {stem}.md and .json"])))
    return 0


def _day(value: str) -> date:
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a date such as 2026-11-07") from None


def _karne(
    vault: vaults.Vault, result: result_file.Result | None, today: date, *, with_tasks: bool
) -> dict[str, Any]:
    found = contents.load(vault)
    for line in found.problems:
        cli.warn(line)
    # Tasks link to notes, but are not knowledge to be verified and kept fresh.
    with_tasks = with_tasks or _TASKS not in vault.folders()
    graded = [n for n in found.chosen.values() if with_tasks or not n.path.startswith(_TASKS)]
    if not graded:
        raise AvluError(f"{vault.root} has no notes to grade; check --vault and --klasor")
    cycles = gecerlilik.supersession_cycles(found)
    in_a_cycle = {path for cycle in cycles for path in cycle}
    rows = list(map(grade.grade, signals.collect(vault, found, graded, in_a_cycle, result, today)))
    rows.sort(key=lambda row: (row["puan"], row["yol"]))
    return {
        "surum": VERSION,
        "tarih": today.isoformat(),
        "agirliklar": grade.WEIGHTS,
        "ozet": {
            "n": len(rows),
            "ortalama": round(metrics.mean([row["puan"] for row in rows]), 1),
            "isaretler": dict(Counter(flag for row in rows for flag in row["isaretler"])),
        },
        "gecerlilik": {
            "donguler": cycles,
            "suresi_gecmis": [r["yol"] for r in rows if gecerlilik.EXPIRED in r["isaretler"]],
        },
        "notlar": rows,
    }


def _headline(karne: dict[str, Any]) -> str:
    summary = karne["ozet"]
    flagged = "".join(f", {n} {flag}" for flag, n in summary["isaretler"].items())
    return f"{summary['n']} note(s), mean {summary['ortalama']:g}/100{flagged}"


def _overview(karne: dict[str, Any]) -> Iterator[str]:
    yield _headline(karne)
    if all(row["parcalar"]["bulunabilirlik"] is None for row in karne["notlar"]):
        yield f"bulunabilirlik: {_UNMEASURED}; pass --puan-sonucu with a result for this vault"
    for cycle in karne["gecerlilik"]["donguler"]:
        yield f"supersedes cycle: {', '.join(cycle)}"
    for path in karne["gecerlilik"]["suresi_gecmis"]:
        yield f"valid_to has passed: {path}"
    current = [r for r in karne["notlar"] if {*r["isaretler"]}.isdisjoint(grade.RETIRED_FLAGS)]
    if current:
        yield from ("", "Lowest, of the notes that are not retired:")
    for row in current[:_SHOWN_NOTES]:
        yield f"{row['puan']:6.1f}  {row['yol']}: {row['sonraki_adim']}"


def _markdown(karne: dict[str, Any]) -> Iterator[str]:
    # It names private notes and may lie inside the vault, so it is never indexed or sent.
    yield from ("---", "generated: true", "visibility: private", "---", "")
    yield from (f"# Karne {karne['tarih']}", "", _headline(karne), "")
    weighted = " | ".join(f"{name} /{weight}" for name, weight in grade.WEIGHTS.items())
    yield f"| Note | puan | {weighted} | Flags | Next step |"
    yield f"|---|{'---:|' * (len(grade.WEIGHTS) + 1)}---|---|"
    for row in karne["notlar"]:
        path = _MARKUP.sub(r"\\\g<0>", printable(row["yol"]))
        parts = (_UNMEASURED if part is None else f"{part:g}" for part in row["parcalar"].values())
        cells = [path, f"{row['puan']:g}", *parts, ", ".join(row["isaretler"]), row["sonraki_adim"]]
        yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    sys.exit(main())
