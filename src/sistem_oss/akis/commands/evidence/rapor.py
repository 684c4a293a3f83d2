"""`rapor`: check a writer's or a reviewer's report."""

from datetime import UTC, datetime

from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import item_log, report
from sistem_oss.akis.lane.job import ITEM_LOG, Job
from sistem_oss.akis.model.verdict import Verdict, Violation
from sistem_oss.akis.output.deliver import deliver
from sistem_oss.akis.rules import claims
from sistem_oss.ortak import files
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.ortak.text import fold

_ROLES = ("yazici", "reviewer")


def run(argv: list[str]) -> int:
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
    verdict = Verdict([Violation("rapor", args.report, problem) for problem in problems])
    if args.kaydet and not problems:
        outcome = parsed.status if role == "yazici" else parsed.decision
        verdict = verdict.plus(notes=[f"Saved as {_save(job, role, text, outcome)}"])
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
