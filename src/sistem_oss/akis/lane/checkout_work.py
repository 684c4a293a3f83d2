"""Judges the work that a checkout already holds, with no lane to open by hand."""

import contextlib
import glob
import hashlib
import os
import re
import shutil

from sistem_oss import __version__
from sistem_oss.akis.census import storage
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.check import judge
from sistem_oss.akis.lane import approval, opening, plan
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.lane.plan import Plan
from sistem_oss.akis.languages.registry import ECOSYSTEMS
from sistem_oss.akis.manifest import commit, record
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.shell import cache
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import relatives
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders

_NO_PROGRAM = r"\S+: (command )?not found$"
_NO_MODULE = r"No module named [\w.]+$"
_CENSUSES_KEPT = 8
_PACKAGE_FOLDERS = ("", "/lib/*/site-packages", "/Lib/site-packages")


def find_base(root: str, revision: str | None) -> tuple[str, str]:
    """The base commit, and in words how it was chosen."""
    if Store(root).commit("HEAD") is None:
        raise AvluError(f"{root} has no commit yet; commit the project's starting point first")
    if revision:
        named = commit.resolve(root, revision)[0]
        # A branch may have moved on since the work began. That is not part of the work.
        return relatives.merge_base(root, named) or named, f"--taban {revision}"
    branches = relatives.default_branches(root)
    name = branches[0].removeprefix("refs/heads/").removeprefix("refs/remotes/") if branches else ""
    if relatives.current_branch(root) in branches:
        return commit.resolve(root, "HEAD")[0], f"HEAD, since this is {name}"
    if base := relatives.merge_base(root, *branches):
        return base, f"where this work left {name}"
    cause = f"shares no commit with {name}; fetch more history" if name else "has no default branch"
    raise AvluError(f"this checkout {cause}, or name the base with --taban REV")


def verdict(root: str, revision: str | None, asked: Plan, approved: list[str]) -> Verdict:
    base, reason = find_base(root, revision)
    manifest = record.of_work(root, base)
    chosen = plan.completed_from(asked, root, ManifestBase(root, manifest))
    choices = [
        f"Base: {base[:12]} ({reason}).",
        f"Tests: {chosen.done} (from {chosen.done_source}).",
    ]
    with folders.scratch() as folder:
        lane = opening.open_in_place(os.path.join(folder, "job"), root, manifest, chosen)
        _require_work(lane, base, reason)
        cli.warn(f"Judging the work since {base[:12]} with: {chosen.done}")
        _recall_census(lane, base)
        work = _require_work(lane, base, reason)
        if approved:
            hashes = approval.hashes_of(lane, approved).items()
            lane = approval.freeze(lane, {path: digest for path, digest in hashes if path in work})
        lane.is_kept = False
        found = judge(lane)
    if missing := _not_installed(found, has_census=lane.census is not None):
        raise AvluError(
            f"`{chosen.done}` cannot start ({missing}); "
            "install the project's dependencies, or name the command with --bitti"
        )
    if lane.census is None:
        found.summary[0] = found.facts["sayim_notu"] = (
            "Census: none, since the base's run reported no test. Only the exit code counts."
        )
    found.summary[:0] = choices
    found.facts |= {"taban": base, "bitti": chosen.done}
    return found


def _not_installed(found: Verdict, *, has_census: bool) -> str:
    """The words of the output that name a missing program or module, if that is why it failed.

    With a census the tests did start, so a missing module is the writer's fault. Then only a
    missing program counts, and only on the output's last line.
    """
    output = str(found.facts.get("cikti", "")).strip()
    if has_census:
        is_all = all(violation.rule == "bitti" for violation in found.violations)
        missing = re.search(_NO_PROGRAM, output.rpartition("\n")[2]) if is_all else None
    else:
        missing = re.search(f"(?m){_NO_PROGRAM}|{_NO_MODULE}", output)
    return missing[0] if missing else ""


def _require_work(lane: Lane, base: str, reason: str) -> set[str]:
    if not (changed := Inspection(lane, full=False).changed):
        raise AvluError(
            f"nothing has changed since {base[:12]} ({reason}); "
            "to judge commits, name an older base: --taban HEAD~1"
        )
    return set(changed)


def _recall_census(lane: Lane, base: str) -> None:
    """A base's census is kept for next time, unless it lacks tests that an install may bring."""
    entry = os.path.join(cache.of_checkout(lane.root), "censuses", _census_key(lane, base))
    with contextlib.suppress(AvluError, OSError):
        census = storage.read(entry + ".json")
        written = files.read_bytes(entry + ".txt", 64 * files.MB).decode("latin-1")
        base_run.store(lane, base, base_run.BaseRun(census, False, written))
        lane.forget()
        return
    run = base_run.in_copy(lane)
    base_run.store(lane, base, run)
    lane.forget()
    if run.census and run.census.is_complete:
        with contextlib.suppress(AvluError, OSError):
            folder = os.path.dirname(entry)
            if os.path.isdir(folder) and len(os.listdir(folder)) >= 2 * _CENSUSES_KEPT:
                shutil.rmtree(folder)
            os.makedirs(folder, exist_ok=True)
            files.write_atomic(entry + ".txt", run.written.encode("latin-1"))
            files.write_atomic(entry + ".json", storage.render(run.census))


def _census_key(lane: Lane, base: str) -> str:
    """Which tests run, and which skip, depends on what is installed and on the environment."""
    places = [
        entry.path
        for entry in os.scandir(lane.root)
        if entry.is_dir() and any(each.is_dependency_folder(entry.path) for each in ECOSYSTEMS)
    ]
    # An install adds or removes a name in one of these, which moves that folder's time.
    patterns = (glob.escape(place) + below for place in places for below in _PACKAGE_FOLDERS)
    installed = [(p, os.stat(p).st_mtime_ns) for pattern in patterns for p in glob.glob(pattern)]
    environment = {k: v for k, v in os.environ.items() if k not in ("_", "PWD", "OLDPWD", "SHLVL")}
    facts = (__version__, base, lane.job.done, sorted(installed), sorted(environment.items()))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
