"""Hands a lane's changes to the rules on added lines: `ezber` and `susturma`."""

from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import BY_SUFFIX
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.rules.shortcuts.findings import findings
from sistem_oss.akis.rules.shortcuts.work import ChangedFile, GivenTests, RedTest, Shortcut, Work
from sistem_oss.ortak.secrets import secret_shapes


def apply(verdict: Verdict, lane: Lane, tree: Inspection) -> None:
    for found in _shortcuts(lane, tree) if tree.changed else ():
        remedy = secret_shapes.mask(found.remedy)
        if found.is_violation:
            verdict.violations.append(Violation(found.rule, found.path, remedy, found.line))
        else:
            verdict.summary.append(f"Note: {found.path}:{found.line}: {remedy}")
            verdict.add_facts("susturmalar", [{"yol": found.path, "satir": found.line}])


def _shortcuts(lane: Lane, tree: Inspection) -> list[Shortcut]:
    job, base, context = lane.job, tree.base, tree.context
    changed = []
    for path in tree.changed:
        change = context.changes[path]
        if path in job.terms.frozen or change.is_approved:
            continue
        new = tree.text_on_disk(path)
        if "\0" not in (new or ""):
            old = base.text(path) if change.existed else None
            changed.append(ChangedFile(path, old, new, context.is_test_code(change)))

    def test_paths() -> list[str]:
        paths = {*base.below(""), *job.frozen}
        return sorted(p for p in paths if p.rpartition(".")[2] in BY_SUFFIX and context.is_test(p))

    def text(path: str) -> str:
        return (tree.text_on_disk(path) or "") if path in job.terms.frozen else base.text(path)

    census, red = lane.census, None
    if census and census.is_complete and census.knows_red:
        tests = (test for test, due in census.tests.items() if due.was_red)
        red = [RedTest(test.file, test.group, test.name) for test in tests]
    measures = "--cov" in context.scripts
    tools = {*context.commands.tools, *(["coverage"] if measures else [])}
    found = findings(Work(changed, GivenTests(test_paths, text, red), tools, base))
    exempt = job.terms.exempt
    return [each for each in found if each.rule == "ezber" or each.path not in exempt]
