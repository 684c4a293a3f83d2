"""Keeps avlu's part of a variable, such as PYTHONPATH, where a command sets that variable anew."""

from collections.abc import Iterator, Mapping

from sistem_oss.akis.syntax.bash.parser import parse
from sistem_oss.akis.syntax.bash.syntax import Script, Word, commands_in

_SETTERS = {"env", "export", "cross-env"}


def keeping(block: str, separators: Mapping[str, str]) -> str:
    """`NAME=x` becomes `NAME="$_AVLU_NAME<separator>"x`, for each name in `separators`."""
    if not any(f"{name}=" in block for name in separators):
        return block
    for word in sorted(_assignments(parse(block)), key=lambda word: -word.start):
        name = word.text.partition("=")[0]
        end = word.start + len(name) + 1
        if name in separators and block[word.start : end] == f"{name}=":
            separator = separators[name] if word.text != f"{name}=" else ""
            block = f'{block[:end]}"$_AVLU_{name}{separator}"{block[end:]}'
    return block


def _assignments(script: Script) -> Iterator[Word]:
    for command in commands_in(script):
        yield from command.assignments
        if not _SETTERS.isdisjoint(word.text for word in command.words):
            yield from command.words
