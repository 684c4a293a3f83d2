"""A pytest plugin that collects the tests once, and forks to try each mutant on them.

It runs in a copy of the project, in that project's Python. `mutation/forked.py` writes its orders.
"""

import contextlib
import gc
import json
import os
import resource
import select
import signal
import sys
import time
from types import CodeType, FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# A test that takes this much longer than it did is in an endless loop.
_TIMES_SLOWER, _SPARE_SECONDS = 5, 0.5


def pytest_load_initial_conftests(early_config: "Any") -> None:
    # Of several pytest runs in one command, the first takes the orders.
    folder = os.environ.pop("_AVLU_MUTANTS", "")
    if folder and not os.path.getsize(os.path.join(folder, "outcomes")):
        early_config.pluginmanager.register(_Trial(folder))


class _Trial:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        with open(os.path.join(folder, "orders.json")) as file:
            self._orders = json.load(file)
        self._lines: Any = sys.modules["avlu_lines"]
        self._most_seconds = self._orders["seconds"] * (os.cpu_count() or 1)
        self._has_failed = False
        #: For each test that passes: its time, and the numbers of the mutants that it reaches.
        self._known: dict[Any, tuple[float, set[int]]] = {}
        self._surveyed: set[bool] = set()

    def pytest_cmdline_main(self, config: "Any") -> None:
        # xdist's workers and a coverage report would only cost time here.
        vars(config.option).update(numprocesses=0, dist="no", tx=[], no_cov=True, tbstyle="no")

    def pytest_runtest_logreport(self, report: "Any") -> None:
        self._has_failed |= report.failed

    def pytest_runtestloop(self, session: "Any") -> bool:
        self._session = session
        self._functions = [each for each in gc.get_objects() if type(each) is FunctionType]
        # Or each child would copy the whole heap when it first collects garbage.
        gc.freeze()
        missed: set[tuple[str, int]] = set()
        for number, mutant in enumerate(self._orders["mutants"]):
            lines = {(mutant["path"], line) for line in mutant["lines"]}
            outcome = "left" if lines & missed else self._try(number, mutant)
            missed |= lines if outcome in ("missed", "unreached") else set()
            with open(os.path.join(self._folder, "outcomes"), "a") as file:
                file.write(f"{outcome}\n")
        return True

    def _try(self, number: int, mutant: "Any") -> str:
        outcome = "unreached"
        for are_new in (True, False):
            tests = [test for test in self._session.items if self._is_new(test) == are_new]
            if are_new not in self._surveyed:
                self._surveyed.add(are_new)
                self._survey(tests)
            reaching = [test for test in tests if number in self._known.get(test, (0, ()))[1]]
            outcome = self._run_mutant(mutant, reaching) if reaching else outcome
            if outcome in ("noticed", "left"):
                return outcome
        return outcome if self._known else "left"

    def _is_new(self, test: "Any") -> bool:
        return getattr(test, "originalname", test.name) in self._orders["new_tests"]

    def _survey(self, tests: "list[Any]") -> None:
        def work() -> "Iterator[Any]":
            for test, following in _pairs(tests):
                self._lines.forget()
                started = time.perf_counter()
                has_passed = self._passes(test, following)
                spans = enumerate(mutant["marks"] for mutant in self._orders["mutants"])
                reached = [n for n, (a, b) in spans if self._lines.marks.find(b"\1", a, b) >= 0]
                yield has_passed and [time.perf_counter() - started, reached]

        with _child(work, self._most_seconds) as answer:
            for test in tests:
                found = answer(None)
                if found:
                    self._known[test] = (found[0], set(found[1]))

    def _run_mutant(self, mutant: "Any", tests: "list[Any]") -> str:
        with open(mutant["path"], "rb") as file:
            original = file.read()
        text = original.decode("utf-8-sig")
        text = text[: mutant["start"]] + mutant["replacement"] + text[mutant["end"] :]

        def work() -> "Iterator[Any]":
            yield _swap(self._functions, mutant["path"], original, text.encode())
            for test, following in _pairs(tests):
                has_passed = self._passes(test, following)
                if not has_passed:
                    with contextlib.suppress(Exception):
                        self._session._setupstate.teardown_exact(None)
                yield has_passed

        # A module that is imported late, or by a child process, is read from the disk.
        holding = _holding(mutant["path"], text.encode(), original)
        with holding, _child(work, self._most_seconds) as answer:
            if not answer(None):
                return "left"
            # The first test also sets up the fixtures that another test paid for in the survey.
            slowest = max(seconds for seconds, _ in self._known.values())
            limits = (_SPARE_SECONDS + slowest + _TIMES_SLOWER * self._known[t][0] for t in tests)
            return "missed" if all(map(answer, limits)) else "noticed"

    def _passes(self, test: "Any", following: "Any") -> bool:
        self._has_failed = False
        test.config.hook.pytest_runtest_protocol(item=test, nextitem=following)
        return not self._has_failed


vars(_Trial.pytest_cmdline_main)["pytest_impl"] = {"tryfirst": True}
vars(_Trial.pytest_runtestloop)["pytest_impl"] = {"tryfirst": True}


def _pairs(tests: "list[Any]") -> "Iterator[tuple[Any, Any]]":
    return zip(tests, [*tests[1:], None])  # noqa: B905


@contextlib.contextmanager
def _holding(path: str, content: bytes, afterwards: bytes) -> "Iterator[None]":
    def put(data: bytes) -> None:
        mode = os.stat(path).st_mode
        # A new file, so that nothing is written through a link.
        os.unlink(path)
        with open(path, "xb") as file:
            file.write(data)
        os.chmod(path, mode)

    put(content)
    try:
        yield
    finally:
        put(afterwards)


@contextlib.contextmanager
def _child(
    work: "Callable[[], Iterator[Any]]", most_seconds: int
) -> "Iterator[Callable[[float | None], Any]]":
    """Yields a function that waits so many seconds for the next thing that `work` yields."""
    reading, writing = os.pipe()
    dumps, pid = json.dumps, os.fork()
    if not pid:
        try:
            os.setpgid(0, 0)
            # Only on Linux can avlu's watcher find this group, should avlu be killed.
            with contextlib.suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
            for answer in work():
                os.write(writing, dumps(answer).encode() + b"\n")
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb", buffering=0) as pipe:

        def next_answer(seconds: "float | None") -> "Any":
            return select.select([pipe], [], [], seconds)[0] and json.loads(pipe.readline() or "0")

        try:
            yield next_answer
        finally:
            for kill in (os.kill, os.killpg):
                with contextlib.suppress(OSError):
                    kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _swap(functions: "list[FunctionType]", path: str, old: bytes, new: bytes) -> bool:
    """Give each living function of a file its new code. False if that cannot be done."""
    name = os.path.basename(path)
    try:
        before, after = (
            dict(_codes(compile(t, path, "exec", dont_inherit=True))) for t in (old, new)
        )
        places = {(code.co_name, code.co_firstlineno): place for place, code in before.items()}
        for function in functions:
            code = function.__code__
            if code.co_filename.endswith(name) and os.path.realpath(code.co_filename) == path:
                function.__code__ = after[places[code.co_name, code.co_firstlineno]]
    except (SyntaxError, ValueError, KeyError):
        return False
    return True


def _codes(code: CodeType, place: str = "") -> "Iterator[tuple[str, CodeType]]":
    """Each with a name that stays the same when lines move."""
    names = []
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        names.append(inner.co_name)
        own = f"{place}/{inner.co_name}#{names.count(inner.co_name)}"
        yield own, inner
        yield from _codes(inner, own)
