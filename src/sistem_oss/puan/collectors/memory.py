"""Hafıza: the newest complete result of `sistem-puanla` for your questions, judged at k=5."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors.base import Collector, Reading, day

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sistem_oss.puan.workspace import Workspace
    from sistem_oss.puanla.results.outcome import Outcome
    from sistem_oss.puanla.results.result_file import Result

K = 5
_CONNECT = "Set vault under [hafiza] in avlu.toml to your notes, and run sistem-puani --yenile."
_FILL_THE_SETS = "Sort the questions into the two sets with sistem-ayir; add some if need be."
_ADD_NEGATIVES = (
    "Add a question whose yasak list names a note that must not come back, such as an archived "
    "one, and run sistem-puani --yenile."
)


def default_vault() -> str:
    return os.path.expanduser(os.environ.get("BEYIN_VAULT") or "~/beyin")


def judge(run: Result, unasked: int = 0) -> list[Reading]:
    source = f"{run.method}, {day(run.time)}"
    if run.skipped:
        source += f", {run.skipped} local questions skipped"
    if unasked:
        source += f", {unasked} new questions not asked yet"
    positive = [outcome for outcome in run.outcomes if outcome.expected]
    return [
        _hit_rate([o for o in positive if o.set == "gerileme"], "gerileme", source),
        _hit_rate(_capability_questions(positive), "yetenek", source),
        _violations(run.outcomes, source),
    ]


def _capability_questions(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Chosen so that `sistem-ayir` never lowers the rate.

    A question that graduated to the regression set still counts. So does a failing one with no
    set, which `sistem-ayir` would put here.
    """
    members = [o for o in outcomes if o.set == "yetenek" or (o.set and o.graduated)]
    return members and members + [o for o in outcomes if not o.set and o.reason(K)]


def _hit_rate(asked: Sequence[Outcome], name: str, source: str) -> Reading:
    if not asked:
        return Reading(None, f"there is no question in the set {name}", _FILL_THE_SETS)
    hits = sum(outcome.hit(K) for outcome in asked)
    note = f"{hits} of {len(asked)} found in the first {K} ({_remarks(asked, source)})"
    step = "Improve the search or the notes; sistem-puanla lists the misses."
    return Reading(hits / len(asked), note, step)


def _violations(outcomes: Sequence[Outcome], source: str) -> Reading:
    asked = [outcome for outcome in outcomes if outcome.forbidden]
    if not asked:
        return Reading(None, "there is no negative question", _ADD_NEGATIVES)
    # A search that finds nothing shows no forbidden note either.
    should_find = any(outcome.expected or outcome.error for outcome in outcomes)
    if should_find and not any(outcome.sources for outcome in outcomes):
        return Reading(None, "the search found no note at all", "Fix it, and measure again.")
    count = sum(bool(outcome.error) or outcome.violates(K) for outcome in asked)
    note = f"{count} of {len(asked)} show a forbidden note ({_remarks(asked, source)})"
    return Reading(count, note, "Retire or hide the forbidden notes that sistem-puanla lists.")


def _remarks(asked: Sequence[Outcome], source: str) -> str:
    if errors := sum(bool(outcome.error) for outcome in asked):
        source += f", {errors} failed to run and count against it"
    if generated := sum(outcome.generated for outcome in asked):
        source += f", {generated} of the questions generated"
    return source


def _memory(workspace: Workspace) -> list[Reading]:
    vault = workspace.config.path("hafiza.vault") or default_vault()
    if not os.path.isdir(vault) and "hafiza.sonuclar" not in workspace.config.settings:
        raise AvluError(f"there is no vault at {vault}")
    # Most repositories have no vault, and the search code is large.
    from sistem_oss.puan.collectors.memory_results import Memory

    memory = Memory(workspace, vault)
    if workspace.refresh:
        memory.refresh()
    return judge(*memory.evidence())


COLLECTOR = Collector(
    ("hafiza_gerileme", "hafiza_yetenek", "hafiza_olumsuz"),
    _memory,
    _CONNECT,
    "hafiza.vault hafiza.sorular",
    read_only=False,
)
