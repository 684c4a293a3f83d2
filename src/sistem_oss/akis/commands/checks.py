"""Commands that only look: `denetle`, `kapsam-disi`, `ozet` and `muhur`."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.inspection import Inspection
from sistem_oss.akis.job import Job
from sistem_oss.akis.lane import Lane
from sistem_oss.akis.verdict import Verdict, deliver
from sistem_oss.ortak.text import printable


def denetle(argv: list[str]) -> int:
    options = parser(
        "denetle", "Apply the rules. Runs nothing and writes nothing.", "../job ../lane --json"
    )
    options.add_argument("--tam", action="store_true", help="hash every file, also untouched ones")
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)

    def reach() -> Verdict:
        inspection = Inspection(Lane.open(args.job, args.worktree), full=args.tam)
        return Verdict(inspection.violations, inspection.changed)

    return deliver(reach, as_json=args.json)


def kapsam_disi(argv: list[str]) -> int:
    description = "List the changed paths that the writer does not own. Exits 1 if there are any."
    args = parser("kapsam-disi", description, "../job ../lane").parse_args(argv)
    violations = Inspection(Lane.open(args.job, args.worktree), full=False).violations
    paths = [violation.path for violation in violations if violation.rule == "sahiplik"]
    for path in paths:
        print(printable(path))
    return 1 if paths else 0


def ozet(argv: list[str]) -> int:
    description = "Print the tree digest. An edit moves it; a commit or a cache file does not."
    args = parser("ozet", description, "../job ../lane").parse_args(argv)
    print(Inspection(Lane.open(args.job, args.worktree), full=False).digest)
    return 0


def muhur(argv: list[str]) -> int:
    description = (
        "Print a hash of all in the job directory that a verdict depends on, for AKIS_MUHUR."
    )
    args = parser("muhur", description, "../job", takes=1).parse_args(argv)
    job = Job(args.job)
    _ = job.base
    print(job.seal())
    return 0
