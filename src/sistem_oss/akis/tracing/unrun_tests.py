"""The `kosulmayan_test` notices: tests that the writer added, and that checked nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.akis.census.model import function_of
from sistem_oss.akis.census.places import Files
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.languages.registry import has_test_name
from sistem_oss.akis.model.verdict import Notice
from sistem_oss.akis.syntax.source.nodes import Item
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tokens import string_value
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.akis.tracing import changed_files
from sistem_oss.akis.tracing.source import Source
from sistem_oss.ortak.formats.outcomes import Case
from sistem_oss.ortak.secrets.secret_shapes import mask

_KIND = "kosulmayan_test"
_EXPECTS_FAILURE = r"@[\w.]*(?:xfail|expectedFailure)|\w+\.(?:failing|fails)\b"
_NO_TEST = r"@[\w.]*fixture|func Example"
_MISSPELT = r"func test\w*\(\w+\*testing\.T\)\{"
_WITHOUT_BODY = r'(?:it|test)(?:\.todo)?\(""\)'
# The runner fills these in, so that the title does not tell the test's name.
_HAS_PLACEHOLDER = re.compile(r"^f|[%$\\]")


class _Declared(NamedTuple):
    name: str
    item: Item
    may_be_helper: bool = False


def notices(changes: Changes, cases: Sequence[Case]) -> list[Notice]:
    """`cases` are all that the writer's tests gave. Without any, nothing is known."""
    test_files = changed_files.test_files(changes) if cases else []
    ran, skipped = (
        "\n".join({case.name for case in cases if (case.outcome == "skipped") == is_skipped})
        for is_skipped in (False, True)
    )
    mentions = Counter(token.text for source in test_files for token in source.tokens)
    found = []
    for source in test_files:
        if not source.syntax:
            continue
        old = {
            each.name for each in _declared(parse(source.old, source.syntax).items, source.syntax)
        }
        new = _declared(parse(source.new, source.syntax).items, source.syntax)
        is_unrun = not source.old and not _has_results(source, cases)
        # A test of the same name that ran is another one, unless its file imports this one.
        stem = source.path.rpartition("/")[2].partition(".")[0]
        is_apart = is_unrun and has_test_name(source.path) and not _is_imported(stem, test_files)
        own = []
        for name, item, may_be_helper in new:
            if name in old or (may_be_helper and mentions[name] > 1):
                continue
            pattern = rf"(?<!\w){re.escape(name.strip())}(?!\w)"
            if item.starts_like(_EXPECTS_FAILURE):
                problem = "is expected to fail"
            elif re.search(pattern, ran) and not is_apart:
                continue
            else:
                problem = "is skipped" if re.search(pattern, skipped) else "did not run"
            text = f"The new test `{mask(name)[:60]}` {problem}."
            own.append(Notice(_KIND, source.path, text, item.line, item.parts[-1].last_line))
        if own and is_unrun:
            text = "No test in this new file ran."
            own = [Notice(_KIND, source.path, text, own[0].line, own[-1].last_line)]
        found += own
    return found


def _is_imported(stem: str, test_files: list[Source]) -> bool:
    pattern = rf"(?:import|from|require)\b.*\b{re.escape(stem)}\b"
    others = (s for s in test_files if not s.path.rpartition("/")[2].startswith(f"{stem}."))
    return any(re.search(pattern, source.new) for source in others)


def _has_results(source: Source, cases: Sequence[Case]) -> bool:
    files = Files([source.path], lambda _: source.new)
    return any(map(files.holding, {function_of(case) for case in cases if not case.whole_file}))


def _declared(items: Iterable[Item], syntax: Syntax) -> Iterator[_Declared]:
    for item in items:
        name, title = item.name(syntax), item.title()
        if item.starts_like(_MISSPELT):
            yield _Declared(name, item, may_be_helper=True)
        elif re.fullmatch(_WITHOUT_BODY, item.head):
            yield _Declared(string_value(item.groups()[0].items[0].parts[0].text), item)
        elif not item.starts_like(syntax.test):
            # What a helper function declares runs only if it is called.
            if item.holds_definitions or title:
                for block in item.blocks():
                    yield from _declared(block.items, syntax)
        elif name and not item.starts_like(_NO_TEST):
            yield _Declared(name, item)
            # One that is indented by mistake.
            inner = (each for block in item.blocks() for each in block.items if not each.marks)
            for each in (each for each in inner if each.starts_like(r"(?:async )?def test")):
                yield _Declared(each.name(syntax), each, may_be_helper=True)
        elif title and not _HAS_PLACEHOLDER.search(title) and not re.search(r'""\+', item.head):
            yield _Declared(string_value(title), item)
