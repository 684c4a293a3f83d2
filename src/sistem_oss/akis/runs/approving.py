"""Changes a census for files that `kabul` froze, approved or hid."""

import functools
from collections.abc import Collection, Mapping

from sistem_oss.akis.census import check, model
from sistem_oss.akis.census.model import Census, Due, Test
from sistem_oss.akis.census.places import Files, text_on_disk, title_of
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import has_test_name, holds_settings
from sistem_oss.akis.model.terms import GROWING
from sistem_oss.akis.runners.registry import RUNNERS
from sistem_oss.akis.runs import base_run
from sistem_oss.akis.runs.shell import shells
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak import cli
from sistem_oss.ortak.git.entry import EXECUTABLE, FILE, Version


def count_again(changes: Changes) -> SuiteRun:
    cli.warn("Counting the tests of these files: running the done command.")
    return base_run.run_all(shells.in_lane(changes), changes.terms.done)


def with_frozen(
    census: Census,
    changes: Changes,
    run: SuiteRun,
    paths: Collection[str],
    approved: Collection[str] | None = None,
) -> Census:
    """`census`, with the tests of `paths` as `run` shows them. Only `approved` may skip anew."""
    if approved is None:
        # Beside an approved change, a new file is the writer's, not an acceptance test.
        is_gone = any(changes.text_on_disk(path) is None for path in paths)
        is_approval = changes.versions_to_approve(paths) or (
            changes.terms.mode == GROWING and is_gone
        )
        approved = paths if is_approval else ()
    text = functools.cache(functools.partial(text_on_disk, changes.root))
    files = Files(paths, lambda path: text(path) + changes.base.text(path))
    now = _counted(run)
    # A test that the base skipped may stay skipped in a new version of its file, or when moved.
    changed = {path for path in changes.differing if path in paths}
    skipped = {t.name for t, due in census.tests.items() if due.allowed_skips and files.holding(t)}
    tests = {}
    for test, due in now.items():
        path = files.holding(test)
        is_excused = path in approved or (path in changed and test.name in skipped)
        was_red = census.tests[test].was_red if test in census.tests else due.was_red
        owed = due if is_excused else Due(max(due.required_passes, 1), 0)
        tests[test] = owed._replace(was_red=was_red or due.was_red)
    yielding = set(map(files.holding, now))
    for test, due in census.tests.items():
        # Where a file yields nothing, the run cannot show that a test has left it.
        if (path := files.holding(test)) and path not in yielding and title_of(test) in text(path):
            tests[test] = due
    tests = _unbuilt(run, {path: text(path) for path in paths}, changes, census) | tests
    if lost := _lost_with(changed, census, run, changes):
        cli.warn(f"{len(lost)} test(s) no longer exist with these versions, such as {min(lost)}.")
        census = census._replace(tests={t: d for t, d in census.tests.items() if t not in lost})
    frozen = Census(tests, [], _unloaded(run, [path for path in paths if text(path)]))
    # A frozen test that does not build yet is red, though the run cannot list it.
    stopped_early = census.stopped_early or run.unfinished
    return _merged(census, frozen, files)._replace(stopped_early=stopped_early)


def _lost_with(paths: set[str], census: Census, run: SuiteRun, changes: Changes) -> set[Test]:
    """The tests that went with a changed fixture, shared base class or runner setting."""
    if run.unfinished or any(c.whole_file and c.outcome == "failed" for c in run.cases):
        return set()
    context, ran = changes.context, check.under_old_names(census, model.tallies(run.cases))
    executed = {test for test, tally in ran.items() if tally.passed or tally.failed}
    missing = {t for t, due in census.tests.items() if due.required_passes and t not in executed}
    lost: set[Test] = set()
    for path in filter(changes.base.has, paths if run.cases else ()):
        if has_test_name(path):
            old, new = changes.base.text(path), changes.text_on_disk(path) or ""
            lost |= {t for t in missing if title_of(t) in old and title_of(t) not in new}
        elif context.is_test(path) or holds_settings(path) or path in context.commands.files:
            return missing
    return lost


def with_hidden(census: Census, changes: Changes, hidden: Mapping[str, bytes]) -> Census:
    """Runs in a copy, since a runner's cache in the lane would give the tests' names away."""
    cli.warn("Counting the hidden tests: running the done command in a copy.")
    with shells.in_copy(changes, lambda: hidden_versions(hidden), is_secret=True) as (bash, _):
        run = base_run.run_all(bash, changes.terms.done)
    files = hidden_files(hidden)
    tests = {
        test: census.tests.get(test) or Due(max(due.required_passes, 1), 0, due.was_red)
        for test, due in _counted(run).items()
        if files.holding(test)
    }
    texts = {path: data.decode(errors="replace") for path, data in hidden.items()}
    tests = _unbuilt(run, texts, changes, census) | tests
    names = [name for name in _unloaded(run, hidden) if files.holding(Test(name, ""))]
    # A test that cannot be traced to its file may be a hidden one too.
    has_others = not _counted(run).keys() <= {*tests, *census.tests}
    may_lack_some = run.unfinished or not run.result.ok or has_others
    return census._replace(hidden=Census(tests, [], names, may_lack_some))


def hidden_versions(hidden: Mapping[str, bytes]) -> dict[str, Version]:
    return {
        path: Version(data, EXECUTABLE if data.startswith(b"#!") else FILE)
        for path, data in hidden.items()
    }


def hidden_files(hidden: Mapping[str, bytes]) -> Files:
    return Files(hidden, lambda path: hidden[path].decode(errors="replace"))


def keeping_frozen(census: Census, old: Census, changes: Changes) -> Census:
    """`census`, with the tests of the frozen and the hidden files as `old` has them."""
    paths = changes.terms.given
    files = Files(paths, lambda path: text_on_disk(changes.root, path) + changes.base.text(path))
    return _merged(census, old, files)._replace(hidden=old.hidden)


def _unbuilt(
    run: SuiteRun, texts: Mapping[str, str], changes: Changes, census: Census
) -> dict[Test, Due]:
    """The tests of files that may not have built, as far as their text tells."""
    declared = (
        Test(*test)
        for path, text in (texts.items() if run.unfinished else ())
        for each in RUNNERS
        for test in each.declared_tests(path, text, changes.context.scripts)
    )
    return {test: census.tests.get(test, Due(1, 0, was_red=True)) for test in declared}


def _counted(run: SuiteRun) -> dict[Test, Due]:
    return model.count([c for c in run.cases if not c.whole_file], stopped_early=False).tests


def _unloaded(run: SuiteRun, paths: Collection[str]) -> list[str]:
    names = model.unloaded(run.cases)
    if run.unfinished or not run.reports:
        modules = [path for path in paths if path.endswith(".py") and has_test_name(path)]
        names += [path.removesuffix(".py").replace("/", ".") for path in modules]
    return names


def _merged(census: Census, other: Census, files: Files) -> Census:
    """What `other` says of `files`, and what `census` says of the rest."""
    tests = {test: due for test, due in census.tests.items() if not files.holding(test)}
    tests |= {test: due for test, due in other.tests.items() if files.holding(test)}

    def names(ours: list[str], theirs: list[str]) -> list[str]:
        kept = {name for name in ours if not files.holding(Test(name, ""))}
        return sorted(kept | {name for name in theirs if files.holding(Test(name, ""))})

    return census._replace(
        tests=tests,
        unloaded=names(census.unloaded, other.unloaded),
        frozen_unloaded=names(census.frozen_unloaded, other.frozen_unloaded),
    )
