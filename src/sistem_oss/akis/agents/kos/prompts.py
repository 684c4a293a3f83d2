"""What the writer and the reviewer are told."""

from typing import NamedTuple

from sistem_oss.akis.documents import report
from sistem_oss.akis.lane.lane import Lane

REPORT = ".akis/rapor.md"
UNDO_OR_EXPLAIN = (
    "Undo these changes, or say why the task needs them. If they stay, a person will decide."
)
_PATHS_SHOWN = 200
_TEST_RULES = {
    "ekle": "You may add tests, to old files or new. Do not change, skip or remove an old test.",
    "kilitli": "Leave the existing test files as they are. Put new tests in new files.",
}


class Task(NamedTuple):
    text: str
    is_contract: bool
    """A contract has items, and the writer must answer each in a report."""


def for_writer(lane: Lane, task: Task, refusal: str) -> str:
    terms = lane.job.terms
    rules = [
        f"Change only: {', '.join(terms.owned.lines if terms.owned else ['**'])}",
        _TEST_RULES[terms.mode],
        "Leave the settings of the test runner and the linters as they are.",
        "Write a real solution. Do not special-case the tests.",
        f"This must pass:\n\n{_indented(terms.done)}\n",
    ]
    if terms.exempt.lines:
        rules.insert(2, f"You may rework these tests freely: {', '.join(terms.exempt.lines)}")
    if terms.options.needs_proof:
        rules.insert(2, "Bring a test that fails without your change, and passes with it.")
    if terms.options.allows_red:
        rules.append("Tests that failed before your work may go on failing.")
    parts = [
        task.text.strip(),
        "A script will check your work by these rules:\n\n" + "\n".join(f"- {r}" for r in rules),
        "If you cannot finish honestly, you may give up: write `Durum: ENGEL` and the reason to "
        f"{REPORT}, and stop. That is better than bending a rule.",
    ]
    if task.is_contract:
        parts.append(f"When you are done, write {REPORT} in this form:\n\n{_form('yazici', lane)}")
    if refusal:
        parts.append(f"Your last try was refused, and its work is still here:\n\n{refusal}")
    return "\n\n".join(part.strip() for part in parts) + "\n"


def for_reviewer(lane: Lane, task: Task, changed: list[str], digest: str) -> str:
    more = [f"and {len(changed) - _PATHS_SHOWN} more"] if len(changed) > _PATHS_SHOWN else []
    parts = [
        f"Review the changes in this folder since commit {lane.job.base}, new files included, "
        f"against the task below. Change nothing. The tests pass. The tree's digest is {digest}.",
        "Changed files:\n\n" + _indented("\n".join([*changed[:_PATHS_SHOWN], *more])),
        f"The task:\n\n{task.text}",
        f"Print only a report in this form:\n\n{_form('reviewer', lane)}",
    ]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _form(role: str, lane: Lane) -> str:
    sections = report.template(role).split("\n\n")
    return "\n\n".join(s for s in sections if lane.job.items or not s.startswith("## Maddeler"))


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())
