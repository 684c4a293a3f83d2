"""`susturma`: comments and attributes that silence a checker which the lane's commands run."""

import bisect
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sistem_oss.akis.growth.moved_files import pair_files
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.verdict import Notice, Violation
from sistem_oss.akis.rules.shortcuts.work import Work
from sistem_oss.akis.syntax.source.nodes import spell, walk
from sistem_oss.akis.syntax.source.syntax import Checker, Syntax
from sistem_oss.akis.syntax.source.tree import parse

_EVERY_RULE = "*"


class _Suppression(NamedTuple):
    line: int
    code: str
    """The line of code that it covers. Empty if it covers the file."""
    rules: frozenset[str]


class _File(NamedTuple):
    lines: Counter[str]
    """How often each line of code stands in it."""
    suppressions: list[_Suppression]

    def covered(self) -> Counter[tuple[str, str]]:
        return Counter((s.code, rule) for s in self.suppressions for rule in s.rules)


def suppressions(work: Work) -> Iterator[Violation | Notice]:
    seen = set()
    gone = {file.path: file.old or "" for file in work.files if file.new is None}
    added = {file.path: file.new or "" for file in work.files if gone and file.old is None}
    earlier = functools.cache(lambda: {b: gone[a] for a, b in pair_files(gone, added).items()})
    for file in work.files:
        syntax = syntax_of(file.path, file.old or "", file.new or "")
        if not syntax or not file.new:
            continue
        for checker in syntax.checkers:
            if checker.is_among(work.tools) and _may_silence(file.new, checker):
                new = _read(file.new, syntax, checker)
                old = _read(file.old or earlier().get(file.path, ""), syntax, checker)
                for line, problem, is_violation in _added(old, new, checker.tools[0]):
                    if (file.path, line) not in seen:
                        seen.add((file.path, line))
                        yield (
                            Violation("susturma", file.path, problem, line, "Fix what it reports.")
                            if is_violation
                            else Notice("susturma", file.path, problem, line)
                        )


def _may_silence(text: str, checker: Checker) -> bool:
    return bool(re.search(checker.silences_line, text) or re.search(checker.silences_file, text))


def _added(old: _File, new: _File, tool: str) -> Iterator[tuple[int, str, bool]]:
    before, after = old.covered(), new.covered()
    left = before.copy()
    for line, code, rules in new.suppressions:
        left.subtract((code, rule) for rule in rules)
        gained = [rule for rule in rules if left[code, rule] < 0]
        if not gained or before[code, _EVERY_RULE] > after[code, _EVERY_RULE]:
            continue
        if not code:
            yield line, f"This silences {tool} for the whole file.", True
        elif any(
            new.lines[code] - after[code, rule] < old.lines[code] - before[code, rule]
            for rule in gained
        ):
            yield line, f"This silences {tool} on a line of the base.", True
        else:
            yield line, f"A new line silences {tool}.", False


def _read(text: str, syntax: Syntax, checker: Checker) -> _File:
    tree = parse(text, syntax)
    words = defaultdict(list)
    for token in tree.tokens:
        if token.kind != "comment":
            words[token.last_line].append(token.text)
    code = {line: " ".join(texts).rstrip(" ,;") or "," for line, texts in words.items()}
    numbers = list(code)
    # Each comment or mark: its line, its text, and the line that it is about.
    notes = []
    for token in tree.tokens:
        if token.kind == "comment":
            at = bisect.bisect_left(numbers, token.line)
            notes.append((token.line, token.text, numbers[at] if at < len(numbers) else 0))
    for item in walk(tree.items):
        is_own_mark = (
            item.parts[0].text == syntax.mark and item.parts[1:2] and item.parts[1].text == "!"
        )
        for mark in [item] if is_own_mark else item.marks:
            notes.append((mark.line, spell(mark.parts, strings=True), item.line))
    found = []
    for line, note, about in sorted(notes):
        is_on_top = not numbers or line < numbers[0]
        if match := re.search(checker.silences_file, note):
            # Without rule codes, each wording of such a comment is a rule of its own.
            rules = (
                _rules(match)
                if "codes" in match.groupdict()
                else frozenset([" ".join(note.split())])
            )
            found.append(_Suppression(line, "", rules))
        elif match := re.search(checker.silences_line, note):
            is_whole = is_on_top and re.search(checker.silences_file_from_top, note)
            found.append(
                _Suppression(line, "" if is_whole else code.get(about, ";"), _rules(match))
            )
    return _File(Counter(code.values()), found)


def _rules(match: re.Match[str]) -> frozenset[str]:
    named = match.groupdict().get("codes") or ""
    return frozenset(re.findall(r"[\w@/:-]+", named.partition("reason=")[0]) or [_EVERY_RULE])
