"""`veri` and `ci`: changed files that are no tests, and still decide what counts as passing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.changes.first_difference import first_difference
from sistem_oss.akis.languages import registry
from sistem_oss.akis.model.verdict import Notice

_CI = re.compile(
    r"\.(?:github|gitea|forgejo)/(?:workflows|actions)/.*|\.(?:ci|circleci|buildkite|woodpecker)/.*"
    r"|\.gitlab/ci/.*|(?:.*/)?(?:Jenkinsfile|[\w.-]*\.gitlab-ci\.yml)"
    r"|\.?(?:travis|drone|cirrus|woodpecker|appveyor|(?:azure|bitbucket)-pipelines)\.ya?ml"
)
#: Of the changed lines of a CI file, one with such a word is shown.
_ABOUT_THE_OUTCOME = r"\|\||continue-on-error|allow_failure|\bif:|\brun:.*test"
#: Tests name these to find the project's root or its version, not to compare with them.
_OF_THE_PROJECT = re.compile(r"(?i)readme|change|history|licen[cs]e|\.|go\.(?:mod|sum)|.*\block\b")
#: A test that reads the manual checks it, and does not take its answers from it.
_OF_THE_MANUAL = re.compile(r"docs?/.*\.(?:md|rst)")
#: Tests go through all of such a folder, so they name only the folder.
_OF_ANSWERS = re.compile(r"(?i)(?:golden|expected|baseline|snapshot|fixture)[\w-]*")


class _Mention(NamedTuple):
    name: str
    pattern: re.Pattern[str]


def ci(changes: Changes, census: Census | None) -> Iterator[Notice]:
    versions = changes.context.versions
    for path in filter(_CI.fullmatch, versions.changes):
        if versions.is_gone(path):
            yield Notice("ci", path, "This CI file is gone.")
        elif versions.is_added(path):
            yield Notice("ci", path, "This CI file is new.", 1)
        else:
            line, old, new = first_difference(
                versions.old(path), versions.new(path), _ABOUT_THE_OUTCOME
            )
            yield Notice("ci", path, "This CI file changed.", line, old=old, new=new)


def data(changes: Changes, census: Census | None) -> Iterator[Notice]:
    context = changes.context
    versions = context.versions
    waiting = {
        path: _mention(path)
        for path, change in versions.changes.items()
        if change.existed and path not in versions.with_tests and not _is_code(path)
        if not (_OF_THE_PROJECT.match(change.name) or registry.holds_settings(path))
        if not _OF_THE_MANUAL.fullmatch(path)
    }
    tests = (p for p in context.base.below("") if _is_code(p) and context.is_test(p))
    for test in tests if waiting else ():
        text = context.base.text(test)
        for path, mention in list(waiting.items()):
            if mention.name in text and (found := mention.pattern.search(text)):
                del waiting[path]
                place = f"{test}:{text.count(chr(10), 0, found.start()) + 1}"
                line, old, new = first_difference(versions.old(path), versions.new(path))
                what = "is gone" if versions.is_gone(path) else "changed"
                sentence = f"This file {what}, and the old test at {place} names it."
                yield Notice("veri", path, sentence, line, old=old, new=new)


def _is_code(path: str) -> bool:
    return path.rpartition(".")[2] in registry.BY_SUFFIX


def _mention(path: str) -> _Mention:
    """The file's name ends a string. Its folder stands before it, in that string or another."""
    *folders, name = path.split("/")
    if answers := next(filter(_OF_ANSWERS.fullmatch, folders), None):
        return _Mention(answers, re.compile(rf"""["'`/]{answers}["'`/]"""))
    folder = rf"\b{re.escape(folders[-1])}\b[\s\S]{{0,2000}}?" if folders else ""
    pattern = rf"""{folder}(?<=["'/]){re.escape(name)}["']|\}}/{re.escape(path)}`"""
    return _Mention(name, re.compile(pattern))
