"""Teslim: whether the week's work went into the product or into the tools around it."""

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.collectors.base import WINDOW, Collector, Reading, Unmeasured, is_recent
from sistem_oss.puan.workspace import Workspace

_CONNECT = (
    "Set urun and altyapi under [teslim] in avlu.toml to your product and "
    "infrastructure repositories."
)


def _ratio(workspace: Workspace) -> list[Reading]:
    product, infrastructure = (_recent_commits(workspace, key) for key in ("urun", "altyapi"))
    if not product:
        raise Unmeasured(f"no product commit in {WINDOW.days} days", "Commit work on the product.")
    note = f"{infrastructure} infrastructure and {product} product commits in {WINDOW.days} days"
    return [Reading(infrastructure / product, note, "Put more of the week into the product.")]


def _recent_commits(workspace: Workspace, key: str) -> int:
    folders = workspace.config.settings.get(f"teslim.{key}")
    if not folders:
        raise Unmeasured(f"{key} lists no repository", _CONNECT)
    times: dict[str, int] = {}
    for folder in folders:
        commits = project.author_times(workspace.config.resolve(folder))
        if not commits:
            raise AvluError(f"{folder} has no commits")
        times |= commits
    return sum(map(is_recent, times.values()))


COLLECTORS = (
    Collector(
        ("teslim_oran",),
        _ratio,
        _CONNECT,
        "teslim.urun teslim.altyapi",
    ),
)
