"""A verdict, and its parts. Text, JSON and GitHub's output all render from this record."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

#: The three answers: accepted, for a person to approve, for the writer to fix.
ACCEPT, APPROVE, FIX = "kabul", "onay", "duzelt"


class Violation(NamedTuple):
    rule: str
    path: str
    problem: str
    """One plain sentence."""
    line: int = 0
    advice: str = ""
    """What to do about it."""
    old: str = ""
    """The line as the base has it."""
    new: str = ""
    details: Sequence[str] = ()
    """A line each, such as the tests that fail."""
    approvable: bool = False
    """The table of rules sets this, unless it depends on a run."""

    @property
    def explanation(self) -> str:
        """All of it, in one line."""
        return _in_one_line(self.problem, self.old, self.new, self.details, self.advice)


class Notice(NamedTuple):
    """A place that a reviewer should look at."""

    kind: str
    path: str
    text: str
    line: int = 0
    last_line: int = 0
    old: str = ""
    new: str = ""

    @property
    def explanation(self) -> str:
        return _in_one_line(self.text, self.old, self.new, (), "")


def _in_one_line(sentence: str, old: str, new: str, details: Sequence[str], advice: str) -> str:
    lines = (f"{when} `{text}`" for when, text in (("was", old), ("now", new)) if text)
    facts = "; ".join([*lines, *details])
    return " ".join(filter(None, (sentence, facts and f"({facts})", advice)))


class RunRecord(NamedTuple):
    name: str
    """The rule that it served: `bitti`, `eski` or `kanit`."""
    title: str
    counts: str
    """Such as `12 passed, 1 skipped`."""
    output: str = ""
    exit_code: int = 0
    timed_out: bool = False
    is_at_fault: bool = False
    names_failures: bool = False
    """Whether a violation already quotes what failed, so that the output need not be shown."""
    packages: Sequence[str] = ()
    """The folders of installed packages that it used."""


class ItemRun(NamedTuple):
    number: int
    command_hash: str
    digest: str
    exit_code: int
    output: str


class CensusSize(NamedTuple):
    tests: int | None
    exempt: int
    note: str


class Coverage(NamedTuple):
    """Counts of changed executable lines."""

    changed: int
    ran: int


class Mutation(NamedTuple):
    tried: int
    noticed: int
    untried: int


class Choice(NamedTuple):
    """What `sina` chose by itself, and how."""

    value: str
    reason: str


class Verdict(NamedTuple):
    violations: Sequence[Violation]
    changed: Sequence[str] | None = None
    notices: Sequence[Notice] = ()
    notes: Sequence[str] = ()
    """Further lines for whoever reads the text."""

    digest: str = ""
    """Of the tree that was judged. Empty if only a part of the verdict was asked for."""
    mode: str = ""
    base: Choice | None = None
    done: Choice | None = None
    census: CensusSize | None = None
    uncommitted: Sequence[str] = ()
    suppressions: Sequence[Notice] = ()
    """Silenced checks that are no violation."""

    runs: Sequence[RunRecord] = ()
    items: Sequence[ItemRun] | None = None
    """None if they were not to run."""
    evidence: str | None = None
    """Set if the whole done command ran on these very terms: why that run does not count, if so."""
    now_green: Sequence[str] = ()
    new_tests: Sequence[str] = ()
    failing_tests: Sequence[str] = ()
    proving_tests: Sequence[str] | None = None
    hidden_failures: int | None = None
    hidden_log: str = ""
    """What the hidden tests' run showed. It is stored, and never rendered."""
    only_old_failures: bool = False
    """Whether all that is wrong is tests that were red on the base too."""
    coverage: Coverage | None = None
    coverage_note: str = ""
    mutation: Mutation | None = None

    approvable: Sequence[str] = ()
    """All the files that a person must approve for one approval to be enough."""
    approval: str = ""
    """The command for that. Not for the writer's eyes, and neither is the next."""
    with_red: str = ""
    """The command that lets the base's red tests go on failing."""
    lane: Mapping[str, object] | None = None
    """What `kos` tells of its lane."""

    @property
    def outcome(self) -> str:
        return "ihlal" if self.violations else "temiz"

    @property
    def decision(self) -> str:
        if not self.violations:
            return ACCEPT
        # Had the writer's own tests failed, that would be a violation which nobody can approve.
        return APPROVE if self.runs and all(v.approvable for v in self.violations) else FIX

    @property
    def worst_first(self) -> list[Violation]:
        """What must be fixed, then what may be approved."""
        return sorted(self.violations, key=lambda violation: violation.approvable)

    @property
    def timed_out(self) -> bool:
        return any(run.timed_out for run in self.runs)

    def plus(
        self,
        violations: Sequence[Violation] = (),
        notices: Sequence[Notice] = (),
        runs: Sequence[RunRecord] = (),
        notes: Sequence[str] = (),
    ) -> "Verdict":
        return self._replace(
            violations=[*self.violations, *violations],
            notices=[*self.notices, *notices],
            runs=[*self.runs, *runs],
            notes=[*self.notes, *notes],
        )
