"""One measuring run: the collectors and the secret gate, then the arithmetic."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sistem_oss import eklenti
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan import result
from sistem_oss.puan.collectors import (
    delivery,
    maintenance,
    memory,
    open_source,
    orchestration,
    security,
)
from sistem_oss.puan.collectors.reading import Collector, Reading, Unmeasured, scrubbed_environment
from sistem_oss.puan.secret_gate.check import check

if TYPE_CHECKING:
    from sistem_oss.puan.config import Plugin
    from sistem_oss.puan.scene import Scene
    from sistem_oss.puan.schema import Result
    from sistem_oss.puan.secret_gate.gitleaks import Leak

BUILT_IN = [
    collector
    for area in (memory, security, orchestration, delivery, maintenance, open_source)
    for collector in area.COLLECTORS
]


def measure(scene: Scene, history: Future[list[Leak]] | None) -> Result:
    collectors = [*BUILT_IN, *map(_plugin_collector, scene.config.plugins)]
    read_only = [collector for collector in collectors if collector.read_only]
    with ThreadPoolExecutor(len(read_only) + 1) as pool:
        head = pool.submit(project.head, scene.root)
        side_by_side = [pool.submit(readings, collector, scene) for collector in read_only]
        gate = check(scene, history)
    found = {key: reading for job in side_by_side for key, reading in job.result().items()}
    # Users' commands come last, plugins at the very end: they may change what the others read.
    for collector in collectors:
        if not collector.read_only:
            found |= readings(collector, scene)
    rows = []
    for metric in [*result.built_in_metrics(), *(p.metric for p in scene.config.plugins)]:
        value, note, step = found[metric["id"]]
        rows.append(result.make_row(metric, value, scene.public(note), scene.public(step)))
    return result.make_result(
        rows,
        gate,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=head.result(),
        definition_version=scene.config.definition_version,
        overrides_root=scene.config.overrides_root,
    )


def readings(collector: Collector, scene: Scene) -> dict[str, Reading]:
    try:
        return dict(zip(collector.ids, collector.collect(scene), strict=True))
    except (AvluError, OSError) as error:
        step = error.step if isinstance(error, Unmeasured) else collector.connect
        return dict.fromkeys(collector.ids, Reading(None, cli.describe(error).rstrip("."), step))


def _plugin_collector(plugin: Plugin) -> Collector:
    metric = plugin.metric

    def collect(scene: Scene) -> list[Reading]:
        value = eklenti.run(
            plugin.command,
            plugin.field,
            cwd=scene.config.folder,
            env=scrubbed_environment(plugin.kept_variables),
            timeout=plugin.timeout,
        )
        step = f"Bring {metric['ad']} to {metric['hedef']}."
        return [Reading(value, f"{plugin.field} is {value}", step)]

    connect = (
        f"Make the komut of {metric['id']} exit 0 with JSON that has a number at {plugin.field}; "
        "a secret variable reaches it only if its izin names it."
    )
    return Collector((metric["id"],), collect, connect, read_only=False)
