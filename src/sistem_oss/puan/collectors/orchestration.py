"""Orkestrasyon: the flow's own tests, its reviewer, and how its lanes end."""

import os
from datetime import UTC, datetime

from sistem_oss.akis.lane import ledger
from sistem_oss.akis.vaka import results
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors import suites
from sistem_oss.puan.collectors.base import (
    WINDOW,
    Collector,
    Reading,
    Unmeasured,
    day,
    expired,
    is_recent,
    some_of,
)
from sistem_oss.puan.workspace import Workspace


def _suite(workspace: Workspace) -> list[Reading]:
    argv = workspace.config.settings.get("orkestrasyon.test")
    return [suites.pass_rate(workspace, argv, "your orchestration")]


def _reviewer(workspace: Workspace) -> list[Reading]:
    folder = workspace.config.path("orkestrasyon.vakalar") or results.default_folder(workspace.root)
    settings = workspace.config.settings
    if workspace.refresh and "orkestrasyon.kos" in settings:
        from sistem_oss.akis.vaka.run import run_cases

        if "orkestrasyon.vakalar" not in settings:
            results.prepare_default_folder(workspace.root)
        kept = settings.get("orkestrasyon.izin", ())
        run_cases(settings["orkestrasyon.kos"], folder, cwd=workspace.config.folder, allowed=kept)
    # A trial of another reviewer does not displace a result of the configured one.
    run = results.latest(folder, settings.get("orkestrasyon.kos"))
    if not run or not is_recent(run.time.timestamp()):
        run = results.latest(folder)
    if not run or not is_recent(run.time.timestamp()):
        reason = expired("the result", run.time) if run else "sistem-vaka has no complete result"
        if "orkestrasyon.kos" in settings:
            raise Unmeasured(reason, "Run sistem-puani --yenile.")
        raise AvluError(reason)
    note = (
        f"{run.caught:.0%} of the planted bugs caught and {run.false_alarms:.0%} of the correct "
        f"changes rejected, on {day(run.time)}"
    )
    return [Reading(run.value, note, "Improve the reviewer; its result has a row for each case.")]


def _lane_errors(workspace: Workspace) -> list[Reading]:
    named = workspace.config.path("orkestrasyon.defter")
    path = named or ledger.of_repository(workspace.root)
    if not named and not os.path.exists(path):
        raise AvluError("there is no ledger")
    try:
        past = [run for run in ledger.read(path) if run.time <= datetime.now(UTC)]
    except AvluError as error:
        raise Unmeasured(str(error), "Fix the ledger, or correct defter in avlu.toml.") from None
    runs = [run for run in past if is_recent(run.time.timestamp())]
    if not runs:
        newest = max((run.time for run in past), default=None)
        reason = expired("the last run", newest) if newest else "the ledger holds no run so far"
        raise Unmeasured(reason, "Run a lane with sistem-kapi kos, or hukum --defter.")
    failed = [run.lane for run in runs if run.outcome == "hata"]
    note = f"{len(failed)} of {len(runs)} runs in {WINDOW.days} days ended in hata"
    step = f"Find out why the gate could not check {some_of(sorted(set(failed)))}."
    return [Reading(len(failed) / len(runs), note, step)]


COLLECTORS = (
    Collector(
        ("akis_test",),
        _suite,
        "Set test under [orkestrasyon] in avlu.toml to a command that tests your orchestration.",
        "orkestrasyon.test",
        read_only=False,
    ),
    Collector(
        ("akis_reviewer",),
        _reviewer,
        "Set kos under [orkestrasyon] in avlu.toml to a reviewer, and run sistem-puani --yenile.",
        "orkestrasyon.kos",
        read_only=False,
    ),
    Collector(
        ("akis_hata",),
        _lane_errors,
        "Run a lane with sistem-kapi kos, or set defter under [orkestrasyon] in avlu.toml.",
        "orkestrasyon.defter",
    ),
)
