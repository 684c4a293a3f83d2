"""Which changes touch what the test runner loads."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.languages import registry
from sistem_oss.akis.languages.language import LOADED, CommandFacts, Context, Loading
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.terms import GROWING, SETTINGS_FILE, Terms
from sistem_oss.akis.reach.command_reader import Commands
from sistem_oss.ortak.text import fold

#: The keys and the files that only a coverage tool reads.
_OF_COVERAGE = re.compile(
    r"(?:tool\.)?coverage[.:]|(?:tool\.coverage|c8|nyc)\b|\.(?:coverage|c8|nyc)rc"
)
#: pytest only lists its markers, and warns of others.
_CHANGES_NO_RESULT = re.compile(r"pytest(?:\.ini_options)?\.markers$")
_SIDE_PROJECT = re.compile(r"(?:docs?|examples?|website|playground)/")
#: These take their commands from the files of settings.
_TASK_RUNNERS = ("tox", "nox", "hatch", "pdm", "poe", "task")


class Setting(NamedTuple):
    problem: str
    pattern: str = ""
    """Is found in the line that changed."""


class RunnerContext(Context, Protocol):
    terms: Terms

    @property
    def commands(self) -> Commands: ...

    def is_growing_support(self, change: Change) -> bool: ...


class _GatesOwn(Loading):
    """They are read from the base, which the writer's version becomes once it is accepted."""

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        import tomllib

        return {key: value for key, value in tomllib.loads(text).items() if fold(key) == "akis"}


def _shared(change: Change) -> Loading | None:
    return _GatesOwn() if change.path == SETTINGS_FILE else registry.BY_SHARED_FILE.get(change.name)


class Runner:
    def __init__(self, context: RunnerContext) -> None:
        self._context = context
        self._checks = [loading.dangers(context) for loading in registry.LOADINGS]

    def danger(self, change: Change) -> str | None:
        """Why this change could turn a red suite green, if it could."""
        if change.path in self._context.terms.lost:
            return "This project is gone or has moved, so its tests did not run"
        # `python tests/test_x.py` runs a test, which the `test` rule holds to growing only.
        is_growing_test = self._context.terms.mode == GROWING and (
            registry.has_test_name(change.path) and self._context.is_test(change.path)
        )
        if change.path in self._context.commands.files and not is_growing_test:
            return "The contract's commands run this file"
        if self._context.is_growing_support(change):
            return None
        # Fixtures often hold whole projects. Only pytest loads a file from there unasked.
        is_apart = in_fixture_folder(change.path) or self._is_in_a_side_project(change)
        if change.name != "conftest.py" and is_apart:
            return None
        if registry.is_configuration(change.path):
            return LOADED if self._matters(change.name) else None
        if _shared(change):
            setting = self.changed_setting(change)
            return setting.problem if setting else None
        return next(filter(None, (check(change) for check in self._checks)), None)

    def changed_setting(self, change: Change) -> Setting | None:
        """The first test setting that changed in a file which also holds other things."""
        if not (loading := _shared(change)):
            return None

        def settings(text: str) -> dict[str, str]:
            found = loading.test_settings(change.name, text, self._context.commands, original)
            return {key: value for key, value in _flat(found, "") if self._matters(key)}

        original = self._context.base.text(change.path)
        try:
            before = settings(original)
        except (ValueError, RecursionError):
            before = settings(original := "")
        try:
            found = [
                each for text in change.texts() for each in _differences(before, settings(text))
            ]
        except (ValueError, RecursionError) as error:
            found = [Setting(f"Its test settings cannot be read ({error})")]
        if not found or loading.may_change_settings(change, self._context):
            return None
        return found[0]

    def _is_in_a_side_project(self, change: Change) -> bool:
        """Whether these are the settings of documentation or an example that holds no test."""
        context, side = self._context, _SIDE_PROJECT.match(change.path)
        return bool(
            side
            and registry.holds_settings(change.path)
            and not any(folder.startswith(side[0]) for folder in context.commands.folders)
            and change.path not in context.scripts
            and not any(map(context.is_test, context.base.below(side[0])))
        )

    def _matters(self, name: str) -> bool:
        """`name` is that of a file, or a key."""
        if _OF_COVERAGE.match(name):
            return self._measures_coverage
        return not _CHANGES_NO_RESULT.search(name)

    @functools.cached_property
    def _measures_coverage(self) -> bool:
        context, commands = self._context, self._context.commands
        texts = [context.terms.done, *context.terms.item_commands]
        texts += map(context.base.text, commands.files)
        texts += re.findall(r"\baddopts *+= *+(\[[^\]]*+|.*+(?:\n[ \t].*+)*+)", context.scripts)
        if not commands.tools.isdisjoint(_TASK_RUNNERS):
            texts.append(context.scripts)
        is_run = not commands.tools.isdisjoint(("coverage", "c8", "nyc", "tap"))
        return is_run or any(re.search(r"--cov|\bcoverage\b", text) for text in texts)


def _flat(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Each setting by its dotted key. A table is one too: it may make pytest pick the file."""
    if isinstance(value, dict):
        yield key, "a table"
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}" if key else str(name))
    elif value is not None:
        yield key, repr(value)


def _differences(before: dict[str, str], after: dict[str, str]) -> Iterator[Setting]:
    # A new table is told by one of its keys.
    for key in sorted(before.keys() | after.keys(), key=lambda key: (-key.count("."), key)):
        if (old := before.get(key, "")) != (new := after.get(key, "")):
            words = set(re.findall(r"[\w-]+", old)) ^ set(re.findall(r"[\w-]+", new))
            what = "changed" if old and new else "is gone" if old else "is new"
            problem = f"The test setting `{key}` {what}" if key else "Its test settings changed"
            marks = filter(None, [key.rpartition(".")[2], *sorted(words)[:20]])
            yield Setting(problem, rf"\b(?:{'|'.join(map(re.escape, marks))})\b")
