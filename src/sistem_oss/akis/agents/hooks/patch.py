"""The writes in one of Codex's `apply_patch` texts."""

import functools
import os
import re

from sistem_oss.akis.agents.hooks.edits import Unpredictable, Write
from sistem_oss.ortak.errors import AvluError

_HEADER = re.compile(r"^[ \t]*+\*\*\* (Add|Update|Delete) File: (.*)\n?", re.M)
_MOVE = re.compile(r"^[ \t]*+\*\*\* Move to: (.*)", re.M)


def writes(text: str) -> list[Write]:
    before, *parts = _HEADER.split(text.replace("\r\n", "\n"))
    if not parts:
        raise AvluError("the hook event's patch names no file")
    moved_into = re.search(r"\bcd\s++(['\"]?)(.{1,4096}?)\1\s*+&&\s*+apply_patch", before[:10_000])
    folder = moved_into[2] if moved_into else ""
    found = []
    for action, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = os.path.join(folder, name.strip())
        lines = body.partition("*** End Patch")[0].removesuffix("\n").split("\n")
        move = _MOVE.search(body)
        if action == "Delete" or move:
            found.append(Write(path, lambda _: None))
        if action != "Delete":
            result = functools.partial(_added if action == "Add" else _updated, lines)
            found.append(
                Write(os.path.join(folder, move[1].strip()) if move else path, result, path)
            )
    return found


def _added(lines: list[str], _old: str) -> str:
    return "".join(line[1:] + "\n" for line in lines if line.startswith("+"))


def _updated(lines: list[str], text: str) -> str:
    text = "\n" + text.removesuffix("\n") + "\n"
    hunks: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        if line.startswith("@@"):
            hunks.append((line[2:].strip(), []))
        elif not line.startswith("***"):
            hunks[-1][1].append(line or " ")
    position = 0
    for anchor, hunk in hunks:
        old, new = ("".join(x[1:] + "\n" for x in hunk if x[0] in marks) for marks in (" -", " +"))
        position = max(position, text.rfind("\n", 0, max(text.find(anchor, position), 0)))
        if old:
            if (start := text.find("\n" + old, position)) < 0:
                raise Unpredictable
            text = text[: start + 1] + new + text[start + 1 + len(old) :]
            position = start + len(new)
        else:
            text += new
    return text[1:]
