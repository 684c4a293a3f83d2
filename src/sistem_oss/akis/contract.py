"""The contract: numbered items, each with a command, and the done command."""

import re
from collections import Counter
from typing import NamedTuple

from sistem_oss.akis import outline
from sistem_oss.ortak.text import fold

_COMMAND = re.compile(r"komut[*_`]*+\s*+:(?:\*\*|__|\*(?=\s))?\s*+(.*)", re.I)
_CODE_SPAN = re.compile(r"(`++)([^`].*?)\1[.,;]?")

NO_ITEMS = "there are no items; put numbered lines under a `## Maddeler` heading"


class Item(NamedTuple):
    number: int
    text: str
    command: str


class Contract(NamedTuple):
    items: list[Item]
    done: str | None
    problems: list[tuple[int, str]]
    """What makes it unusable, each with its line."""


def parse(text: str) -> Contract:
    lines = outline.read(text)
    entries = outline.entries(lines, "maddeler")
    problems = [
        (line.number, "this code block is never closed") for line in lines if not line.closed
    ]
    items = []
    seen: Counter[int] = Counter()
    for entry in entries:
        items.append(Item(entry.number, entry.text, _command(entry)))
        seen[entry.number] += 1
        if seen[entry.number] > 1:
            problems.append((entry.line, f"item {entry.number} appears twice; renumber it"))
        if is_empty(items[-1].command):
            problems.append(
                (entry.line, f"item {entry.number} has no command; add a `komut:` line")
            )
    claimed = {line.number for entry in entries for line in entry.below}
    problems += [
        (line.number, "this `komut:` belongs to no numbered item under `## Maddeler`")
        for line in lines
        if line.number not in claimed and _command_on(line) and (line.section or not entries)
    ]
    blocks = [line for line in lines if _is_done_block(line)]
    problems += [(b.number, "the `bitti` block is empty") for b in blocks if is_empty(b.text)]
    problems += [(b.number, "there is a second `bitti` block; keep one") for b in blocks[1:]]
    return Contract(items, blocks[0].text.strip() if blocks else None, sorted(problems))


def is_empty(command: str) -> bool:
    """A command of only comments would always pass."""
    return all(line.strip()[:1] in ("", "#") for line in command.split("\n"))


def _is_done_block(line: outline.Line) -> bool:
    return "bitti" in fold(line.language or "").split()


def _command_on(line: outline.Line) -> re.Match[str] | None:
    return _COMMAND.fullmatch(outline.undecorated(line.text)) if line.language is None else None


def _command(entry: outline.Entry) -> str:
    """Every `komut:` of the item, each on its line or in the code block that follows it."""
    commands = []
    awaits_block = False
    for line in entry.below:
        if match := _command_on(line):
            command = match[1].strip()
            span = _CODE_SPAN.fullmatch(command) if command.count("`") < 100 else None
            commands.append(span[2].strip() if span else command if command.strip("` ") else "")
            awaits_block = not command
        elif line.text.strip():
            if awaits_block and line.language is not None and not _is_done_block(line):
                commands.append(line.text)
            awaits_block = False
    return "\n".join(commands).strip()
