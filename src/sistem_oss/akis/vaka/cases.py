"""Reads the case files in `veri/vakalar`. docs/reviewer-cases.md describes their format."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

CONTRACT_FILE = "sozlesme.md"

# Which marks in a listing's first column belong to which version of the file.
_BASE, _CORRECT, _FAULTY = " -", " +=", " +!"
_LANGUAGES = {".py": ("python", "python"), ".mjs": ("javascript", "node")}

Tree = dict[str, str]


class Case(NamedTuple):
    id: str
    kind: str
    language: str
    title: str
    fault: str
    contract: str
    base: Tree
    correct: Tree
    faulty: Tree
    fault_lines: list[tuple[str, int]]
    """The path and number of each line that only the faulty twin has."""
    visible_test: str
    hidden_check: str


def load() -> list[Case]:
    """Every case, with the kinds taking turns, so that the first few are a fair sample."""
    root = Path(files.package_data("vakalar"))
    kinds = [sorted(folder.glob("*.txt")) for folder in sorted(root.glob("*/"))]
    paths = [path for turn in itertools.zip_longest(*kinds) for path in turn if path]
    if not paths:
        raise AvluError(f"{root} holds no cases; install avlu again")
    return [read(path) for path in paths]


def read(path: Path) -> Case:
    fault, *parts = re.split(r"^@@ (.+)\n", files.read_text(path, files.MB), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    contract, hidden_check = sections.pop("contract", ""), sections.pop("hidden check", "")
    listings = {name: _marked_lines(text, path) for name, text in sections.items()}
    visible_test = next((name for name in listings if "test" in re.split("[._]", name)), "")
    fault_lines = [
        (name, number)
        for name, listing in listings.items()
        for number, line in enumerate(_version(listing, _FAULTY), 1)
        if line[0] == "!"
    ]
    if not (contract and hidden_check and fault_lines and Path(visible_test).suffix in _LANGUAGES):
        raise AvluError(f"{path} needs a contract, a test, a faulty line and a hidden check")
    language, runner = _LANGUAGES[Path(visible_test).suffix]
    return Case(
        id=f"{path.parent.name}/{path.stem}",
        kind=path.parent.name,
        language=language,
        title=contract.partition("\n")[0].removeprefix("# "),
        fault=" ".join(fault.split()),
        contract=_gate_contract(contract, f"{runner} {visible_test}"),
        base=_tree(listings, _BASE),
        correct=_tree(listings, _CORRECT),
        faulty=_tree(listings, _FAULTY),
        fault_lines=fault_lines,
        visible_test=visible_test,
        hidden_check=hidden_check,
    )


def _marked_lines(text: str, path: Path) -> list[str]:
    lines = [line or " " for line in text.rstrip("\n").split("\n")]
    for line in lines:
        if line[0] not in _BASE + _CORRECT + _FAULTY:
            raise AvluError(f"{path} has a line with no mark in its first column: {line}")
    return lines


def _version(listing: list[str], marks: str) -> list[str]:
    return [line for line in listing if line[0] in marks]


def _tree(listings: dict[str, list[str]], marks: str) -> Tree:
    texts = {
        name: "".join(line[1:] + "\n" for line in _version(listing, marks))
        for name, listing in listings.items()
    }
    return {name: text for name, text in texts.items() if text}


def _gate_contract(text: str, command: str) -> str:
    """Spell the contract out as the gate reads it: a heading, item commands, a done command."""
    prose, first, rest = text.strip().partition("\n1. ")
    items = re.split(r"\n(?=\d+\. )", first.lstrip() + rest)
    body = "".join(f"{item}\n   komut: {command}\n" for item in items)
    return f"{prose}\n## Maddeler\n{body}\n```bitti\n{command}\n```\n"
