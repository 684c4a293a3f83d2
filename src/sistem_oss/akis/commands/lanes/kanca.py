"""`kanca`: answer an agent's hook event on stdin."""

import sys

from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import durations
from sistem_oss.akis.hook import event, writes
from sistem_oss.akis.lane.lane import Lane

_BLOCK = 2


_REASON_LIMIT = 9000


def run(argv: list[str]) -> int:
    options = parser(
        "kanca",
        "Answer one hook event of Claude Code, Codex or Gemini CLI, read from stdin.\n"
        "Blocks with exit 2 and a reason on stderr; otherwise prints nothing.",
        "/jobs/42 /lanes/42 --sure 5m",
    )
    options.add_argument(
        "--sure", default="50s", metavar="TIME", help="give up on the done command after this (50s)"
    )
    args = options.parse_args(argv)
    seconds = durations.parse(args.sure, "--sure")
    happening = event.parse(sys.stdin.buffer.read(event.LIMIT + 1))
    lane = Lane.open(args.job, args.worktree)
    if happening.stops:
        from sistem_oss.akis.hook import stop

        verdict = stop.verdict(lane, seconds, stopped_before=happening.stopped_before)
    elif violations := writes.violations(lane, happening.writes):
        from sistem_oss.akis.lane.verdict import Verdict

        verdict = Verdict(violations)
    else:
        return 0
    if not verdict.violations:
        return 0
    print("\n".join(verdict.lines())[:_REASON_LIMIT], file=sys.stderr)
    return _BLOCK
