"""`kapat`: merge a lane's accepted work, or close the lane."""

import os

from sistem_oss.akis.agents.kos import closing, registry, work
from sistem_oss.akis.commands import parser
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "kapat",
        "Close a lane that `kos` opened. Work that is not merged stays on the branch avlu/NAME.",
        "negatives --birlestir",
        takes=0,
    )
    options.add_argument("name", metavar="NAME", help="the lane's name")
    options.add_argument(
        "--birlestir",
        action="store_true",
        help="first merge the accepted tree, judging it again if the target branch has moved",
    )
    args = options.parse_args(argv)
    checkout = registry.current_checkout()
    slot = registry.slot(checkout, args.name)
    with slot.held():
        if (record := slot.read()) is None:
            names = ", ".join(s.name for s in registry.slots(checkout)) or "none"
            raise AvluError(f"there is no lane {slot.name} here; the open lanes are: {names}")
        if not args.birlestir:
            if os.path.isdir(slot.worktree) and record.tur:
                work.save(slot, record.task)
            kept = closing.close(slot, record)
            tip = branches.tip(slot.root, slot.branch)
            rest = "" if kept else " It held no unmerged work."
            _say(
                [
                    f"Closed {slot.name}."
                    + (f" Its work stays on {slot.branch}." if tip else rest),
                    *kept,
                ]
            )
            return 0
        target = record.hedef or branches.current(checkout)
        if target is None or target == slot.branch:
            raise AvluError("check out the branch that the lane is to be merged into")
        try:
            commit = closing.merge(slot, record, target)
        except closing.NotMerged as refusal:
            _say([*refusal.args, "Nothing was merged."])
            return 1
        print(printable(f"Merged {slot.name} into {target}, which is now at {commit[:12]}."))
        _say(closing.close(slot, record))
    return 0


def _say(lines: list[str]) -> None:
    for line in lines:
        print(printable(line))
