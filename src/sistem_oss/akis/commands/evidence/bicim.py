"""`bicim`: print a report template."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import report
from sistem_oss.ortak.text import fold

_ROLES = ("yazici", "reviewer")


def run(argv: list[str]) -> int:
    options = parser(
        "bicim", "Print the report template for an agent's prompt.", "reviewer", takes=0
    )
    options.add_argument("role", nargs="?", default="yazici", type=fold, choices=_ROLES)
    print(report.template(options.parse_args(argv).role), end="")
    return 0
