"""Splits a launcher's arguments into its own options and what it starts."""

from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.akis.languages.launcher import Launcher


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
        # `+x` is a shell's option, and `+nightly` chooses cargo's toolchain.
        if word[:1] == "+" and launcher.runs in ("shell", "sub-command"):
            del rest[len(rest) - (word in ("+o", "+O")) :]
        elif word.startswith("-"):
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
