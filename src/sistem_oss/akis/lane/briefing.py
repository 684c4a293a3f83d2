"""What `ac` tells the orchestrator about a lane that has just opened."""

from sistem_oss.akis.lane import stored_census
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.runs.results import census_size
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.ortak.text import listed


def lines(lane: Lane, base_is_red: bool | None) -> list[str]:
    changes, census = changes_in(lane), stored_census.load(lane.job)
    context, paths = changes.context, list(changes.base.below(""))
    exempt = lane.job.terms.exempt
    guarded = [path for path in paths if path not in exempt]
    tests = sum(map(context.is_test, guarded))
    runner = [p for p in guarded if p in context.commands.files or context.is_configuration(p)]
    runner.sort(key=lambda path: path not in context.commands.files)
    how = "may only grow" if lane.job.mode == GROWING else "may not change"
    found = [
        f"Opened {lane.root} at {(lane.job.base or '')[:12]}.",
        f"Protected: {tests} test file(s), which {how}, and the runner's set-up"
        + (f" ({listed(runner)})." if runner else "."),
        census_size(changes, census).note,
    ]
    if base_is_red is not None:
        red = [test for test, due in census.tests.items() if due.was_red] if census else []
        named = secret_shapes.mask(f": {listed(red)}") if red else ""
        found.append(f"The base is red{named}." if base_is_red else "The base is green.")
    return found + unmatched(lane.job.terms.owned, paths)


def census_line(lane: Lane) -> str:
    return census_size(changes_in(lane), stored_census.load(lane.job)).note


def unmatched(owned: Globs | None, paths: list[str]) -> list[str]:
    """A glob that matches nothing is often a typing error."""
    globs = ((line, Globs([line.removeprefix("!")])) for line in (owned.lines if owned else ()))
    return [
        f"--sahiplik {line} matches no file of the base. That is right only for new files."
        for line, glob in globs
        if not any(path in glob for path in paths)
    ]
