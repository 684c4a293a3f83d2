"""What a search could not look at, so that a short answer is never a silent one."""

from collections.abc import Container

from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.kasa import states
from sistem_oss.kasa.scope import gaps
from sistem_oss.kasa.scope.listing import DEPENDENCIES


def unread(index: Index) -> dict[str, list[str]]:
    """By reason, the files and folders that were not read."""
    return gaps.collect(index.vault.root, index.passed_over, index.table.paths)


def counts(index: Index, searched: Container[str]) -> dict[str, int]:
    """By reason, how much was left out. Notes with the codes in `searched` were not."""
    held = {code: n for code, n in index.table.held_back.items() if code not in searched}
    files = {reason: len(paths) for reason, paths in unread(index).items()}
    # Nobody misses a package's README in a search of their notes.
    files.pop(DEPENDENCIES, None)
    return held | files


def in_words(by_reason: dict[str, int]) -> str:
    meanings = states.MEANINGS | gaps.MEANINGS
    return ", ".join(f"{count:,} {meanings[reason]}" for reason, count in by_reason.items())
