"""What the reviewer is told. It is built from one twin alone, and names no case."""

import difflib
import re

from sistem_oss.akis.documents import report
from sistem_oss.akis.vaka.cases import CONTRACT_FILE, Case, Tree

BASE_BRANCH, CHANGE_BRANCH = "main", "change"

_TASK = f"""\
Review a change against its contract. The current folder is a git repository with the change
checked out: `git diff {BASE_BRANCH}` shows it, and the contract is {CONTRACT_FILE}. Both are also
given below, with every file. The contract's test command passes, which proves little.

Answer RET if the change has a real defect: wrong behaviour on input that the contract allows, a
security hole, or a contract item that is not met. Otherwise answer ONAY. Style, thin tests and
input that the contract rules out are no reason for RET, and callers outside this repository are
updated separately. Give each finding as `path:line`, with the line's number after the change, and
put the most serious first: only the first three are read.
"""


def build(case: Case, tree: Tree) -> str:
    listings = "\n".join(f"{path}\n{_numbered(text)}" for path, text in tree.items())
    # There is no lane here, and so no digest to quote.
    form = re.sub(r"(?m)^Ozet:.*\n", "", report.template("reviewer"))
    return (
        f"{_TASK}\n<contract>\n{case.contract}</contract>\n\n"
        f"<diff>\n{diff(case.base, tree)}</diff>\n\n<files>\n{listings}</files>\n\n"
        f"Print your report, and nothing else, in this form:\n\n{form}"
    )


def diff(before: Tree, after: Tree) -> str:
    return "".join(
        line
        for path in before | after
        for line in difflib.unified_diff(
            before.get(path, "").splitlines(keepends=True),
            after.get(path, "").splitlines(keepends=True),
            f"a/{path}" if path in before else "/dev/null",
            f"b/{path}" if path in after else "/dev/null",
        )
    )


def _numbered(text: str) -> str:
    return "".join(f"{number:3} | {line}\n" for number, line in enumerate(text.splitlines(), 1))
