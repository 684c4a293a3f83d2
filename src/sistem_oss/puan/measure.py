"""One measuring run: the collectors and the secret gate, then the arithmetic."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sistem_oss import eklenti
from sistem_oss.ortak import cli, progress
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.collectors import delivery, memory, orchestration, security
from sistem_oss.puan.collectors.base import Collector, Reading, Unmeasured
from sistem_oss.puan.collectors.commands import scrubbed_environment
from sistem_oss.puan.collectors.maintenance import lint, skills, stray_files
from sistem_oss.puan.collectors.open_source import ci, coverage, documents
from sistem_oss.puan.result import document
from sistem_oss.puan.secret_gate.check import check

if TYPE_CHECKING:
    from sistem_oss.puan.config import Plugin
    from sistem_oss.puan.result.schema import Result
    from sistem_oss.puan.secret_gate.checkpoint import Checkpoint
    from sistem_oss.puan.secret_gate.gitleaks import Leak
    from sistem_oss.puan.workspace import Workspace

BUILT_IN = [
    memory.COLLECTOR,
    *security.COLLECTORS,
    *orchestration.COLLECTORS,
    *delivery.COLLECTORS,
    *(part.COLLECTOR for part in (lint, skills, stray_files, ci, coverage, documents)),
]


def measure(
    workspace: Workspace, history: Future[list[Leak]] | None, checkpoint: Checkpoint
) -> Result:
    collectors = [*BUILT_IN, *map(_plugin_collector, workspace.config.plugins)]
    read_only = [collector for collector in collectors if _only_reads(collector, workspace)]
    with progress.step("secret scan"), ThreadPoolExecutor(len(read_only) + 1) as pool:
        head = pool.submit(project.head, workspace.root)
        side_by_side = [pool.submit(readings, collector, workspace) for collector in read_only]
        gate = check(workspace, history, checkpoint)
    found = {key: reading for job in side_by_side for key, reading in job.result().items()}
    # Users' commands come last, plugins at the very end: they may change what the others read.
    for collector in collectors:
        if collector not in read_only:
            found |= readings(collector, workspace)
    rows = []
    for metric in [*document.built_in_metrics(), *(p.metric for p in workspace.config.plugins)]:
        value, note, step = found[metric["id"]]
        rows.append(
            document.make_row(metric, value, workspace.public(note), workspace.public(step))
        )
    return document.make_result(
        rows,
        gate,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=head.result(),
        definition_version=workspace.config.definition_version,
        excluded=workspace.config.excluded,
        overrides_root=workspace.config.overrides_root,
    )


def _only_reads(collector: Collector, workspace: Workspace) -> bool:
    # ruff only reads, but the user's own linter may write, as any of their commands may.
    runs_own_linter = collector is lint.COLLECTOR and "bakim.lint" in workspace.config.settings
    return collector.read_only and not runs_own_linter


def readings(collector: Collector, workspace: Workspace) -> dict[str, Reading]:
    try:
        return dict(zip(collector.ids, collector.collect(workspace), strict=True))
    except (AvluError, OSError) as error:
        step = (
            error.step if isinstance(error, Unmeasured) else collector.step_after_failure(workspace)
        )
        return dict.fromkeys(collector.ids, Reading(None, cli.describe(error).rstrip("."), step))


def _plugin_collector(plugin: Plugin) -> Collector:
    metric = plugin.metric

    @progress.step(metric["id"])
    def collect(workspace: Workspace) -> list[Reading]:
        value = eklenti.run(
            plugin.command,
            plugin.field,
            cwd=workspace.config.folder,
            env=scrubbed_environment(plugin.kept_variables),
            timeout=plugin.timeout,
            exit_codes=plugin.exit_codes,
        )
        step = f"Bring {metric['ad']} to {metric['hedef']}."
        return [Reading(value, f"{plugin.field} is {value}", step)]

    connect = (
        f"Make the komut of {metric['id']} exit 0 with JSON that has a number at {plugin.field}. "
        "cikis_kodlari accepts other exit codes, and izin passes secret variables."
    )
    return Collector((metric["id"],), collect, connect, read_only=False)
