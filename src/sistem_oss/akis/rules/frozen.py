"""The `kabul` rule: a frozen file stays as it is. What a person approved is listed."""

from collections.abc import Iterator

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.model.terms import GONE
from sistem_oss.akis.model.verdict import Notice, Violation


def changed_files(changes: Changes) -> Iterator[Violation]:
    for path, wanted in changes.terms.frozen.items():
        found = changes.frozen_hash(path)
        if found != wanted and wanted == GONE:
            problem, advice = "This file's deletion was approved, but it is back.", "Move it away."
        elif found != wanted:
            problem = f"This frozen file {'is gone' if found in (None, GONE) else 'was changed'}."
            advice = "Put it back byte for byte; fix the code."
        elif changes.is_otherwise_in_git(path):
            problem = "Git holds another version of this frozen file."
            advice = "Commit the one on disk."
        else:
            continue
        yield Violation("kabul", path, problem, advice=advice)


def approved_files(changes: Changes, _census: object) -> Iterator[Notice]:
    """A new acceptance test is frozen too, but nothing rests on that as an approval."""
    terms = changes.terms
    for path in sorted(terms.given.intersection(changes.changed)):
        if path in terms.approving or changes.base.has(path):
            yield Notice("onay", path, "A person approved this change.")
