"""What a command does besides testing, which a red or a partial run must not set off.

In `pytest && ./deploy`, the tests guard the deployment. So a run goes past a failure, or runs only
some tests, just where all that follows is known to be a test runner.
"""

import re
from collections.abc import Iterable

from sistem_oss.akis.languages.syntaxes import SYNTAXES
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.reach.calls import Call
from sistem_oss.akis.reach.command_reader import Commands
from sistem_oss.akis.runners import registry
from sistem_oss.akis.syntax.bash.rewrite import AfterFailure

#: These change nothing outside their shell, unless their output goes to a file.
_PASSIVE = {
    *("cd", "pushd", "popd", "pwd", "set", "unset", "shift", "read"),
    *("true", "false", ":", "test", "["),
    *("echo", "printf", "cat", "tee", "grep", "head", "tail", "dirname", "basename", "which"),
}
_CHECKERS = {
    *(tool for syntax in SYNTAXES for checker in syntax.checkers for tool in checker.tools),
    *("black", "isort", "fmt", "gofmt", "vet", "xo", "standard", "tsd", "tstyche", "rubocop"),
}


class Order:
    def __init__(self, command: str, base: Base) -> None:
        self._command, self._base = command, base
        commands = Commands(command, [], base)
        self._calls = [call for call in commands.calls if not call.is_followed]
        tests = [call for call in self._calls if self._is_test(call)]
        start = self._calls.index(tests[0]) if tests else 0
        # A script in another language may start tests, and then anything.
        hiding = [call for call in self._calls[:start] if self._may_hide_tests(call)]
        #: The calls that may depend on the outcome of a test, and are no test runners.
        self._guarded = self._others((*hiding, *self._calls[start:]))
        self.has_tests = bool(tests)
        self.only_tests = not self._others(self._calls)
        #: Whether a script starts several runners, and so may stop between them.
        self.chains_runners = len(tests) > 1 and bool(commands.files or commands.package_scripts)

    @property
    def ends_in_tests(self) -> bool:
        """Whether only test runners follow the first."""
        return self.has_tests and not self._guarded

    @property
    def guarded_work(self) -> list[str]:
        """The programs that the tests guard. Linters and type checkers are not among them."""
        return list(dict.fromkeys(call.tool for call in self._guarded if not _checks(call)))

    @property
    def work_after_the_test(self) -> list[str]:
        """The same. With no runner that avlu knows, the command's first step is the test."""
        if self.has_tests:
            return self.guarded_work
        work = [call for call in self._others(self._calls) if not _checks(call)]
        return list(dict.fromkeys(call.tool for call in work if call.step != work[0].step))

    def after_failure(self, start: int, end: int) -> AfterFailure:
        """What becomes of a stretch of the command, if something before it has failed."""
        others = self._others(call for call in self._calls if start <= call.step[0] < end)
        return "stop" if not all(map(_checks, others)) else "skip" if others else "run"

    def _others(self, calls: Iterable[Call]) -> list[Call]:
        return [call for call in calls if call.tool not in _PASSIVE and not self._only_tests(call)]

    def _is_test(self, call: Call) -> bool:
        """A command that writes a report to `$AKIS_JUNIT` has said that it is a test runner."""
        words = (self._command[slice(*call.step)], *call.arguments)
        is_reporting = call.tool not in _PASSIVE and any("AKIS_JUNIT" in word for word in words)
        return is_reporting or call.runner is not None

    def _only_tests(self, call: Call) -> bool:
        return self._is_test(call) and not (call.runner and call.runner.does_more(call.arguments))

    def _may_hide_tests(self, call: Call) -> bool:
        paths = (call.folder + word.removeprefix("./") for word in (call.program, *call.arguments))
        words = (word for path in paths for word in re.findall(r"\w++", self._base.text(path)))
        return not (call.tool in _PASSIVE or _checks(call)) and any(
            word in registry.PROGRAMS or word in ("test", "subprocess", "child_process")
            for word in words
        )


def _checks(call: Call) -> bool:
    """`cargo clippy` and `go vet` name the checker in their first argument."""
    is_sub_command = call.tool in registry.PROGRAMS and not _CHECKERS.isdisjoint(call.arguments[:1])
    return call.tool in _CHECKERS or is_sub_command
