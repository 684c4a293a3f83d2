"""The changed files that are followed: the source, and the tests."""

from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.tracing.source import Source
from sistem_oss.akis.tracing.tracer import SUFFIXES

_ORIGINS_TRIED = 50


def sources(changes: Changes) -> list[Source]:
    """The product's own code. Only what is new in a moved file counts as changed."""
    is_product = changes.context.versions.is_product
    return [each for each in _written(changes, are_tests=False) if is_product(each.path)]


def test_files(changes: Changes) -> list[Source]:
    return _written(changes, are_tests=True)


def _written(changes: Changes, *, are_tests: bool) -> list[Source]:
    context, base = changes.context, changes.base
    texts = {
        path: changes.text_on_disk(path)
        for path in changes.differing
        if path.rpartition(".")[2].lower() in SUFFIXES
        and not context.changes[path].ignored
        and are_tests == context.is_test_code(context.changes[path])
        and not context.is_configuration(path)
    }
    gone = {path: base.text(path) for path, text in texts.items() if text is None}
    return [
        Source(path, base.text(path) if base.has(path) else _origin(path, text, gone), text)
        for path, text in texts.items()
        if text
    ]


def _origin(path: str, text: str, gone: dict[str, str]) -> str:
    """The text of the deleted file that has most of the lines of a new one."""
    lines, name = set(text.splitlines()), path.rpartition("/")[2]
    near = sorted(gone, key=lambda old: not old.endswith(name))[:_ORIGINS_TRIED]
    shared = {len(lines.intersection(gone[old].splitlines())): gone[old] for old in near}
    most = max(shared, default=0)
    return shared[most] if 2 * most > len(lines) else ""
