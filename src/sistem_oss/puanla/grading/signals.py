"""Gathers what the karne grades: receipts, links, ages, findability and validity."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

from sistem_oss.kasa import paths, receipts
from sistem_oss.kasa.contents import Contents
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import last_change
from sistem_oss.puanla import backlinks, gecerlilik
from sistem_oss.puanla.grading import grade
from sistem_oss.puanla.results import metrics
from sistem_oss.puanla.results.result_file import Result

_LAST_SECOND = 32_000_000_000


def collect(
    vault: Vault,
    contents: Contents,
    graded: Iterable[Note],
    linked: backlinks.Backlinks,
    every_receipt: Iterable[receipts.Receipt],
    in_a_cycle: set[str],
    result: Result | None,
    today: date,
) -> Iterator[grade.Signals]:
    cited = _citations(every_receipt, contents)
    committed = _commit_times(vault)
    asked, found = _findability(result)
    for note in graded:
        changed = committed.get(unicodedata.normalize("NFC", note.path))
        seconds = changed or os.path.getmtime(os.path.join(vault.root, note.path))
        changed_on = date.fromtimestamp(max(0, min(seconds, _LAST_SECOND)))
        flags = [flag for flag in grade.RETIRED_FLAGS if flag in note.reasons]
        flags += [grade.CYCLE] if note.path in in_a_cycle else []
        flags += filter(None, [gecerlilik.expiry(note, today)])
        yield grade.Signals(
            path=note.path,
            verification=grade.verification(note),
            receipts=cited[note.path],
            linking_notes=len(linked.get(note.path, ())),
            age_days=max(0, (today - changed_on).days),
            asked=asked[key := paths.key(note.path)],
            found=found[key],
            flags=flags,
        )


def _citations(every: Iterable[receipts.Receipt], contents: Contents) -> Counter[str]:
    cited: Counter[str] = Counter()
    for receipt in every:
        cited.update({note.path for note in map(contents.find, receipt.refs) if note})
    return cited


def _commit_times(vault: Vault) -> dict[str, int]:
    try:
        return last_change.commit_times(vault.root)
    except AvluError as error:
        cli.warn(f"ages come from file times alone: {error}")
        return {}


def _findability(result: Result | None) -> tuple[Counter[str], Counter[str]]:
    """By path key: the questions that expect a note, and those that had it in the top k."""
    asked: Counter[str] = Counter()
    found: Counter[str] = Counter()
    if result:
        for outcome in filter(metrics.is_scored, result.outcomes):
            expected = set(map(paths.key, outcome.expected))
            asked.update(expected)
            found.update(expected.intersection(map(paths.key, outcome.sources[: result.k])))
    return asked, found
