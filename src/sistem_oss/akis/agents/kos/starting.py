"""Opens the lane that `kos` runs, or takes up one that is open already."""

import os
import time
from collections.abc import Mapping
from typing import Any

from sistem_oss.akis.agents.kos import closing, registry, workers
from sistem_oss.akis.agents.kos.registry import Record, Slot
from sistem_oss.akis.agents.turns import prose
from sistem_oss.akis.lane import opening, plan, rebasing
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.model import option_flags
from sistem_oss.akis.model.terms import Options
from sistem_oss.akis.runs.shell import own_packages
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, call, relatives
from sistem_oss.ortak.text import listed


def start(slot: Slot, checkout: str, given: Mapping[str, Any], flags: plan.Plan) -> Record:
    """`given` holds the task and the lane's flags that were typed, by their names."""
    record = slot.read()
    if record and record.tur:
        return _resume(slot, checkout, record, given, flags.options)
    if record:
        # An earlier run ended before any writer started.
        for line in closing.close(slot, record):
            cli.warn(line)
    if not given.keys() & {"gorev", "sozlesme"}:
        raise AvluError(f"there is no lane {slot.name}; give its task with --gorev or --sozlesme")
    return _open(slot, checkout, given, flags)


def _open(slot: Slot, checkout: str, given: Mapping[str, Any], flags: plan.Plan) -> Record:
    revision = given.get("taban", "HEAD")
    base = _commit(checkout, revision)
    if branches.tip(checkout, slot.branch):
        raise AvluError(f"the branch {slot.branch} exists already; delete it, or use another name")
    for place in filter(os.path.lexists, (slot.worktree, slot.job)):
        raise AvluError(f"{place} is left from another lane; move it away, or use another name")
    terms = plan.completed(flags, checkout, base)
    if revision == "HEAD" and branches.has_uncommitted(checkout):
        cli.warn("The lane starts from the last commit, without your uncommitted changes.")
    if named := _naming(checkout, base):
        cli.warn(f"warning: code in the lane reaches your checkout by its path in: {listed(named)}")
    target = revision if branches.tip(checkout, revision) else branches.current(checkout)
    tip = target and branches.tip(checkout, target)
    is_foreign = not (tip and relatives.is_ancestor(checkout, base, tip))
    record = Record(given, terms.set_up, target, disaridan=is_foreign and "taban" in given)
    slot.write(record)
    try:
        branches.add_worktree(checkout, slot.worktree, base, slot.branch)
        opening.open_lane(slot.job, slot.worktree, base, terms, _census(given), checkout)
    except BaseException:
        closing.remove(slot)
        raise
    return record._replace(acilis=time.time_ns())


def _naming(checkout: str, base: str) -> list[str]:
    """A lane must hold its files as they are committed, so it cannot turn these paths inward."""
    found = call.attempt(checkout, "grep", "-lIFz", "--no-color", "-e", checkout + os.sep, base)
    paths = (record.partition(":")[2] for record in call.split_paths(found.stdout))
    return [path for path in paths if checkout.count(os.sep) > 1 and not prose.has_its_name(path)]


def start_in(
    job: str, worktree: str, checkout: str, given: Mapping[str, Any], flags: plan.Plan
) -> Lane:
    """In folders that the user named. A worktree that exists is taken as it is, as by `ac`."""
    exists = os.path.lexists(worktree)
    root = os.path.realpath(worktree) if exists else checkout
    base = _commit(root, given.get("taban", "HEAD"))
    terms = plan.completed(flags, root, base)
    if root != checkout:
        # It gets packages, but its own files stay as they are, links included.
        own_packages.give(checkout, root, set_up=terms.set_up, is_new=False)
    lender = None if exists else checkout
    return opening.open_lane(job, worktree, base, terms, _census(given), lender).lane


def _commit(root: str, revision: str) -> str:
    if (commit := branches.resolve(root, revision)) is None:
        raise AvluError(f"{revision} is no commit in {root}; a lane starts from a commit")
    return commit


def _census(given: Mapping[str, Any]) -> opening.When:
    return "never" if given.get("sayimsiz") else "later"


def _resume(
    slot: Slot, checkout: str, record: Record, given: Mapping[str, Any], options: Options
) -> Record:
    close = f"`sistem-kapi kapat {slot.name}` closes it and keeps its work"
    fixed = {flag: value for flag, value in given.items() if flag not in option_flags.SWITCHES}
    if other := [flag for flag, value in fixed.items() if record.ayarlar.get(flag) != value]:
        raise AvluError(
            f"the lane {slot.name} is open with another --{other[0]}; "
            f"leave that flag out to go on with it, or use another name. {close}"
        )
    if record.kurcalandi:
        raise AvluError(f"{slot.job} changed while the lane ran, so it cannot be trusted; {close}")
    if not os.path.isdir(slot.worktree):
        raise AvluError(f"the worktree {slot.worktree} is gone; {close}")
    lane = Lane.open(slot.job, slot.worktree)
    workers.remove_hooks(lane)
    own_packages.renew(checkout, lane.root, set_up=record.hazirlik)
    if (more := lane.job.terms.options.plus(options)) != lane.job.terms.options:
        opening.store_options(lane.job, more)
        lane = Lane.open(slot.job, slot.worktree)
    _follow_target(lane, record.hedef, not record.ayarlar.get("sayimsiz"))
    return record._replace(durum=registry.RUNNING, commit=None, ozet=None)


def _follow_target(lane: Lane, target: str | None, has_census: bool) -> None:
    """What came from merging or rebasing on the target is not the writer's work."""
    if operation := branches.is_busy(lane.root):
        raise AvluError(f"{operation} in {lane.root} is not finished; finish it, or abort it")
    tip = target and branches.tip(lane.root, target)
    shared, base = tip and relatives.merge_base(lane.root, tip), str(lane.job.base)
    if not (tip and shared) or shared == base:
        return
    # The target has dropped the base, and the lane was rebased to drop it too.
    is_dropped = not any(relatives.is_ancestor(lane.root, base, head) for head in (tip, "HEAD"))
    if is_dropped or relatives.is_ancestor(lane.root, base, shared):
        cli.warn(f"The lane has caught up with {target}. Its base is now {shared[:12]}.")
        rebasing.move_base(lane, shared, with_census=has_census)
