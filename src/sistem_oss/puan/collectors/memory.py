"""Hafıza: the newest complete result of `sistem-puanla` for the live method, judged at k=5."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors.base import (
    Collector,
    Reading,
    Unmeasured,
    day,
    expired,
    is_recent,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sistem_oss.puan.workspace import Workspace
    from sistem_oss.puanla.results.outcome import Outcome
    from sistem_oss.puanla.results.result_file import Result

K = 5
DEFAULT_VAULT = "~/beyin"
_CONNECT = (
    "Set vault and sorular under [hafiza] in avlu.toml (sistem-uret writes questions), "
    "and run sistem-puani --yenile."
)


def judge(run: Result) -> list[Reading]:
    outcomes = run.outcomes
    source = f"{run.method}, {day(run.time)}"
    if run.skipped:
        source += f", {run.skipped} local questions skipped"
    return [
        _hit_rate([o for o in outcomes if o.expected and o.set == "gerileme"], "gerileme", source),
        _hit_rate([o for o in outcomes if o.expected and o.set == "yetenek"], "yetenek", source),
        _violations(outcomes, source),
    ]


def _hit_rate(asked: Sequence[Outcome], name: str, source: str) -> Reading:
    if not asked:
        step = "Fill the sets with sistem-ayir, adding questions if need be, and measure again."
        return Reading(None, f"the result has no question in the set {name}", step)
    hits = sum(outcome.hit(K) for outcome in asked)
    note = f"{hits} of {len(asked)} found in the first {K} ({_remarks(asked, source)})"
    step = f"Improve the search or the notes; sistem-puanla --set {name} lists the misses."
    return Reading(hits / len(asked), note, step)


def _violations(outcomes: Sequence[Outcome], source: str) -> Reading:
    asked = [outcome for outcome in outcomes if outcome.forbidden]
    if not asked:
        step = "Add questions with a yasak list (sistem-uret writes some), and measure again."
        return Reading(None, "the result has no negative question", step)
    # A search that finds nothing shows no forbidden note either.
    should_find = any(outcome.expected or outcome.error for outcome in outcomes)
    if should_find and not any(outcome.sources for outcome in outcomes):
        return Reading(None, "the search found no note at all", "Mend it, and measure again.")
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
    config = workspace.config
    default = os.path.expanduser(os.environ.get("BEYIN_VAULT") or DEFAULT_VAULT)
    vault = config.path("hafiza.vault") or default
    folder = config.path("hafiza.sonuclar")
    if not os.path.isdir(vault) and not folder:
        raise AvluError(f"there is no vault at {vault}")
    from sistem_oss.puanla.results import result_file

    folder = folder or result_file.default_folder(vault)
    can_refresh = "hafiza.sorular" in config.settings
    if workspace.refresh and can_refresh:
        _refresh(workspace, vault, folder)
    method = config.settings.get("hafiza.yontem")
    now = datetime.now(UTC)
    counted = (
        run
        for run in result_file.newest_first(folder)
        if run.complete and run.time <= now and method in (None, run.method)
    )
    run = next(counted, None)
    if run and is_recent(run.time.timestamp()):
        return judge(run)
    absent = "sistem-puanla has no complete result" + (f" for {method}" if method else "")
    reason = expired("the result", run.time) if run else absent
    raise Unmeasured(reason, "Run sistem-puani --yenile." if can_refresh else _CONNECT)


def _refresh(workspace: Workspace, vault_root: str, folder: str) -> None:
    from sistem_oss.kasa.vault import Vault
    from sistem_oss.puanla import measurement
    from sistem_oss.puanla.methods import selection

    config = workspace.config
    vault = Vault(vault_root)
    method = selection.Method(
        config.settings.get("hafiza.yontem") or selection.default_name(vault),
        command=config.settings.get("hafiza.ara", ()),
        cwd=config.folder,
    )
    questions = config.resolve(config.settings["hafiza.sorular"])
    measurement.measure(measurement.Plan(vault, questions, method, folder))


COLLECTORS = (
    Collector(
        ("hafiza_gerileme", "hafiza_yetenek", "hafiza_olumsuz"), _memory, _CONNECT, read_only=False
    ),
)
