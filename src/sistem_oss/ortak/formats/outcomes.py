"""What a test run reported, whichever runner made it."""

from typing import Literal, NamedTuple

from sistem_oss.ortak.files import MB

REPORT_LIMIT = 256 * MB

Outcome = Literal["passed", "failed", "skipped"]
Ending = Literal["finished", "stopped", "cut"]


class Case(NamedTuple):
    group: str
    name: str
    file: str
    outcome: Outcome
    whole_file: bool = False
    """It stands for a file that could not be loaded, or that was skipped as a whole."""
    skipped_by: str = ""
    """The file whose code skipped it, where the runner tells."""
    message: str = ""


class Report(NamedTuple):
    cases: list[Case]
    ending: Ending = "finished"
    """`stopped`: the runner ended before its tests did. `cut`: the file ends half-way."""
