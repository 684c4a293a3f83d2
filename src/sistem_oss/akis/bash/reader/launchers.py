"""Programs that start other programs, and how to read their options."""

from collections.abc import Sequence
from typing import NamedTuple


class Launcher(NamedTuple):
    """Each text field is a list of options or words, with spaces between them."""

    runs: str = "program"
    """What its first operand is: a `program`, a `script` file, a `shell` script, a `task` of
    its task file, a `package` script, or for `lines`, one of several shell commands."""
    verb: str = ""
    """The sub-command that starts something, such as `run` in `uv run`."""
    valued: str = ""
    """Options that take a value which does not matter here."""
    folder: str = ""
    """Options that name the folder to run in."""
    inline: str = ""
    """Options that give code in place of a file."""
    module: str = ""
    """Options that name a module to run."""
    file: str = ""
    """Options that name a file to load."""
    members: str = ""
    """Options that name a member of the workspace to run in."""
    everywhere: str = ""
    """Flags that run it in every member of the workspace."""
    skipped: int = 0
    """How many operands come before the program, such as the seconds of `timeout`."""
    mixed: bool = False
    """Whether its options may also follow its operands, as in `make test -C sub`."""


class Arguments(NamedTuple):
    options: list[tuple[str, str]]
    operands: list[str]

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.options if name in names.split()]


def read(launcher: Launcher, words: Sequence[str]) -> Arguments | None:
    """Split `words` as the launcher would. None if they do not start with its verb."""
    groups = ("valued", "folder", "inline", "module", "file", "members")
    valued = {name for group in groups for name in getattr(launcher, group).split()}
    verbs, skipped = launcher.verb.split()[::-1], launcher.skipped
    found = Arguments([], [])
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--" and not verbs and not skipped:
            break
        if word.startswith("-") or (word[:1] == "+" and launcher.runs == "shell"):
            found.options.extend(_options(word, rest, valued))
            if found.options and found.options[-1][0] in launcher.module.split():
                break
        elif verbs:
            if word != verbs.pop():
                return None
        elif skipped:
            skipped -= 1
        else:
            found.operands.append(word)
            if not launcher.mixed:
                break
    found.operands.extend(reversed(rest))
    return None if verbs else found


def _options(word: str, rest: list[str], valued: set[str]) -> list[tuple[str, str]]:
    """`--name=value`, `--name value`, or letters as in `-kCsub`. `rest` is in reverse order."""
    name, equals, value = word.partition("=")
    if word.startswith("--") or name in valued:
        return [(name, rest.pop() if name in valued and not equals and rest else value)]
    options: list[tuple[str, str]] = []
    for end, letter in enumerate(word[1:], 2):
        if f"-{letter}" in valued:
            return [*options, (f"-{letter}", word[end:] or (rest.pop() if rest else ""))]
        options.append((f"-{letter}", ""))
    return options
