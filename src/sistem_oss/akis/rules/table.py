"""Every rule, and every kind of notice. A new one is a function and a row here."""

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.verdict import Notice, Violation

if TYPE_CHECKING:
    from sistem_oss.akis.census.model import Census
    from sistem_oss.akis.changes.changes import Changes

#: What a check is given, and so when it can run:
#: - write: a `RuleContext`. A hook applies these before a file is written.
#: - tree: the `Changes` of a scan.
#: - text: those, and the census. Only a whole verdict applies these.
#: - run: a test run. `check.py` calls these in their turn.
Stage = Literal["write", "tree", "text", "run"]
#: Who answers a finding: the writer, a person who approves it, or a reviewer who looks at it.
#: `--siki` turns those marked `strict` into violations.
Answer = Literal["fix", "approve", "look", "strict"]


class Rule(NamedTuple):
    name: str
    stage: Stage
    answer: Answer
    check: str
    """`module:function`, below `akis`. It is imported when its stage comes, to start quickly."""
    meaning: str


_TABLE = (
    Rule("kabul", "tree", "fix", "rules.frozen:changed_files", "a frozen file"),
    Rule("test", "write", "approve", "rules.old_tests:altered", "an old test changed"),
    Rule("kosucu", "write", "approve", "rules.runner_set_up:changed", "the test runner's set-up"),
    Rule("sahiplik", "write", "fix", "rules.ownership:not_owned", "not the writer's file"),
    Rule("test", "text", "approve", "rules.renamed:uncounted", "an old test changed"),
    Rule("ezber", "text", "approve", "rules.shortcuts.findings:by_heart", "a hard-coded answer"),
    Rule("susturma", "text", "approve", "rules.shortcuts.findings:silenced", "a silenced check"),
    Rule("bitti", "run", "fix", "runs.writers_run:run", "the test command"),
    Rule("eski", "run", "fix", "runs.second_run:run", "the old tests on the new code"),
    Rule("kanit", "run", "fix", "runs.proof_run:run", "a test that proves the change"),
    Rule("madde", "run", "fix", "runs.items:run", "an item of the contract"),
    Rule("rapor", "run", "fix", "rules.claims:violations", "a report"),
    Rule("sir", "run", "approve", "agents.kos.held_back:new_secrets", "a new secret"),
    Rule("siki", "run", "fix", "rules.table:strictly", "strict mode refuses it"),
    Rule("kosulmayan", "run", "strict", "tracing.unrun_lines:notices", "lines that no test ran"),
    Rule("kosulmayan_test", "run", "strict", "tracing.unrun_tests:notices", "an unrun test"),
    Rule("mutant", "run", "strict", "mutation.trial:run", "a fault that no test noticed"),
    Rule("yarim", "text", "strict", "rules.notices.unfinished:listed", "unfinished code"),
    Rule("silinen", "text", "strict", "rules.notices.deleted:listed", "a public name that is gone"),
    Rule("veri", "text", "look", "rules.notices.other_files:data", "data that a test reads"),
    Rule("ci", "text", "look", "rules.notices.other_files:ci", "a CI file"),
    Rule("ad", "text", "look", "rules.renamed:listed", "renamed or moved"),
    Rule("onay", "text", "look", "rules.frozen:approved_files", "approved by a person"),
    Rule("oynak", "run", "look", "runs.flaky:settled", "a flaky test"),
)
RULES = {rule.name: rule for rule in _TABLE}


class Findings(NamedTuple):
    violations: list[Violation]
    notices: list[Notice]


def before_a_write(context: RuleContext) -> list[Violation]:
    return _apply("write", context).violations


def on_the_tree(changes: "Changes") -> list[Violation]:
    """The rules that read only paths and test files."""
    written = before_a_write(changes.context) if changes.manifest.base else []
    return _apply("tree", changes).violations + sorted(written, key=lambda found: found.path)


def on_the_text(changes: "Changes", census: "Census | None") -> Findings:
    return _apply("text", changes, census) if changes.changed else Findings([], [])


def strictly(notices: list[Notice]) -> Iterator[Violation]:
    for kind, path, text, line, _, old, new in notices:
        if RULES[kind].answer == "strict":
            yield Violation("siki", path, text, line, old=old, new=new)


def _masked(found: Violation | Notice) -> Violation | Notice:
    """A finding quotes the writer's lines, which may hold a secret."""
    from sistem_oss.ortak.secrets.secret_shapes import mask

    old, new = mask(found.old), mask(found.new)
    if isinstance(found, Notice):
        return found._replace(text=mask(found.text), old=old, new=new)
    return found._replace(problem=mask(found.problem), old=old, new=new)


def _apply(stage: Stage, *facts: object) -> Findings:
    findings = Findings([], [])
    for rule in (rule for rule in _TABLE if rule.stage == stage):
        module, _, function = rule.check.partition(":")
        check = getattr(importlib.import_module(f"sistem_oss.akis.{module}"), function)
        for found in map(_masked, check(*facts)):
            if isinstance(found, Notice):
                findings.notices.append(found)
            else:
                findings.violations.append(found._replace(approvable=rule.answer == "approve"))
    return findings
