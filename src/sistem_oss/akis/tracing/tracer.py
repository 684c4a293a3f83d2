"""Follows the changed source through one run of the tests, or several."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from sistem_oss.akis.runners.run import Project, Run
from sistem_oss.akis.tracing.go import GoLines
from sistem_oss.akis.tracing.javascript import JavaScriptLines
from sistem_oss.akis.tracing.python import PythonLines
from sistem_oss.akis.tracing.source import Seen, Source
from sistem_oss.ortak.system import folders

_LANGUAGES = (PythonLines, JavaScriptLines, GoLines)
_UNTRACED_SUFFIXES = {
    *("rs", "java", "kt", "scala", "cs", "rb", "php", "swift", "dart", "ex"),
    *("c", "cc", "cpp", "pyx", "vue", "svelte", "coffee", "h", "hpp", "lua", "pl", "zig"),
    *("sh", "bash"),
}
_TRACED_SUFFIXES = {suffix for language in _LANGUAGES for suffix in language.suffixes}
SUFFIXES = _TRACED_SUFFIXES | _UNTRACED_SUFFIXES
_RUN_CODE_ELSEWHERE = {"docker", "docker-compose", "podman", "ssh", "bazel", "bun", "deno"}


class Trace(NamedTuple):
    files: dict[Source, Seen]
    seconds: float
    """How long the runs took."""


class _Language(Protocol):
    @property
    def tools(self) -> frozenset[str]:
        """The programs that run its tests."""

    @property
    def has_started(self) -> bool: ...

    def prepare(self, run: Run, sources: list[Source]) -> None: ...

    def read(self) -> Iterator[tuple[Source, Seen]]: ...


class Tracer:
    def __init__(self, folder: str, sources: Iterable[Source]) -> None:
        self._sources = list(sources)
        self._languages: list[tuple[_Language, list[Source]]] = []
        self._projects: list[Project] = []
        self._started = time.monotonic()
        self._altered: set[Source] = set()
        for language in _LANGUAGES:
            own = [s for s in self._sources if s.suffix in language.suffixes and s.syntax]
            if own:
                (place := Path(folder, language.__name__)).mkdir()
                self._languages.append((language(place, own), own))

    def prepare(self, run: Run) -> None:
        """Hand this to each run that is to be followed."""
        self._projects.append(run.project)
        for language, sources in self._languages:
            same = [source for source in sources if _is_on_disk(source, run.project.root)]
            self._altered.update(set(sources).difference(same))
            language.prepare(run, same)

    def finish(self, *, has_results: bool) -> Trace:
        """`has_results`: whether a test runner reported."""
        trace = {}
        for language, _ in self._languages:
            doubt = self._doubt(language, has_results)
            for source, seen in language.read():
                altered = "it ran with other tests inside it" * (source in self._altered)
                trace[source] = seen._replace(doubt=doubt or seen.doubt or altered)
        for source in (each for each in self._sources if each not in trace):
            if source.suffix in _TRACED_SUFFIXES:
                trace[source] = Seen(missed={1}, doubt="it is too long to read")
            else:
                code = source.changed & source.with_words if source.syntax else source.changed
                trace[source] = Seen(missed=code, doubt="its language is not traced")
        return Trace(trace, time.monotonic() - self._started)

    def _doubt(self, language: _Language, has_results: bool) -> str:
        tools = {tool for project in self._projects for tool in project.tools}
        if elsewhere := tools & _RUN_CODE_ELSEWHERE:
            return f"`{min(elsewhere)}` may run it"
        # Only where another language's runner made the results is it sure that none of its own ran.
        if not language.has_started and (tools & language.tools or not has_results):
            return "avlu could not join its test run"
        return ""


def _is_on_disk(source: Source, root: str) -> bool:
    with contextlib.suppress(OSError):
        return Path(root, source.path).read_bytes().decode("utf-8-sig", "replace") == source.new
    return False


@contextlib.contextmanager
def following(sources: Iterable[Source]) -> Iterator[Tracer]:
    with folders.scratch() as folder:
        yield Tracer(folder, sources)
