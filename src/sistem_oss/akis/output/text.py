"""A verdict in words, grouped by what to do: fix, approve, look."""

import itertools
import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.model.verdict import APPROVE, FIX, Notice, Verdict, Violation
from sistem_oss.akis.rules.table import RULES
from sistem_oss.ortak.text import listed, printable

_VIOLATIONS_SHOWN = 50
_NOTICES_SHOWN = 15
_OUTPUT_LINES_SHOWN = 25
_WIDEST_OUTPUT = 300
_WIDEST_DETAIL = 180
_WIDEST_NAMES = 80
_CENSUS = " These old tests must pass; one with parameters counts once."
_ANSWERS = {
    APPROVE: ". onay: the tests pass, and a person must decide.",
    FIX: ". duzelt: the writer must fix this.",
}


def for_person(verdict: Verdict, *, every_finding: bool = False) -> list[str]:
    """All but the last line, which `last_line` gives."""
    # What `--siki` refuses is among the violations already.
    is_strict = any(violation.rule == "siki" for violation in verdict.violations)
    others = [n for n in verdict.notices if not (is_strict and RULES[n.kind].answer == "strict")]
    notices = notice_lines(others, None if every_finding else _NOTICES_SHOWN)
    parts = (
        list(_summary(verdict)),
        *_violation_groups(verdict, None if every_finding else _VIOLATIONS_SHOWN),
        [_heading("To look at", [n.kind for n in others]), *notices] if notices else [],
        [*_outputs(verdict), *verdict.notes, *_next_steps(verdict)],
    )
    lines = [line for part in parts if part for line in ("", *part)][1:]
    has_findings = verdict.violations or verdict.notices
    return [printable(line) for line in lines if line or has_findings]


def for_writer(verdict: Verdict) -> list[str]:
    """What is wrong, and how to undo or mend it. It never says how to approve."""
    shown = verdict.worst_first[:_VIOLATIONS_SHOWN]
    lines = [line for violation in shown for line in _violation_lines(violation, advises=True)]
    lines += [
        *_more(len(verdict.violations), _VIOLATIONS_SHOWN),
        *_outputs(verdict),
        *verdict.notes,
    ]
    return [printable(line) for line in lines]


def last_line(verdict: Verdict) -> str:
    """What follows the outcome."""
    counts = [f"{len(verdict.violations) or 'no'} violation(s)"]
    if verdict.changed is not None:
        counts.append(f"{len(verdict.changed)} changed path(s)")
    if verdict.notices:
        counts.append(f"{len(verdict.notices)} place(s) to look at (dikkat)")
    answer = _ANSWERS.get(verdict.decision, "") if verdict.digest else ""
    return ", ".join(counts) + answer


def notice_lines(notices: Sequence[Notice], most: int | None = _NOTICES_SHOWN) -> list[str]:
    lines = []
    for notice in notices[:most]:
        last = f"-{notice.last_line}" if notice.last_line > notice.line else ""
        lines += [f"[{notice.kind}] {_place(notice.path, notice.line, last)}{notice.text}"]
        lines += _old_and_new(notice.old, notice.new)
    return [printable(line) for line in lines + _more(len(notices), most)]


def _summary(verdict: Verdict) -> Iterator[str]:
    if verdict.base and verdict.done:
        yield f"Base: {verdict.base.value[:12]} ({verdict.base.reason})."
        yield f"Tests: {verdict.done.value} (from {verdict.done.reason})."
    if verdict.census:
        is_explained = verdict.base and verdict.census.tests
        yield verdict.census.note + (_CENSUS if is_explained else "")
    for run in verdict.runs:
        yield f"{run.title}: {run.counts}."
    for title, names in (("Red to green", verdict.now_green), ("New", verdict.new_tests)):
        if names:
            yield f"{title} ({len(names)}): {listed(names, most=_fitting(names))}"
    if verdict.coverage and verdict.coverage.changed:
        yield f"The tests ran {verdict.coverage.ran} of {verdict.coverage.changed} changed line(s)."
    if verdict.coverage_note:
        yield verdict.coverage_note
    if mutation := verdict.mutation:
        untried = f"; {mutation.untried} more were not tried" if mutation.untried else ""
        yield f"The tests noticed {mutation.noticed} of {mutation.tried} mutant(s){untried}."
    for each in verdict.suppressions:
        yield f"Note: {each.path}:{each.line}: {each.text}"
    if verdict.uncommitted:
        yield (
            f"HEAD lacks {len(verdict.uncommitted)} judged change(s); "
            f"commit them before you merge: {listed(verdict.uncommitted)}"
        )


def _violation_groups(verdict: Verdict, most: int | None) -> Iterator[list[str]]:
    ordered = verdict.worst_first
    for is_approvable in (False, True):
        group = [v for v in ordered[:most] if v.approvable == is_approvable]
        title = "To undo, or for a person to approve" if is_approvable else "To fix"
        # A person who is asked to approve does not need the steps to undo each file.
        advises = not (is_approvable and verdict.approval)
        lines = [line for each in group for line in _violation_lines(each, advises)]
        if lines:
            yield [_heading(title, [violation.rule for violation in group]), *lines]
    if more := _more(len(ordered), most):
        yield more


def _violation_lines(violation: Violation, advises: bool) -> Iterator[str]:
    yield f"[{violation.rule}] {_place(violation.path, violation.line)}{violation.problem}"
    yield from _old_and_new(violation.old, violation.new)
    yield from (f"    {_cut(line)}" for line in violation.details)
    if violation.advice and advises:
        yield f"    {violation.advice}"


def _cut(line: str) -> str:
    """The JSON form has it whole."""
    return line if len(line) <= _WIDEST_DETAIL else line[:_WIDEST_DETAIL] + "..."


def _fitting(names: Sequence[str]) -> int:
    widths = itertools.accumulate(len(name) + 2 for name in names[:5])
    return max(1, sum(width <= _WIDEST_NAMES for width in widths))


def _heading(title: str, rules: list[str]) -> str:
    meanings = "; ".join(f"{name} = {RULES[name].meaning}" for name in dict.fromkeys(rules))
    return f"{title} ({meanings}):"


def _place(path: str, line: int, last: str = "") -> str:
    return f"{path}{f':{line}{last}' if line else ''}: " if path else ""


def _old_and_new(old: str, new: str) -> list[str]:
    return [f"    {sign} {text}" for sign, text in (("-", old), ("+", new)) if text]


def _more(count: int, most: int | None) -> list[str]:
    is_cut = most is not None and count > most
    return [f"... and {count - (most or 0)} more; --json lists them all."] if is_cut else []


def _outputs(verdict: Verdict) -> Iterator[str]:
    """The end of what a command printed, where no failing test tells the cause."""
    for run in verdict.runs:
        if run.is_at_fault and not run.names_failures:
            where = "With the base's tests, the" if run.name == "eski" else "The"
            yield from _tail(f"{where} done command printed", run.output)
    if not any(run.is_at_fault and run.name == "bitti" for run in verdict.runs):
        for item in verdict.items or ():
            yield from _tail(f"Item {item.number} printed", item.output) if item.exit_code else ()


def _tail(title: str, output: str) -> list[str]:
    plain = re.sub(r"\x1b\[[\d;]*m", "", output).replace("\u2009", " ")
    lines = plain.rstrip().split("\n")[-_OUTPUT_LINES_SHOWN:]
    shown = [f"  | {line.expandtabs()[:_WIDEST_OUTPUT]}" for line in lines]
    return [f"{title}:", *shown] if any(lines) else []


def _next_steps(verdict: Verdict) -> Iterator[str]:
    if verdict.only_old_failures:
        yield "What fails here fails on the base too."
    if verdict.with_red:
        yield f"If that is not the task, let it go on failing: {verdict.with_red}"
    if verdict.approval:
        first = "If" if verdict.decision == APPROVE else "Once the rest is fixed, and if"
        yield f"{first} these changes are right, approve them: {verdict.approval}"
