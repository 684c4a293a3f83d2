"""Ends a lane: merges the tree that was accepted, or keeps its work on its branch."""

import contextlib
import os
import shlex
import shutil
from collections.abc import Iterator

from sistem_oss.akis.agents.kos import registry, rescue, tries
from sistem_oss.akis.agents.kos.registry import Record, Slot
from sistem_oss.akis.lane import ledger, opening, rebasing
from sistem_oss.akis.lane.job import BASE, Job
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.looking import changes_in
from sistem_oss.akis.lane.plan import Plan
from sistem_oss.akis.output import text as verdict_text
from sistem_oss.akis.runs.shell import cache, own_packages
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, relatives
from sistem_oss.ortak.system import folders

_CONFLICTS_SHOWN = 10


class NotMerged(Exception):
    """The lane may not be merged, and nothing was changed. The arguments are lines that say why."""


def merge(slot: Slot, record: Record, target: str) -> str:
    """Returns the commit that `target` is at afterwards."""
    with slot.merging():
        tip = branches.tip(slot.root, target)
        if tip is None:
            raise AvluError(
                f"the branch {target} is gone; `git merge {slot.branch}` merges by hand"
            )
        # A run that merged, and was killed while it removed the lane, has only that left to do.
        is_gone = not os.path.isdir(slot.worktree)
        if is_gone and record.commit and relatives.is_ancestor(slot.root, record.commit, tip):
            return tip
        accepted, lane = _accepted(slot, record)
        if relatives.is_ancestor(slot.root, accepted, tip):
            return tip
        if operation := branches.unfinished_on(slot.root, target):
            raise NotMerged(f"Finish or abort {operation} first. Then run this again.")
        _require_same_history(slot, record, str(lane.job.base), target, tip)
        new = accepted if tip == lane.job.base else _judged_merge(slot, record, target, tip)
        if reason := branches.fast_forward(slot.root, target, tip, new):
            raise NotMerged(f"Git will not move {target}: {reason}", "Then run this again.")
        return new


def close(slot: Slot, record: Record) -> list[str]:
    """Remove the lane. Returns lines that say where its last copies were put."""
    kept = rescue.last_copies(slot, record.acilis)
    remove(slot)
    return kept


def remove(slot: Slot) -> None:
    """For a lane in which nobody has worked. Its branch stays if that holds work."""
    for place in (slot, slot.trial):
        _remove_folders(place)
    tip = branches.tip(slot.root, slot.branch)
    if tip and branches.is_on_another(slot.root, tip, slot.branch):
        branches.delete(slot.root, slot.branch)
    slot.forget()


def _remove_folders(slot: Slot) -> None:
    cache.forget(os.path.realpath(slot.worktree))
    branches.remove_worktree(slot.root, slot.worktree)
    folders.remove(slot.job)


def _require_same_history(slot: Slot, record: Record, base: str, target: str, tip: str) -> None:
    """The lane holds its base's history, and a merge would bring all of that back."""
    if not record.disaridan and not relatives.is_ancestor(slot.root, base, tip):
        raise NotMerged(
            f"{target} no longer holds {base[:12]}, which the lane started from. "
            "A merge would bring back the commits that were dropped or rewritten.",
            f"To go on, rebase the lane, then run `sistem-kapi kos {slot.name}`: "
            + shlex.join(["git", "-C", slot.worktree, "rebase", "--onto", target, base[:12]]),
        )


def _accepted(slot: Slot, record: Record) -> tuple[str, Lane]:
    judge_again = f"To judge it as it is now: sistem-kapi kos {slot.name}"
    state = registry.INTERRUPTED if record.durum == registry.RUNNING else record.durum
    if state != registry.ACCEPTED or record.commit is None:
        raise NotMerged(f"The lane {slot.name} is not accepted: it is `{state}`.", judge_again)
    lane = Lane.open(slot.job, slot.worktree)
    is_same = branches.tip(slot.root, slot.branch) == record.commit
    if not is_same or changes_in(lane, full=True).digest != record.ozet:
        raise NotMerged(f"The lane {slot.name} has changed since it was accepted.", judge_again)
    return record.commit, lane


def _judged_merge(slot: Slot, record: Record, target: str, tip: str) -> str:
    """Merge in a lane of its own, so that a conflict or a refusal changes nothing."""
    cli.warn(f"{target} has moved since the lane opened. Judging the merged tree.")
    catch_up = (
        f"To go on, merge {target} into the lane, then run `sistem-kapi kos {slot.name}`: "
        + shlex.join(["git", "-C", slot.worktree, "merge", target])
    )
    with _trial_lane(slot, record, tip) as lane:
        if conflicts := branches.merge(lane.root, str(record.commit), f"Merge {slot.branch}"):
            names = ", ".join(conflicts[:_CONFLICTS_SHOWN])
            raise NotMerged(f"The lane conflicts with {target} in: {names}", catch_up)
        merged = str(branches.resolve(lane.root, "HEAD"))
        if not branches.paths_between(lane.root, tip, merged):
            return merged
        with tries.recorded(ledger.of_repository(slot.root), slot.name) as note:
            has_census = not record.ayarlar.get("sayimsiz")
            verdict = note(judge(rebasing.move_base(lane, tip, with_census=has_census)))
        if verdict.violations:
            raise NotMerged(
                *verdict_text.for_writer(verdict), f"Merged with {target}, it is refused.", catch_up
            )
        return merged


@contextlib.contextmanager
def _trial_lane(slot: Slot, record: Record, tip: str) -> Iterator[Lane]:
    trial, lender = slot.trial, os.path.realpath(slot.worktree)
    _remove_folders(trial)
    try:
        own_packages.renew(slot.root, lender, set_up=record.hazirlik)
        branches.add_worktree(slot.root, trial.worktree, tip)
        # The lane's terms come along, with what was approved or hidden since it opened.
        of_the_old_base = [BASE, *map(os.path.basename, Job(slot.job).per_base_files())]
        shutil.copytree(slot.job, trial.job, ignore=shutil.ignore_patterns(*of_the_old_base))
        plan = Plan(owned=[], exempt=[], set_up=record.hazirlik)
        yield opening.open_lane(trial.job, trial.worktree, tip, plan, "never", lender).lane
    finally:
        _remove_folders(trial)
