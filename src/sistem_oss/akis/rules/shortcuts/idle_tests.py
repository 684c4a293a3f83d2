"""`susturma`: a new test that is always skipped, runs alone, or checks and calls nothing."""

import re
from collections.abc import Iterator, Sequence

from sistem_oss.akis.changes.what_is_a_test import in_fixture_folder
from sistem_oss.akis.growth.inline import inline_tests
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules.shortcuts.work import Work
from sistem_oss.akis.syntax.source.nodes import Item, Part, leaves, spell, walk
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tree import parse

_SKIPPED = "This test is always skipped.", "Make it run, or remove it."
_FOCUSED = "This runs one test alone and skips the others.", "Remove the focus."
_IDLE = "This new test checks and calls nothing.", "Give it a check, or remove it."
_CONSTANTS = {"true", "false", "True", "False", "None", "null", "nil", "undefined", "t"}
_NOTHING = re.compile(
    r"|return|(?:(?:let|const|var) )?\w+ :?="
    r"|(?:self )?(?:\. )?(?:assert(?:_eq|Equals?|True|False)?|expect)"
    r"(?: \. \w+| !| not| is| [=<>]+)*"
)


def idle_tests(work: Work) -> Iterator[Violation]:
    known: list[set[object]] = []
    found = []
    for file in work.files:
        syntax = syntax_of(file.path, file.old or "", file.new or "")
        if not syntax or in_fixture_folder(file.path):
            continue
        for text, is_new in (file.old or "", False), (file.new or "", True):
            items = parse(text, syntax).items if file.is_test else inline_tests(text, syntax)
            for item, (problem, advice) in _faults(items, text, syntax):
                body = tuple(block.key for block in item.blocks()) or item.key
                marks: set[object] = {(problem, item.label(syntax)), (problem, body)}
                if is_new:
                    found.append(
                        (marks, Violation("susturma", file.path, problem, item.line, advice))
                    )
                else:
                    known.append(marks)
    # A test that only moved or was retitled is not new: it keeps its title, or else its body.
    for marks, violation in sorted(found, key=lambda each: each[0] not in known):
        if old := max((each for each in known if each & marks), key=marks.__eq__, default=None):
            known.remove(old)
        else:
            yield violation


def _faults(
    items: Sequence[Item], text: str, syntax: Syntax
) -> Iterator[tuple[Item, tuple[str, str]]]:
    for item in items:
        is_test = item.starts_like(syntax.test) and not item.starts_like(r"@[\w.]*fixture")
        body = [statement for block in list(item.blocks())[-1:] for statement in block.items]
        if item.starts_like(syntax.focus):
            yield item, _FOCUSED
        elif any(_skips(piece, syntax) for piece in (*item.marks, item)):
            yield item, _SKIPPED
        elif not is_test:
            if item.holds_definitions or item.title() or item.parts[0].text == "for":
                yield from _faults(body, text, syntax)
        elif any(_skips(statement, syntax) for statement in _until_a_check(body, syntax)):
            yield item, _SKIPPED
        elif _is_idle(item, text):
            yield item, _IDLE


def _skips(item: Item, syntax: Syntax) -> bool:
    return bool(re.match(syntax.always_skipped, spell(item.parts, blocks=False, strings=True)))


def _until_a_check(body: list[Item], syntax: Syntax) -> Iterator[Item]:
    """A skip after a check or a branch may never be reached, or is not all that the test does."""
    for statement in body:
        if any(statement.blocks()) or re.search(syntax.check, statement.head):
            return
        yield statement


def _is_idle(test: Item, text: str) -> bool:
    for block in list(test.blocks())[-1:]:
        # The tree leaves imports out, and a test may exist to import something.
        if re.search(r"\b(?:import|require|use)\b", text[block.start : block.end]):
            return False
        return all(_does_nothing(statement) for statement in block.items)
    return False


def _does_nothing(statement: Item) -> bool:
    """`return`, `x = 1`, and checks of constants such as `expect(true).toBe(true)`."""
    if any(_computes(item.parts) for item in walk([statement])):
        return False
    tokens = (t.text for t in leaves(statement.parts) if t.kind not in ("number", "string"))
    return bool(_NOTHING.fullmatch(" ".join(text for text in tokens if text not in _CONSTANTS)))


def _computes(parts: list[Part]) -> bool:
    """Whether a literal runs code, as `"a b".to_snake_case()` and `f"{price}"` do."""
    return any(
        part.kind in ("string", "number")
        and (after == "." or bool(re.match(r"f.*\{|.*[$#]\{", part.text)))
        for part, after in zip(parts, [*(p.text for p in parts[1:]), ""], strict=True)
    )
