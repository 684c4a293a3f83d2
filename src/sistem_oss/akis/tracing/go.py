"""Go's lines. `go tool cover` finds the blocks, and an overlay puts a probe in the changed ones.

`-coverpkg` would link each changed package into every test binary, and so run its `init`.
"""

import bisect
import hashlib
import json
import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.tracing.source import Seen, Source
from sistem_oss.ortak.system import process, programs

# The first function is small enough to be inlined.
_PROBE = """
var {name}Seen [{count}]bool

//go:norace
func {name}(block int, label string) {{
	if !{name}Seen[block] {{
		{name}Note(block, label)
	}}
}}

//go:norace
func {name}Note(block int, label string) {{
	{name}Seen[block] = true
	file, err := {name}OS.OpenFile({marks}, {name}OS.O_WRONLY|{name}OS.O_APPEND, 0)
	if err == nil {{
		file.WriteString(label + {name}OS.Getenv("PWD") + "\\n")
		file.Close()
	}}
}}
"""
# Where the project measures coverage itself, Go passes over the overlay for the package under
# test. Its profile then says the rest. A program that is built beside the tests gets no probes,
# since it may be kept.
_SHIM = """\
if [[ $1 == test && $_AVLU_MODE && "$* $GOFLAGS" != *-overlay* ]]; then
  cd -P . && profile=$(mktemp {folder}/profile.XXXXXXXX) || exit
  export GOFLAGS="$GOFLAGS -overlay={overlay}"
  if [[ "$* $GOFLAGS" =~ -coverprofile[=\\ ]([^ ]+) ]]; then
    "$0" "$@"; code=$?
    cp "${{BASH_REMATCH[1]}}" "$profile" 2>/dev/null
    exit $code
  elif [[ " $* $GOFLAGS" == *\\ -cover* ]]; then
    set -- test "-coverprofile=$profile" "${{@:2}}"
  fi
elif [[ $_AVLU_MODE && "$* " =~ ^(run|install|build.*\\ -o)[\\ =] ]]; then
  [[ $* == *@* || $* == */dev/null* ]] || : >{folder}/built
fi"""


class Block(NamedTuple):
    start: tuple[int, int]
    end: tuple[int, int]
    """A line and a column in bytes, both from 1."""
    lines: set[int]
    """The changed lines on which it has code."""


class GoLines:
    suffixes = ("go",)
    tools = frozenset({"go", "gotestsum"})

    def __init__(self, folder: Path, sources: list[Source]) -> None:
        self._folder = folder
        self._sources = sources
        self._blocks: dict[Source, list[Block]] = {}
        self._marks: dict[Source, Path] = {}
        self._roots: set[Path] = set()

    def prepare(self, run: Run, sources: list[Source]) -> None:
        if self.tools.isdisjoint(run.project.tools) or not programs.find("go", run.env):
            return
        # `go tool` takes longer to find the program than the program takes.
        where = process.run(["go", "tool", "-n", "cover"], cwd=run.project.root, env=run.env)
        program = os.fsdecode(where.stdout).strip()
        cover = [program] if os.path.isfile(program) else ["go", "tool", "cover"]
        for source in (each for each in sources if each not in self._blocks):
            self._add_probes(source, run, cover)
        self._roots.add(root := Path(run.project.root))
        replaced = {str(root / s.path): str(self._copy(s)) for s in sources if s in self._blocks}
        overlay = self._folder / "overlay.json"
        overlay.write_text(json.dumps({"Replace": replaced}))
        # GOFLAGS has no way to hold such a path.
        if re.fullmatch(r"[\w/:.+~-]+", overlay.as_posix()):
            folder = shlex.quote(self._folder.as_posix())
            run.shim("go", _SHIM.format(folder=folder, overlay=overlay.as_posix()))

    def _copy(self, source: Source) -> Path:
        return self._folder / f"{_name(source)}.go"

    def _add_probes(self, source: Source, run: Run, cover: list[str]) -> None:
        name, copy = _name(source), self._copy(source)
        copy.write_bytes(source.new.encode())
        argv = [*cover, "-mode=set", f"-var={name}", str(copy)]
        result = process.run(argv, cwd=run.project.root, env=run.env, watched=False)
        # After a line directive, the blocks have another file's numbers.
        if not result.ok or "\n//line " in source.new:
            return
        text, _, table = result.stdout.decode().rpartition(f"var {name} = struct")
        self._blocks[source] = blocks = _blocks(source, table)
        # The compiler's cache holds only while the probe's text, with this path, stays the same.
        marks = self._marks[source] = Path(run.project.cache or self._folder, f"{name}.marks")
        marks.write_bytes(b"")

        def probe(counter: re.Match[str]) -> str:
            block = int(counter[1])
            return f'{name}({block}, "{block} ");' if blocks[block].lines else ""

        text = re.sub(rf"{name}\.Count\[(\d+)\] = 1;", probe, text)
        text = re.sub(r"\A//line .*\n", "", text)
        package = source.tokens[1].end
        copy.write_bytes(
            f'{text[:package]}; import {name}OS "os"{text[package:]}'.encode()
            + _PROBE.format(
                name=name, count=len(blocks), marks=json.dumps(str(marks), ensure_ascii=False)
            ).encode()
        )

    @property
    def has_started(self) -> bool:
        return any(self._folder.glob("profile.*"))

    def read(self) -> Iterator[tuple[Source, Seen]]:
        profiles = "".join(path.read_text("utf-8") for path in self._folder.glob("profile.*"))
        counted = re.findall(r"(?m)^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ [1-9]", profiles)
        for source in self._sources:
            if source not in self._blocks:
                missed = source.changed & _lines_in_functions(source)
                doubt = "`go tool cover` cannot read it" * self.has_started
                yield source, Seen(set(), missed, set(), bool(missed), False, doubt)
                continue
            name = "/" + source.path.rpartition("/")[2]
            theirs = {tuple(map(int, place)) for file, *place in counted if file.endswith(name)}
            yield source, self._seen(source, theirs)

    def _seen(self, source: Source, theirs: set[tuple[int, ...]]) -> Seen:
        blocks, marks = self._blocks[source], self._marks[source]
        hits = re.findall(r"(?m)^(\d+) (.*)$", os.fsdecode(marks.read_bytes()))
        marks.unlink()
        packages = [(blocks[int(block)], self._package(folder)) for block, folder in hits]
        own = posixpath.dirname(source.path)
        packages += [(block, own) for block in blocks if (*block.start, *block.end) in theirs]
        reached_from: dict[int, set[str]] = {}
        for block, package in packages:
            for line in block.lines:
                reached_from.setdefault(line, set()).add(package)
        ran = set(reached_from)
        missed = {line for block in blocks for line in block.lines} - ran
        inside = ran & source.with_words
        doubt = "the command builds a program that may run it" * (self._folder / "built").exists()
        return Seen(ran, missed, inside, bool(ran or missed), True, doubt, reached_from)

    def _package(self, folder: str) -> str:
        return min((f"{folder}/".removeprefix(f"{root}/")[:-1] for root in self._roots), key=len)


def _name(source: Source) -> str:
    return "avlu" + hashlib.sha256(ascii((source.path, source.new)).encode()).hexdigest()[:12]


def _blocks(source: Source, table: str) -> list[Block]:
    """`table` is the variable that `go tool cover` appends to a file."""
    text = source.new
    places = [
        (token.line, len(text[text.rfind("\n", 0, token.start) + 1 : token.start].encode()) + 1)
        for token in source.tokens
        if token.line in source.changed and token.text != "{"
    ]
    blocks = []
    for first, last, packed in re.findall(r"(\d+), (\d+), (0x\w+), //", table):
        columns = int(packed, 16)
        start, end = (int(first), columns & 0xFFFF), (int(last), columns >> 16)
        inside = places[bisect.bisect_left(places, start) : bisect.bisect_left(places, end)]
        blocks.append(Block(start, end, {line for line, _ in inside}))
    return blocks


def _lines_in_functions(source: Source) -> set[int]:
    """As gofmt lays them out."""
    lines: set[int] = set()
    for function in re.finditer(r"(?m)^func .*\{\s*?\n((?:\s.*\n|\n)*+)", source.new):
        first = source.new.count("\n", 0, function.start(1)) + 1
        lines.update(range(first, first + function[1].count("\n")))
    return lines & source.with_words
