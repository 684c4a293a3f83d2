"""Takes a census: in a worktree that has just opened, from a commit, or for frozen files."""

import functools
import os
import tempfile

from sistem_oss.akis.census import roll
from sistem_oss.akis.census.places import Files, placed, text_on_disk, title_of
from sistem_oss.akis.census.roll import Census, Due, Test
from sistem_oss.akis.execution import shell
from sistem_oss.akis.execution.suite import SuiteRun
from sistem_oss.akis.lane.inspection import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.rules.test_files import has_test_name
from sistem_oss.akis.tree import commit
from sistem_oss.akis.tree.gitignore import DEPENDENCY_FOLDERS
from sistem_oss.akis.tree.manifest import Manifest
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError


def of_worktree(root: str, done: str, module_path: tuple[str, ...] = ()) -> Census | None:
    """None if the done command writes no report."""
    run = _run(root, done, module_path)
    if not (run.reports or run.unfinished):
        return None
    broke_off = bool(run.unfinished or (run.result.code and not run.cases))
    return roll.count(run.cases, broke_off=broke_off)


def of_commit(root: str, manifest: Manifest, done: str) -> Census | None:
    """Runs in a copy of the commit, which borrows only the worktree's installed dependencies."""
    with tempfile.TemporaryDirectory(prefix="avlu-taban-", ignore_cleanup_errors=True) as parent:
        copy = os.path.join(os.path.realpath(parent), os.path.basename(root))
        os.mkdir(copy)
        try:
            commit.export(root, manifest.base, copy, manifest.left_out())
        except OSError as error:
            raise AvluError(
                f"cannot write a copy of the base to {copy}: {error.strerror}"
            ) from None
        for folder in [folder for folder, _, _ in os.walk(copy)]:
            _borrow_dependencies(os.path.join(root, os.path.relpath(folder, copy)), folder)
        # An editable install points at the worktree, so the copy must come first.
        return of_worktree(copy, done, (copy, os.path.join(copy, "src")))


def with_frozen(census: Census, lane: Lane, paths: list[str]) -> Census:
    """`census`, with the tests of the frozen `paths` as they are now. Skipped ones count too."""
    tree = Inspection(lane, full=False)
    run = _run(lane.root, lane.job.required_done())
    text = functools.cache(functools.partial(text_on_disk, lane.root))
    files = Files(paths, lambda path: text(path) + tree.base.text(path))
    now = roll.count([case for case in run.cases if not case.whole_file], broke_off=False).tests
    changed = set(tree.changed)
    tests = {}
    for test, due in now.items():
        # Approving a new version of a file does not demand what the base skipped already.
        path, old = files.holding(test), census.tests.get(test)
        is_excused = old is not None and old.skips > 0 and path in changed
        tests[test] = old if old and is_excused else Due(max(due.passes, 1), 0)
    yielding = set(map(files.holding, now))
    for test, due in census.tests.items():
        # Where a file yields nothing, the run cannot show that a test has left it.
        if (path := files.holding(test)) and path not in yielding and title_of(test) in text(path):
            tests[test] = due
    uncollected = roll.uncollected(run.cases)
    if run.unfinished or not run.reports:
        modules = [path for path in paths if path.endswith(".py") and has_test_name(path)]
        uncollected += [path.removesuffix(".py").replace("/", ".") for path in modules]
    return _merged(census, Census(tests, [], uncollected), files)


def keeping_frozen(census: Census, old: Census, lane: Lane) -> Census:
    """`census`, with the tests of the frozen files as `old` has them."""
    return _merged(census, old, Files(lane.job.frozen, functools.partial(text_on_disk, lane.root)))


def _merged(census: Census, other: Census, files: Files) -> Census:
    tests = {test: due for test, due in census.tests.items() if not files.holding(test)}
    tests |= {test: due for test, due in other.tests.items() if files.holding(test)}

    def names(ours: list[str], theirs: list[str]) -> list[str]:
        kept = {name for name in ours if not files.holding(Test(name, ""))}
        return sorted(kept | {name for name in theirs if files.holding(Test(name, ""))})

    return Census(
        tests,
        names(census.pending, other.pending),
        names(census.frozen_pending, other.frozen_pending),
    )


def _run(root: str, done: str, module_path: tuple[str, ...] = ()) -> SuiteRun:
    cli.warn("Taking the test census: running the done command once.")
    with shell.opened(root) as bash:
        folders = (*module_path, bash.env.get("PYTHONPATH"))
        if module_path:
            bash.env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        run = bash.run(done, census=True)
        if run.result.timed_out:
            raise AvluError(
                f"the done command was still running after {bash.seconds:g} s, so there is no "
                "census; raise AKIS_BITTI_SURE, or go without one by --sayimsiz"
            )
        if run.result.code and not run.reports:
            last_line = bash.output(run.result).strip().rpartition("\n")[2][-300:]
            cli.warn(f"It exited {run.result.code} and wrote no whole test report: {last_line}")
        return run._replace(cases=placed(run.cases, root))


def _borrow_dependencies(source: str, target: str) -> None:
    for name in os.listdir(source) if os.path.isdir(source) else ():
        folder, link = os.path.join(source, name), os.path.join(target, name)
        is_dependency = name in DEPENDENCY_FOLDERS or os.path.isfile(
            os.path.join(folder, "pyvenv.cfg")
        )
        if is_dependency and not os.path.lexists(link):
            os.symlink(folder, link, target_is_directory=True)
