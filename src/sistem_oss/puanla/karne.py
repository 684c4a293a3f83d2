"""`sistem-karne`: a report card for each note, as JSON and as a Markdown table."""

import argparse
import os
import sys
from collections import Counter
from datetime import date
from typing import Any

from sistem_oss.kasa import contents, receipts
from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli, files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import garbage
from sistem_oss.ortak.text import printable
from sistem_oss.puanla import backlinks, gecerlilik
from sistem_oss.puanla.grading import card, findings, grade, signals
from sistem_oss.puanla.results import metrics, result_file

VERSION = 1
_TASKS = "tasks/"


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-karne", _command, argv)


@garbage.not_collected()
def _command(argv: list[str]) -> int:
    parser = cli.Parser(
        prog="sistem-karne",
        description="Grade each note, and find broken links, orphans, copies and lost notes.",
        example="sistem-karne --vault notes\n"
        "sistem-karne --vault notes --puan-sonucu sonuclar/2026-11-07-0930.json",
    )
    vaults.add_arguments(parser)
    add = parser.add_argument
    add("--cikti", metavar="DIR", help="where the report goes (default: a folder in the vault)")
    add("--puan-sonucu", metavar="FILE", help="a result of sistem-puanla, for findability")
    add("--bugun", type=_day, default=date.today(), metavar="YYYY-MM-DD", help="default: today")
    add("--json", action="store_true", help="print the karne as JSON")
    args = parser.parse_args(argv)

    vault = vaults.from_arguments(args)
    result = result_file.read(args.puan_sonucu) if args.puan_sonucu else None
    karne = _karne(vault, result, args.bugun, with_tasks=bool(args.klasor))
    folder = args.cikti or os.path.join(vault.root, vault.listing().layout.reports_folder)
    try:
        results_folder.make(folder)
    except OSError as error:
        raise AvluError(f"{cli.describe(error)}; name another folder with --cikti") from None
    stem = os.path.join(folder, f"karne-{args.bugun}")
    files.write_json(f"{stem}.json", karne)
    files.write_atomic(f"{stem}.md", "\n".join(card.markdown(karne)) + "\n")
    if args.json:
        cli.print_json(karne)
    else:
        print("\n".join(map(printable, [*card.summary(karne), f"Saved {stem}.md and .json"])))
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
    cited, unread = receipts.load(vault)
    for line in found.problems + unread:
        cli.warn(line)
    # Tasks link to notes, but are not knowledge to be verified and kept fresh.
    graded = [n for n in found.chosen.values() if with_tasks or not n.path.startswith(_TASKS)]
    if not graded:
        raise AvluError(f"{vault.root} has no notes to grade; check --vault and --klasor")
    cycles = gecerlilik.supersession_cycles(found)
    in_a_cycle = {path for cycle in cycles for path in cycle}
    linked = backlinks.collect(found)
    has_fields = any(r.refs for r in cited) or any(note.facts("dogrulama") for note in graded)
    to_mend = findings.collect(vault, found, graded, linked)
    steps: dict[str, str] = {}
    for kind, of_kind in to_mend.items():
        for finding in of_kind:
            steps.setdefault(finding["yol"], findings.advice(kind, finding))
    measured = signals.collect(vault, found, graded, linked, cited, in_a_cycle, result, today)
    rows = [grade.grade(one, None if has_fields else steps.get(one.path, "")) for one in measured]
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
        "beyin_alanlari": has_fields,
        "bulgular": to_mend,
        "notlar": rows,
    }


if __name__ == "__main__":
    sys.exit(main())
