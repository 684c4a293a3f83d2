"""The lines of JavaScript and TypeScript, from what `veri/node_reporter/lines.cjs` reports."""

import contextlib
import functools
import itertools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.akis.tracing import source_maps
from sistem_oss.akis.tracing.source import Seen, Source

#: A statement that compiles to nothing.
TYPES = re.compile(r"(?:export |declare |default )*(?:interface |type[ {]|declare )|export[{*]")
# Without those that a compiler rewrites.
_WORD = re.compile(
    r"\b(?!(?:import|export|default|from|as|const|let|var|function|class|extends|of)\b)\w+"
)
_BUILD_FOLDERS = {"dist", "build", "out", ".output", ".next"}
# What a range of V8 says of the code in it.
_MISSED, _RAN, _UNKNOWN = range(3)
_IN_FUNCTION = 4


class _Place(NamedTuple):
    """Where a changed file lies in a script that ran."""

    offsets: dict[int, list[int]]
    """Of the code of each changed line."""
    start: int
    end: int
    is_mapped: bool


class JavaScriptLines:
    suffixes = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
    tools = frozenset(
        {"node", "npm", "npx", "pnpm", "yarn", "jest", "vitest", "mocha", "ava", "tap", "tape"}
    )

    def __init__(self, folder: Path, sources: list[Source]) -> None:
        self._folder = folder
        self._sources = sources
        self._by_file: dict[str, Source] = {}
        self._roots: set[str] = set()
        self._pairs = functools.cache(_word_pairs_in)
        self._places = functools.cache(self._places_in)

    def prepare(self, run: Run, sources: list[Source]) -> None:
        root = os.path.join(run.project.root, "")
        files = {os.path.normpath(root + source.path): source for source in sources}
        (self._folder / "plan").write_text(json.dumps({"root": root, "files": list(files)}))
        run.env["_AVLU_LINES_NODE"] = str(self._folder)
        self._by_file |= files
        self._roots.add(root)

    @property
    def has_started(self) -> bool:
        return any(self._folder.glob("*.started"))

    def read(self) -> Iterator[tuple[Source, Seen]]:
        states: dict[Source, set[tuple[int, int]]] = {}
        reached_from: dict[Source, dict[int, set[str]]] = {}
        loaded = set()
        for report in self._folder.glob("*.scripts"):
            for row in map(json.loads, report.read_bytes().split(b"\n")[:-1]):
                placed = self._places(row["file"], row["text"]) if "text" in row else None
                groups = [self._from_top(test) for test in row.get("tests", ())]
                for source, place in (placed or {}).items():
                    found = _states(row["functions"], place)
                    states.setdefault(source, set()).update(found)
                    for line in (line for line, state in found if state & _RAN):
                        tests = reached_from.setdefault(source, {}).setdefault(line, set())
                        tests.update(groups)
                if placed is None:
                    loaded.add(row["file"])
        for source in self._sources:
            seen = _seen(source, states.get(source))
            doubt = seen.doubt or self._doubt(source, loaded, seen.is_loaded)
            yield source, seen._replace(doubt=doubt, reached_from=reached_from.get(source, {}))

    def _from_top(self, file: str) -> str:
        return Path(min((file.removeprefix(root) for root in self._roots), key=len)).as_posix()

    def _places_in(self, file: str, script: str) -> dict[Source, _Place] | None:
        """Where the changed files lie in a script. None if that cannot be told."""
        own = self._by_file.get(file)
        if own and (at := script.find(own.new)) >= 0:
            return {own: _verbatim(own, source_maps.line_starts(script[:at])[-1] - 1)}
        origins = source_maps.origins(file, script)
        if own and len(origins) == 1:
            origins = [origins[0]._replace(path=file)]
        found = {}
        for origin in origins:
            if (source := self._by_file.get(origin.path)) and origin.points:
                if origin.text and origin.text.lstrip("\ufeff").split() != source.new.split():
                    return None
                offsets = source_maps.offsets_of_lines(origin, script, source.new, source.changed)
                # A runner's wrapper shares the first line, and the map does not know of it.
                start = max(origin.points[0][0], script.find("\n"))
                found[source] = _Place(offsets, start, origin.points[-1][0], True)
        return found if origins and (not own or own in found) else None

    def _doubt(self, source: Source, unmapped: set[str], is_loaded: bool) -> str:
        stem = source.path.rpartition("/")[2].partition(".")[0]
        for file in unmapped:
            *folders, name = self._from_top(file).split("/")
            is_output = source.suffix != name.rpartition(".")[2] and name.startswith(f"{stem}.")
            is_built = not _BUILD_FOLDERS.intersection(folders).issubset(source.path.split("/"))
            is_built = is_built or (not is_loaded and _is_built_from(source, self._pairs(file)))
            if self._by_file.get(file) is source or is_output or is_built:
                return "it is compiled without a source map that fits it"
        if any(self._folder.glob("*.escaped")):
            return "a test starts a browser, or Node without the run's variables"
        if any(self._folder.glob("*.unfinished")):
            return "a Node process was killed before it could report"
        return ""


def _word_pairs_in(file: str) -> set[tuple[str, str]]:
    with contextlib.suppress(OSError):
        return set(itertools.pairwise(_WORD.findall(Path(file).read_text("utf-8", "replace"))))
    return set()


def _is_built_from(source: Source, theirs: set[tuple[str, str]]) -> bool:
    """A compiler keeps a file's names, and most of their order. A similar file lacks some name."""
    code = " ".join(t.text for t in source.tokens if t.kind != "operator")
    words = _WORD.findall(code)
    pairs = set(itertools.pairwise(words))
    return 2 * len(pairs & theirs) > len(pairs) and set(words) <= {*itertools.chain(*theirs)}


def _verbatim(source: Source, shift: int) -> _Place:
    """Both ends of each line, and its tokens. A line ran if any part of it did."""
    starts = [shift + start for start in source_maps.line_starts(source.new)]
    lines = source.new.split("\n")
    offsets: dict[int, list[int]] = {}
    for token in (token for token in source.tokens if token.line in source.changed):
        start, text = starts[token.line - 1], lines[token.line - 1]
        ends = [start, starts[token.line] - 2 - text.endswith("\r")]
        inner = [start + token.start - source.offset_of(token.line)] if text.isascii() else []
        offsets.setdefault(token.line, ends).extend(inner)
    return _Place(offsets, shift, starts[-1] - 2, False)


def _states(functions: list[dict[str, Any]], place: _Place) -> set[tuple[int, int]]:
    """Each changed line, with each state that a part of it has."""
    spans = []
    for function in functions:
        whole = function["ranges"][0]
        # A runner or a compiler wraps the whole file in a function.
        holds_all = whole["startOffset"] <= place.start and whole["endOffset"] >= place.end
        inside = 0 if holds_all and not function["functionName"].isidentifier() else _IN_FUNCTION
        counted = _RAN if function["isBlockCoverage"] else _UNKNOWN
        for each in function["ranges"]:
            # The head of a function runs when the function is defined.
            start = each["startOffset"] + (place.is_mapped and each is whole and bool(inside))
            spans.append(
                (start, each["endOffset"], inside + (counted if each["count"] else _MISSED))
            )
    states = bytearray(max(place.end, *(end for _, end, _ in spans)) + 2)
    for start, end, state in sorted(spans, key=lambda span: (span[0], -span[1])):
        states[start:end] = bytes([state]) * (end - start)
    return {(line, states[at]) for line, offsets in place.offsets.items() for at in offsets}


def _seen(source: Source, states: set[tuple[int, int]] | None) -> Seen:
    code = source.changed - _lines_of_types(source)
    if states is None:
        missed = code & {token.line for token in source.tokens}
        return Seen(missed=missed, changes_function=bool(missed), is_loaded=False)

    def lines(*wanted: int) -> set[int]:
        return {line for line, state in states if state in wanted} & code

    ran = lines(_RAN, _RAN + _IN_FUNCTION)
    unknown = lines(_UNKNOWN, _UNKNOWN + _IN_FUNCTION) - ran
    return Seen(
        ran,
        lines(_MISSED, _MISSED + _IN_FUNCTION) - ran | unknown,
        lines(_RAN + _IN_FUNCTION) & source.with_words,
        bool(lines(_RAN + _IN_FUNCTION, _MISSED + _IN_FUNCTION) & source.with_words),
        doubt="Node took it from a cache of compiled code" * bool(unknown),
    )


def _lines_of_types(source: Source) -> set[int]:
    if not source.syntax or source.path.endswith((".d.ts", ".d.mts", ".d.cts")):
        return source.changed
    tree = parse(source.new, source.syntax)
    types = [item for item in tree.items if TYPES.match(item.head)]
    types += [item for item in tree.imports if item.head.startswith("import")]
    return {line for item in types for line in range(item.line, item.parts[-1].last_line + 1)}
