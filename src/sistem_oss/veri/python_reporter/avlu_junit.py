"""A pytest plugin that gives each pytest process its own report in `AKIS_JUNIT`.

It runs in the tested project's interpreter, which may be old and need not have avlu.
"""

import os
import shutil
import sys
import tempfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_INTERNAL_OR_USAGE_ERROR = (3, 4)
_NO_TESTS = 5


def pytest_load_initial_conftests(early_config: "Any") -> None:
    # The variable is taken away so that a pytest which a test starts stays out of the reports.
    mode = os.environ.pop("_AVLU_MODE", None)
    if mode:
        early_config.pluginmanager.register(_Reporter(mode))


def pytest_configure(config: "Any") -> None:
    # A worker of xdist collects for itself.
    if getattr(config, "workerinput", {}).get("avlu_selects"):
        _select(config)


def pytest_runtest_makereport(item: "Any", call: "Any") -> "Iterator[None]":
    """Note whose code skipped a test. pytest replaces unittest's skips while this hook runs."""
    raised = call.excinfo
    yield
    for info in (raised, call.excinfo):
        path = skipped_by(info and info.value)
        if path:
            item.user_properties.append(("avlu_skipped_by", path))
            return


# What `@pytest.hookimpl(hookwrapper=True)` would set.
vars(pytest_runtest_makereport)["pytest_impl"] = {"hookwrapper": True}


def skipped_by(error: "Any") -> str:
    """The innermost file in a skip's traceback that is not part of Python or of a package."""
    found = ""
    while type(error).__name__ in ("Skipped", "XFailed", "SkipTest"):
        frame = error.__traceback__
        while frame:
            path = frame.tb_frame.f_code.co_filename
            installed = "-packages" in path or path.startswith(os.path.dirname(os.__file__))
            if not installed and os.path.isfile(path):
                found = os.path.realpath(path)
            frame = frame.tb_next
        error = error.__context__
    return found


def _top_of(config: "Any") -> str:
    return os.path.realpath(str(getattr(config, "rootpath", None) or config.rootdir))


def _select(config: "Any") -> None:
    if os.environ.get("_AVLU_ONLY"):
        config.pluginmanager.register(_Selector())


class _Selector:
    def __init__(self) -> None:
        self._only = __import__("avlu_only").Selection()

    def pytest_make_collect_report(self, collector: "Any") -> "Any":
        """A test module that holds no selected test is not even imported."""
        is_module = type(collector).__name__ == "Module"
        if is_module and not self._only.has_file(_path_of(collector)):
            return sys.modules["_pytest.runner"].CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
        items[:] = [i for i in items if self._only.has(_path_of(i), i.name.partition("[")[0])]


def _path_of(node: "Any") -> str:
    return str(getattr(node, "path", None) or node.fspath)


class _Reporter:
    def __init__(self, mode: str) -> None:
        self._mode = mode
        self._folder = os.environ["AKIS_JUNIT"]
        # The report stays empty if the process exits before its end.
        descriptor, self._report = tempfile.mkstemp(".pytest", "pytest-", self._folder)
        os.close(descriptor)
        self._written = self._report + ".part"
        self._flags = os.environ.get("PYTEST_ADDOPTS", "")
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("_AVLU_OWN_PYTEST_ADDOPTS", "")
        self._ran = False
        self._broke_off = False
        self._failed_subtests: dict[str, list[tuple[str, str]]] = {}

    def pytest_cmdline_main(self, config: "Any") -> None:
        config.add_cleanup(self._finish)
        asked = os.path.expanduser(os.path.expandvars(config.option.xmlpath or self._folder))
        if os.path.abspath(asked).startswith(self._folder):
            config.option.xmlpath = self._written
        else:
            self._written = os.path.abspath(asked)
        if self._mode == "census":
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True
        elif os.environ.get("_AVLU_FIRST_FAILURE"):
            config.option.maxfail = 1
        with open(os.path.splitext(self._report)[0] + ".rootdir", "wb") as file:
            file.write(os.fsencode(_top_of(config)))
        _select(config)

    def pytest_configure_node(self, node: "Any") -> None:
        node.workerinput["avlu_selects"] = True

    vars(pytest_configure_node).update(pytest_impl={"optionalhook": True})

    def pytest_sessionstart(self, session: "Any") -> None:
        self._ran = True
        # The checkout stays as it is.
        cache = getattr(session.config, "cache", None)
        if hasattr(cache, "_cachedir"):
            vars(cache)["_cachedir"] = type(vars(cache)["_cachedir"])(self._report + ".cache")

    def pytest_runtest_logreport(self, report: "Any") -> None:
        """pytest writes all failed subtests into their test's row, and names none."""
        if report.failed and hasattr(report, "context"):
            failed = self._failed_subtests.setdefault(report.nodeid, [])
            failed.append(("avlu_failed_subtest", report.head_line[len(report.location[2]) :]))
        elif report.when == "teardown":
            report.user_properties += self._failed_subtests.pop(report.nodeid, [])

    vars(pytest_runtest_logreport).update(pytest_impl={"tryfirst": True})

    def pytest_keyboard_interrupt(self) -> None:
        # Also called for pytest.exit(), which may choose the exit code 0.
        self._broke_off = True

    def pytest_sessionfinish(self, session: "Any") -> None:
        self._broke_off |= session.exitstatus in _INTERNAL_OR_USAGE_ERROR
        has_none = os.environ.get("_AVLU_ONLY") and session.exitstatus == _NO_TESTS
        if has_none or os.environ.get("_AVLU_EXITS_ZERO"):
            # A script would stop at a red run, and the runs after it must be counted too.
            session.exitstatus = 0

    def _finish(self) -> None:
        if not self._ran:
            # As with --help, no tests were meant to run.
            os.unlink(self._report)
        elif os.path.exists(self._written):
            # A run that broke off leaves its empty report, and what it did get to beside that.
            shutil.copyfile(self._written, self._report + (".pytest" if self._broke_off else ""))
        os.environ["PYTEST_ADDOPTS"] = self._flags
        os.environ["_AVLU_MODE"] = self._mode
