"""A pytest plugin that gives each pytest process its own report in `AKIS_JUNIT`.

It runs in the tested project's interpreter, which may be old and need not have avlu.
"""

import os
import shutil
import tempfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def pytest_cmdline_main(config: "Any") -> None:
    # The variable is taken away so that a pytest which a test starts stays out of the reports.
    mode = os.environ.pop("_AVLU_PYTEST_MODE", None)
    if mode:
        config.pluginmanager.register(_Reporter(config, mode))


class _Reporter:
    def __init__(self, config: "Any", mode: str) -> None:
        self._mode = mode
        self._folder = os.environ["AKIS_JUNIT"]
        self._report = ""
        self._flags = os.environ.get("PYTEST_ADDOPTS", "")
        os.environ["PYTEST_ADDOPTS"] = os.environ["_AVLU_OWN_PYTEST_ADDOPTS"]
        self._written = os.path.abspath(os.path.expandvars(config.option.xmlpath or self._folder))
        if (self._written + os.sep).startswith(self._folder + os.sep):
            self._written = os.path.join(self._folder, os.urandom(8).hex() + ".part")
            config.option.xmlpath = self._written
        if mode == "census":
            config.option.maxfail = 0

    def pytest_sessionstart(self) -> None:
        # The file stays empty if the process exits before its end.
        descriptor, self._report = tempfile.mkstemp(".xml", "pytest-", self._folder)
        os.close(descriptor)

    def pytest_sessionfinish(self, session: "Any") -> None:
        if self._mode == "census":
            # The base may be red, and the commands after this one must be counted too.
            session.exitstatus = 0

    def pytest_unconfigure(self) -> None:
        if self._report and os.path.exists(self._written):
            shutil.copyfile(self._written, self._report)
        os.environ["PYTEST_ADDOPTS"] = self._flags
        os.environ["_AVLU_PYTEST_MODE"] = self._mode
