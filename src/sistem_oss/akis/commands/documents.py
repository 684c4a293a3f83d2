"""Commands about contracts and reports: `rapor`, `bicim`, `sozlesme-dogrula` and `madde-cmd`."""

import os
from datetime import UTC, datetime

from sistem_oss.akis import contract, item_log, report
from sistem_oss.akis.commands import parser
from sistem_oss.akis.job import CONTRACT, ITEM_LOG, Job
from sistem_oss.akis.outline import LIMIT
from sistem_oss.akis.rules import claims
from sistem_oss.akis.rules.facts import Violation
from sistem_oss.akis.verdict import Verdict, deliver
from sistem_oss.ortak import files, secret_shapes
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold, printable

_ROLES = ("yazici", "reviewer")


def rapor(argv: list[str]) -> int:
    options = parser(
        "rapor",
        "Check a report against the contract and the evidence. An honest KISMI or RET is valid.",
        "../job ../lane/.akis/rapor.md 1 - yazici --kaydet",
        takes=1,
    )
    options.add_argument("report", metavar="<rapor.md>")
    options.add_argument("valid", choices=("0", "1"), help="1 if the done evidence is valid")
    options.add_argument(
        "log", nargs="?", default="-", metavar="madde.log|-", help="default: <is>/madde.log"
    )
    options.add_argument("role", nargs="?", type=fold, choices=_ROLES, help="default: yazici")
    options.add_argument(
        "--kaydet", action="store_true", help="keep a valid report in <is>, and log it"
    )
    args = options.parse_intermixed_args(argv)
    if args.role is None and fold(args.log) in _ROLES:
        args.log, args.role = "-", fold(args.log)
    role = args.role or "yazici"
    job = Job.open(args.job)
    items = job.required_items() if job.done is None else job.items
    log = job.path(ITEM_LOG) if args.log == "-" else args.log
    rows = item_log.read(log) if args.log != "-" or job.has(ITEM_LOG) else []
    text = report.read_text(args.report)
    parsed = report.parse(text)
    numbers = [item.number for item in items]
    problems = claims.problems(
        parsed, role, numbers, item_log.green(items, rows), args.valid == "1"
    )
    verdict = Verdict(Violation("rapor", args.report, problem) for problem in problems)
    if args.kaydet and not problems:
        outcome = parsed.status if role == "yazici" else parsed.decision
        verdict.notes.append(f"Saved as {_save(job, role, text, outcome)}")
    return deliver(lambda: verdict)


def _save(job: Job, role: str, text: str, outcome: str | None) -> str:
    with job.locked():
        number = 1
        while job.has(name := f"rapor-{role}-{number}.md"):
            number += 1
        files.write_atomic(job.path(name), secret_shapes.mask(text))
        now = datetime.now(UTC).isoformat(timespec="seconds")
        row = {"surum": 1, "zaman": now, "rol": role, "sonuc": outcome, "dosya": name}
        files.append_json_line(job.path("rapor.log"), row)
    return job.path(name)


def bicim(argv: list[str]) -> int:
    options = parser(
        "bicim", "Print the report template for an agent's prompt.", "reviewer", takes=0
    )
    options.add_argument("role", nargs="?", default="yazici", type=fold, choices=_ROLES)
    print(report.template(options.parse_args(argv).role), end="")
    return 0


def sozlesme_dogrula(argv: list[str]) -> int:
    options = parser(
        "sozlesme-dogrula", "Check a contract. Exits 1 if it is unusable.", CONTRACT, takes=0
    )
    options.add_argument("contract", metavar="<sozlesme.md>")
    path = options.parse_args(argv).contract
    parsed = contract.parse(files.read_text(path, LIMIT))
    lines = [f"{path}:{line}: {problem}" for line, problem in parsed.problems]
    if not parsed.items:
        lines.append(f"{path}: {contract.NO_ITEMS}")
    block = "no" if parsed.done is None else "a"
    for line in lines or [f"temiz: {len(parsed.items)} item(s), and {block} `bitti` block"]:
        print(printable(line))
    return 1 if lines else 0


def madde_cmd(argv: list[str]) -> int:
    options = parser("madde-cmd", "Print one item's command.", "../job 2", takes=1)
    options.add_argument("number", metavar="<n>", type=int)
    args = options.parse_args(argv)
    commands = {item.number: item.command for item in Job.open(args.job).required_items()}
    if args.number not in commands:
        known = ", ".join(map(str, commands))
        raise AvluError(
            f"{os.path.join(args.job, CONTRACT)} has no item {args.number}; it has {known}"
        )
    print(commands[args.number])
    return 0
