"""Which deleted files stand elsewhere now, and what that does to the names of modules."""

import itertools
import re
from collections.abc import Iterator, Mapping, Set

_WORD = re.compile(r"\w+")
#: The share of their words that two files have in common, from which one is the other.
_ALIKE = 0.5
#: How many new files are tried for one that is gone, those with the likest paths first.
_CANDIDATES = 32
#: Such a file has the name of its folder.
_STANDS_FOR_FOLDER = ("__init__", "index", "mod")


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def likeness(one: Set[str], other: Set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1


def pair_files(gone: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """The new path of each file that moved. Both arguments give texts by path."""
    new = {path: (words(path), words(text)) for path, text in added.items()}
    by_name: dict[str, list[str]] = {}
    for path in added:
        by_name.setdefault(_name(path), []).append(path)
    scores = []
    for path, text in gone.items():
        place, content = words(path), words(text)
        others = itertools.islice(added, _CANDIDATES**2)
        near = {*by_name.get(_name(path), ()), *others}
        ranked = sorted(((likeness(place, new[other][0]), other) for other in near), reverse=True)
        for nearness, other in ranked[:_CANDIDATES]:
            if (score := likeness(content, new[other][1])) >= _ALIKE:
                scores.append((score + nearness, path, other))
    pairs: dict[str, str] = {}
    for _, path, other in sorted(scores, reverse=True):
        if path not in pairs and other in new:
            del new[other]
            pairs[path] = other
    return pairs


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(path: str) -> str:
    return _name(path).rpartition(".")[0]


def module_of(path: str) -> list[str]:
    folders, stem = path.split("/")[:-1], _stem(path)
    return folders if stem in _STANDS_FOR_FOLDER else [*folders, stem]


def module_names(old: str, new: str) -> Iterator[tuple[str, str]]:
    """How an import may spell the part of a path that changed, before and after."""
    before, after = module_of(old), module_of(new)
    if "index" in (stems := (_stem(old), _stem(new))) and stems[0] != stems[1]:
        yield stems
    while before[1:] and after[1:] and before[0] == after[0]:
        del before[0], after[0]
    while before[1:] and after[1:] and before[-1] == after[-1]:
        del before[-1], after[-1]
    if len(before) == len(after):
        yield from (pair for pair in zip(before, after, strict=True) if pair[0] != pair[1])
    elif before and after:
        separator = {"py": ".", "rs": "::"}.get(old.rpartition(".")[2], "/")
        yield separator.join(before), separator.join(after)


def carried(path: str, old: str, new: str) -> str:
    """Where `path` would lie, had it moved along with the file that went from `old` to `new`."""
    before, after = old.split("/"), new.split("/")
    del before[-1], after[-1]
    while before and after and before[-1] == after[-1]:
        del before[-1], after[-1]
    folder, new_folder = ("".join(f"{part}/" for part in parts) for parts in (before, after))
    if not path.startswith(folder):
        return path
    # Snapshots are named after their test file.
    stem, new_stem = _stem(old), _stem(new)
    rest = re.sub(rf"\b{re.escape(stem)}\b", lambda _: new_stem, path.removeprefix(folder))
    return new_folder + (rest if stem else path.removeprefix(folder))
