"""`sozlesme-dogrula`: check a contract."""

from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import contract
from sistem_oss.akis.documents.outline import LIMIT
from sistem_oss.akis.lane.job import CONTRACT
from sistem_oss.ortak import files
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "sozlesme-dogrula", "Check a contract. Exits 1 if it is unusable.", CONTRACT, takes=0
    )
    options.add_argument("contract", metavar="<sozlesme.md>")
    path = options.parse_args(argv).contract
    parsed = contract.parse(files.read_text(path, LIMIT), as_bash=True)
    lines = [f"{path}:{line}: {problem}" for line, problem in parsed.problems]
    if not parsed.items:
        lines.append(f"{path}: {contract.NO_ITEMS}")
    block = "no" if parsed.done is None else "a"
    for line in lines or [f"temiz: {len(parsed.items)} item(s), and {block} `bitti` block"]:
        print(printable(line))
    return 1 if lines else 0
