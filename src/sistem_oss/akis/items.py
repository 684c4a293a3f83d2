"""Runs the contract's items, and applies the `madde` rule."""

from sistem_oss.akis.bitti import command_hash
from sistem_oss.akis.contract import Item
from sistem_oss.akis.item_log import Row
from sistem_oss.akis.rules.facts import Violation
from sistem_oss.akis.shell import TIMED_OUT, Shell, exit_code

_OUTPUT_KEPT = 8000


def run(items: list[Item], bash: Shell, digest: str) -> list[Row]:
    rows = []
    for item in items:
        suite = bash.run_suite(item.command)
        code, output = exit_code(suite.result), bash.output(suite.result)
        if suite.unfinished and not code:
            code, output = 1, f"{output}\n[a test run ended before it wrote its report]\n"
        rows.append(
            Row(item.number, command_hash(item.command), digest, code, output[-_OUTPUT_KEPT:])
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
