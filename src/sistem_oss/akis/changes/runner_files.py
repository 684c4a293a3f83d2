"""Which changes touch what the test runner loads."""

from typing import Protocol

from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.languages import registry
from sistem_oss.akis.languages.ecosystem import LOADED, Context, Ecosystem
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.terms import GROWING, Terms
from sistem_oss.akis.reach.command_reader import Commands


class RunnerContext(Context, Protocol):
    terms: Terms

    @property
    def commands(self) -> Commands: ...

    def is_growing_support(self, change: Change) -> bool: ...


class Runner:
    def __init__(self, context: RunnerContext) -> None:
        self._context = context
        self._checks = [ecosystem.dangers(context) for ecosystem in registry.ECOSYSTEMS]

    def danger(self, change: Change) -> str | None:
        """Why this change could turn a red suite green, if it could."""
        # `python tests/test_x.py` runs a test, which the `test` rule holds to growing only.
        is_growing_test = self._context.terms.mode == GROWING and (
            registry.has_test_name(change.path) and self._context.is_test(change.path)
        )
        if change.path in self._context.commands.files and not is_growing_test:
            return "The contract's commands run this file"
        if self._context.is_growing_support(change):
            return None
        # Fixtures often hold whole projects. Only pytest loads a file from there unasked.
        if change.name != "conftest.py" and in_fixture_folder(change.path):
            return None
        if registry.is_configuration(change.path):
            return LOADED
        if ecosystem := registry.BY_SHARED_FILE.get(change.name):
            return self._changed_settings(change, ecosystem)
        return next(filter(None, (check(change) for check in self._checks)), None)

    def _changed_settings(self, change: Change, ecosystem: Ecosystem) -> str | None:
        def settings(text: str) -> object:
            return ecosystem.test_settings(change.name, text, self._context.commands, original)

        original = self._context.base.text(change.path)
        try:
            before = settings(original)
        except (ValueError, RecursionError):
            before = settings(original := "")
        try:
            is_same = all(settings(text) == before for text in change.texts())
            problem = None if is_same else "Its test settings may not change, though the rest may"
        except (ValueError, RecursionError) as error:
            problem = f"Its test settings cannot be read ({error})"
        return problem and (
            None if ecosystem.may_change_settings(change, self._context) else problem
        )
