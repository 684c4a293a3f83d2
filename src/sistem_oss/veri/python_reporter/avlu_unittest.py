"""Reports a unittest run to avlu. It runs in the tested project's Python, which may be old."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
_LOADER_CLASSES = ("_FailedTest", "ModuleSkipped")


def watch(spec: "Any") -> None:
    """Have `unittest` report, once the module that `spec` loads has run."""
    if os.environ.get("_AVLU_REPORTS_ITSELF"):
        return
    load = spec.loader.exec_module

    def exec_module(module: "Any") -> None:
        load(module)
        _Reporter().attach(module)

    spec.loader.exec_module = exec_module


def _tests_in(suite: "Any") -> "Iterator[Any]":
    if hasattr(suite, "id"):
        yield suite
    elif hasattr(suite, "__iter__"):
        for member in suite:
            yield from _tests_in(member)


def _file_of(test_id: str) -> "tuple[str, str]":
    """The file of the module that a test's name starts with, and the rest of the name."""
    module = test_id
    while module and not getattr(sys.modules.get(module), "__file__", None):
        module = module.rpartition(".")[0]
    return (str(sys.modules[module].__file__), test_id[len(module) :]) if module else ("", "")


def _selected(suite: "Any") -> "Iterator[Any]":
    only = __import__("avlu_only").Selection()
    for test in _tests_in(suite):
        is_unloaded = type(test).__name__ in _LOADER_CLASSES
        if is_unloaded or only.has(_file_of(test.id())[0] or ".", test.id()):
            yield test


class _Reporter:
    def __init__(self) -> None:
        self._path = ""
        self._mode = ""
        self._running = False
        self._top = os.path.join(os.environ["_AVLU_ROOT"], "")
        self._is_below_top = os.getcwd().startswith(self._top)
        self._rows: dict[str, dict[str, Any]] = {}

    def attach(self, unittest: "Any") -> None:
        create, run = unittest.TestProgram.createTests, unittest.TextTestRunner.run

        def create_tests(program: "Any", *args: "Any", **options: "Any") -> "Any":
            self._start()
            return create(program, *args, **options)

        def run_tests(runner: "Any", suite: "Any") -> "Any":
            self._start()
            # A run that a test starts is not the suite.
            if self._running or not self._path:
                return run(runner, suite)
            self._running = True
            runner.failfast = runner.failfast and self._mode != "census"
            runner.failfast = runner.failfast or bool(os.environ.get("_AVLU_FIRST_FAILURE"))
            if os.environ.get("_AVLU_ONLY"):
                suite = unittest.TestSuite(_selected(suite))
            make_result = runner._makeResult
            runner._makeResult = lambda: self._listening_to(make_result())
            planned = [test.id() for test in _tests_in(suite)]
            result = run(runner, suite)
            self._finish(planned, result)
            return result

        unittest.TestProgram.createTests = create_tests
        unittest.TextTestRunner.run = run_tests

    def _start(self) -> None:
        if not self._path and os.environ.get("_AVLU_MODE"):
            self._mode = os.environ.pop("_AVLU_MODE")
            os.environ["PYTEST_ADDOPTS"] = os.environ.get("_AVLU_OWN_PYTEST_ADDOPTS", "")
            self._path = os.path.join(os.environ["AKIS_JUNIT"], os.urandom(8).hex() + ".events")
            self._write([])

    def _listening_to(self, result: "Any") -> "Any":
        def listen(method: str) -> None:
            original = getattr(result, method)

            def listener(test: "Any", *details: "Any") -> "Any":
                if method != "addSubTest":
                    self._note(test, _OUTCOMES[method], details[0] if details else None)
                elif details[1]:
                    self._note(test, "failed", details[1], f"[{details[0].id()[len(test.id()) :]}]")
                return original(test, *details)

            setattr(result, method, listener)

        for method in (*_OUTCOMES, "addSubTest"):
            listen(method)
        return result

    def _note(self, test: "Any", outcome: str, detail: "Any", case: str = "") -> None:
        # A skipped subtest stands for its test. Each one that fails is a case of it.
        test = getattr(test, "test_case", test)
        row = self._rows.setdefault(test.id(), self._row(test.id()))
        if outcome == row.get("outcome") == "failed":
            row = self._rows[str(len(self._rows))] = self._row(test.id())
        row["name"] += case
        if type(test).__name__ in _LOADER_CLASSES:
            name = test._testMethodName
            # Discovery imports the product's packages too, and those will never yield a test.
            is_test = name.rpartition(".")[2].startswith("test")
            row.update(group="" if is_test else "import", name=name, whole_file=True)
        elif type(test).__name__ == "_ErrorHolder":
            row.update(group="fixture", name=test.id(), whole_file=True)
        if row.get("outcome") != "failed":
            row["outcome"] = outcome
            if isinstance(detail, tuple):
                last_line = str(detail[1]).strip().split("\n")[-1 if "whole_file" in row else 0]
                row["message"] = f"{detail[0].__name__}: {last_line}"
            row["skipped_by"] = __import__("avlu_junit").skipped_by(sys.exc_info()[1])

    def _row(self, test_id: str) -> "dict[str, Any]":
        group, _, name = test_id.rpartition(".")
        path, rest = _file_of(group)
        if self._is_below_top and path.startswith(self._top) and "-packages" not in path:
            # Two projects of one repository may each have a module of this name.
            group = __import__("avlu_only").dotted(path) + rest
        elif group.startswith("__main__."):
            # A test file that is run as a script goes by its own name.
            script = os.path.basename(getattr(sys.modules["__main__"], "__file__", "__main__"))
            group = os.path.splitext(script)[0] + group[len("__main__") :]
        return {"group": group, "name": name}

    def _finish(self, planned: "list[str]", result: "Any") -> None:
        # These were left out by a class's or a module's set-up. A run that stopped never met them.
        outcome = "skipped" if result.wasSuccessful() else "failed"
        for test_id in [] if result.shouldStop else planned:
            self._rows.setdefault(test_id, {**self._row(test_id), "outcome": outcome})
        is_whole = not (result.shouldStop and result.wasSuccessful())
        self._write([*self._rows.values(), *([{"end": True}] if is_whole else [])])
        if os.environ.get("_AVLU_EXITS_ZERO"):
            result.wasSuccessful = lambda: True
        if os.environ.get("_AVLU_ONLY") and not result.testsRun:
            # Since Python 3.12, a run of no tests fails.
            result.testsRun = 1
        os.environ["_AVLU_MODE"] = self._mode
        self._path, self._running, self._rows = "", False, {}

    def _write(self, rows: "list[dict[str, Any]]") -> None:
        import json

        with open(self._path, "a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
