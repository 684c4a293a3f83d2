"""The contract: numbered items, each with a command, and the done command."""

import re
from collections import Counter
from typing import NamedTuple

from sistem_oss.akis.documents import outline
from sistem_oss.akis.model.terms import Item
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold

_COMMAND = re.compile(r"komut[*_`]*+\s*+:(?:\*\*|__|\*(?=\s))?\s*+(.*)", re.I)
_USE_A_BLOCK = "put the whole command in a code block below an empty `komut:`"

NO_ITEMS = "there are no items; put numbered lines under a `## Maddeler` heading"


class Contract(NamedTuple):
    items: list[Item]
    done: str | None
    problems: list[tuple[int, str]]
    """What makes it unusable, each with its line."""

    def require_usable(self, path: str) -> None:
        for line, problem in self.problems:
            raise AvluError(f"{path}:{line}: {problem}")


def parse(text: str, *, as_bash: bool = False) -> Contract:
    """With `as_bash`, a command that bash could not read is a problem too."""
    lines = outline.read(text)
    entries = outline.entries(lines, "maddeler")
    problems = [
        (line.number, "this code block is never closed") for line in lines if not line.closed
    ]
    items = []
    seen: Counter[int] = Counter()
    for entry in entries:
        seen[entry.number] += 1
        if seen[entry.number] > 1:
            problems.append((entry.line, f"item {entry.number} appears twice; renumber it"))
        command = ""
        try:
            command = _command(entry)
            if is_empty(command):
                raise ValueError("has no command; add a `komut:` line below it")
        except ValueError as error:
            problems.append((entry.line, f"item {entry.number} {error}"))
        items.append(Item(entry.number, entry.text, command))
    claimed = {line.number for entry in entries for line in entry.below}
    problems += [
        (line.number, "this `komut:` belongs to no numbered item under `## Maddeler`")
        for line in lines
        if line.number not in claimed and _command_on(line) and (line.section or not entries)
    ]
    blocks = [line for line in lines if _is_done_block(line)]
    problems += [(b.number, "the `bitti` block is empty") for b in blocks if is_empty(b.text)]
    problems += [(b.number, "there is a second `bitti` block; keep one") for b in blocks[1:]]
    commands = [(entry.line, item.command) for entry, item in zip(entries, items, strict=True)]
    for line, command in (*commands, *((b.number, b.text) for b in blocks)) if as_bash else ():
        problems += [(line, problem) for problem in syntax_problems(command)]
    return Contract(items, blocks[0].text.strip() if blocks else None, sorted(problems))


def syntax_problems(command: str) -> list[str]:
    from sistem_oss.akis.syntax.bash import parser, syntax

    try:
        parser.parse(command)
    except syntax.BashSyntaxError as error:
        return [str(error)]
    return []


def command_hash(command: str) -> str:
    import hashlib

    return hashlib.sha256(command.replace("\r\n", "\n").strip().encode()).hexdigest()


def is_empty(command: str) -> bool:
    """A command of only comments would always pass."""
    return all(line.strip()[:1] in ("", "#") for line in command.split("\n"))


def _is_done_block(line: outline.Line) -> bool:
    return "bitti" in fold(line.language or "").split()


def _command_on(line: outline.Line) -> re.Match[str] | None:
    return _COMMAND.fullmatch(outline.undecorated(line.text)) if line.language is None else None


def _command(entry: outline.Entry) -> str:
    """The item's `komut:`, on its line or in the code block that follows it.

    Raises `ValueError` where it is unclear what was meant to run.
    """
    lines = [line for line in entry.below if line.text.strip()]
    starts = [(n, match) for n, line in enumerate(lines) if (match := _command_on(line))]
    if len(starts) > 1:
        raise ValueError("has a second `komut:`; give it an item of its own, numbered plainly")
    if not starts:
        return ""
    ((position, match),) = starts
    command, following = match[1].strip(), lines[position + 1 :]
    if not command and following and following[0].language is not None:
        return "" if _is_done_block(following[0]) else following[0].text.strip()
    while command.endswith(("\\", "&&", "|")) and following and following[0].language is None:
        command += "\n" + following.pop(0).text.strip()
    if command.strip("`") and following and _hangs_from(following[0], lines[position]):
        raise ValueError(f"has a line below its `komut:` that may be part of it; {_USE_A_BLOCK}")
    if not command.startswith("`") or not command.strip("` "):
        return command if command.strip("` ") else ""
    fence = command[: len(command) - len(command.lstrip("`"))]
    code, closed, remark = command[len(fence) :].partition(fence)
    if not closed or "`" in remark or remark.strip()[:1] not in ("", *".,;(-–—"):
        raise ValueError(f"has more than one piece of code in its `komut:`; {_USE_A_BLOCK}")
    return code.strip()


def _hangs_from(line: outline.Line, above: outline.Line) -> bool:
    """Whether `line` is indented so far that it reads as the rest of `above`."""
    text = line.text.expandtabs(4)
    start = len(above.text.expandtabs(4)) - len(outline.undecorated(above.text).expandtabs(4))
    is_plain = line.language is None and text.lstrip()[:1] not in "-*+•>("
    return is_plain and len(text) - len(text.lstrip()) >= start + 2
