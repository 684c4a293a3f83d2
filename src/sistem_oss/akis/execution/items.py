"""Runs the contract's items, and applies the `madde` rule."""

from sistem_oss.akis.bitti import command_hash
from sistem_oss.akis.census import checking
from sistem_oss.akis.census.roll import Census, Due
from sistem_oss.akis.documents.contract import Item
from sistem_oss.akis.execution.item_log import Row
from sistem_oss.akis.execution.shell import TIMED_OUT, Shell, exit_code
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.rules.facts import Violation

_OUTPUT_KEPT = 8000


def run(lane: Lane, bash: Shell, tree: Inspection) -> list[Row]:
    census = lane.census
    # An item runs only some of the tests, so it owes none; it may skip what the base skipped.
    skips = census and Census({t: Due(0, due.skips) for t, due in census.tests.items()}, [], [])
    rows = []
    for item in lane.job.items:
        suite = bash.run(item.command)
        code, output = exit_code(suite.result), bash.output(suite.result)
        if not code and (
            fault := checking.fault(suite, lane, tree, skips if suite.reports else None)
        ):
            code, output = 1, f"{output}\n[{fault}]\n"
        rows.append(
            Row(item.number, command_hash(item.command), tree.digest, code, output[-_OUTPUT_KEPT:])
        )
    return rows


def violations(items: list[Item], rows: list[Row]) -> list[Violation]:
    found = []
    for item, row in zip(items, rows, strict=True):
        if row.exit_code:
            how = "ran out of time" if row.exit_code == TIMED_OUT else f"exited {row.exit_code}"
            remedy = f"Fix the code until this passes: {item.command}"
            found.append(
                Violation("madde", "", f"Item {item.number} ({item.text}) {how}. {remedy}")
            )
    return found
