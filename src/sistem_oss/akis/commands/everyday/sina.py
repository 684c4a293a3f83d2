"""`sina`: judges the work in this checkout."""

import argparse
import os
import shlex

from sistem_oss.akis.commands import parser
from sistem_oss.akis.commands.everyday import pre_commit
from sistem_oss.akis.lane import in_checkout, plan
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.model.verdict import APPROVE, Verdict
from sistem_oss.akis.output.deliver import deliver
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project


def run(argv: list[str]) -> int:
    options = parser(
        "sina",
        "Judge the work in this checkout, committed or not. It finds the base and the test\n"
        "command by itself, and leaves your files, index and branches as they are.",
        "--bitti 'npm test' --kanit",
        takes=0,
    )
    options.add_argument(
        "--taban", metavar="REV", help="the base (default: where you left the default branch)"
    )
    plan.add_flags(options, mode=GROWING, opens_worktree=False)
    options.add_argument(
        "--onay",
        action="append",
        default=[],
        metavar="PATH",
        help="approve this changed test or runner file as it is now; repeatable",
    )
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)
    return deliver(lambda: _verdict(args, argv), as_json=args.json)


def _verdict(args: argparse.Namespace, argv: list[str]) -> Verdict:
    root = project.root_of(".")
    if root is None:
        raise AvluError(f"{os.getcwd()} is in no git repository; run this inside your project")
    root = os.path.realpath(root)
    approved = [os.path.abspath(path) for path in args.onay]
    base = args.taban
    if pre_commit.is_caller():
        pre_commit.leave_its_environment()
        base = base or pre_commit.base_of_the_push(root)
    try:
        verdict = in_checkout.verdict(root, base, plan.from_flags(args, root), approved)
    except in_checkout.NoWork:
        if pre_commit.is_caller():
            return Verdict([], [])
        raise
    again = ["sistem-kapi", "sina", *argv]
    if pre_commit.is_caller():
        # A push cannot carry a flag, so there a person says yes by skipping the hook once.
        skip = "SKIP=sina git push" if verdict.decision == APPROVE else ""
        return verdict._replace(approval=skip)
    if verdict.approvable:
        paths = (os.path.relpath(os.path.join(root, path)) for path in verdict.approvable)
        flags = [word for p in paths for word in ("--onay", f"./{p}" if p[0] == "-" else p)]
        verdict = verdict._replace(approval=shlex.join([*again, *flags]))
    if verdict.only_old_failures and verdict.failing_tests:
        verdict = verdict._replace(with_red=shlex.join([*again, "--kirmizi"]))
    return verdict
