"""Finds the projects of a repository, and the one done command that tests them all."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from sistem_oss.akis.languages.registry import TEST_FOLDERS, has_test_name
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.model.paths import folder_of
from sistem_oss.akis.reach.command_reader import Commands
from sistem_oss.akis.reach.order import Order
from sistem_oss.akis.runners.registry import RUNNERS
from sistem_oss.akis.runners.runner import Place, Suite

#: What lies in such a folder is a sample of a project, or someone else's.
_NO_PROJECTS = (
    r"(?i)(?:.*[_-])?(?:example|sample|demo|fixture|template|playground|benchmark|doc|tutorial)s?"
    r"|(?:example|sample|demo|fixture|template)s?[_-].*|test[_-]?data|bench(?:es)?|fuzz|e2e|specs?"
    r"|vendor(?:ed)?|third[_-]?party|external|deps|node_modules|site-packages|[._].*|.*[{$].*"
)
_TEST_TARGET = r"(?m)^(?:[\w.-]++ ++)*?test\b(?![.-])[^=\n]*?:(?!=)"


def find(base: Base, checkout: str) -> list[Suite]:
    """Each project's suite, from the top down. A Makefile counts only where there is no other."""
    paths = list(base.below(""))
    tests = [path for path in paths if has_test_name(path) or _is_in_tests(path)]
    suites: list[Suite] = []
    tested: dict[str, list[str]] = {}
    for folder, language, inner in _candidates(paths):
        if folder.startswith(tuple(tested.get(language, ()))):
            continue
        own = [p[len(folder) :] for p in tests if p.startswith(folder) and not p.startswith(inner)]
        place = Place(base, checkout, folder, own)
        found = (runner.detect(place) for runner in RUNNERS if runner.language == language)
        suite = next(filter(None, found), None)
        if suite and suite.arguments and (not folder or _is_wanted(suite, place, suites)):
            suites.append(suite._replace(only_tests=Order(done_command([suite]), base).only_tests))
            for its_language, covered in _covered(suite, language, base):
                tested.setdefault(its_language, []).append(covered)
    makefiles = map(base.text, ("GNUmakefile", "makefile", "Makefile"))
    if not suites and any(re.search(_TEST_TARGET, text) for text in makefiles):
        return [Suite("", "make", "make", "test")]
    return suites


def lost_manifests(suite: Suite, base: Base, checkout: str) -> list[str]:
    """Those of a project below the top, if the checkout has none of them."""
    language = next((each.language for each in RUNNERS if each.name == suite.runner), "")
    names = {name for each in RUNNERS if each.language == language for name in each.manifests}
    paths = sorted(suite.folder + name for name in names if suite.folder)
    is_there = any(os.path.exists(os.path.join(checkout, path)) for path in paths)
    return [] if is_there else list(filter(base.has, paths))


def done_command(suites: Sequence[Suite]) -> str:
    """Runs each suite in its folder. One that fails does not keep the next from running."""
    steps = [
        f"(cd {shlex.quote(re.sub('^-', './-', folder[:-1]))} && {command})" if folder else command
        for folder, command in ((suite.folder, suite.command) for suite in suites)
    ]
    # A census gets past a failure by itself, as far as only test runners follow.
    if all(suite.only_tests for suite in suites[1:]):
        return " && ".join(steps)
    return "".join(f"{{ {step}; }} || failed=1; " for step in steps) + 'test -z "${failed-}"'


def _candidates(paths: list[str]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """A folder, a language that has a manifest there, and its projects further down."""
    languages = {name: runner.language for runner in RUNNERS for name in runner.manifests}
    tops: dict[str, set[str]] = {language: {""} for language in languages.values()}
    for path in paths:
        if language := languages.get(path.rpartition("/")[2]):
            tops[language].add(folder_of(path))
    for folder in sorted(filter(_may_be_project, set().union(*tops.values()))):
        for language in (language for language in tops if folder in tops[language]):
            inner = (f for f in tops[language] if f.startswith(folder) and f != folder)
            # A folder of tests may have its own requirements, and is no project for that.
            yield folder, language, tuple(f for f in inner if f.split("/")[-2] not in TEST_FOLDERS)


def _may_be_project(folder: str) -> bool:
    names = folder.split("/")[:-1]
    return not (_is_in_tests(folder) or any(re.fullmatch(_NO_PROJECTS, name) for name in names))


def _is_in_tests(path: str) -> bool:
    return not TEST_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def _is_wanted(suite: Suite, place: Place, earlier: list[Suite]) -> bool:
    """Beside a suite at the top, a project that is not even installed is somebody else's."""
    runner = next(runner for runner in RUNNERS if runner.name == suite.runner)
    is_aside = bool(earlier) and not earlier[0].folder
    return runner.has_tests(place) and (not is_aside or runner.is_installed(suite, place))


def _covered(suite: Suite, language: str, base: Base) -> Iterator[tuple[str, str]]:
    """The folders that the suite tests already, each with its language."""
    yield from ((language, folder) for folder in suite.covers)
    for call in Commands(done_command([suite]), [], base).calls:
        if call.runs_tests and call.folder != suite.folder:
            yield call.runner.language if call.runner else language, call.folder
        elif call.runner and call.runner.language != language:
            tops = (word.removeprefix("./").partition("/")[0] for word in call.arguments)
            named = [f for top in tops if any(base.children(f := f"{call.folder}{top}/"))]
            yield from ((call.runner.language, folder) for folder in named or [call.folder])
