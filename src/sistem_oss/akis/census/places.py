"""Which file a test is in. JUnit reports say so in many ways, or not at all."""

import ast
import functools
import posixpath
import re
from collections.abc import Callable, Iterable

from sistem_oss.akis.census.roll import Test


class Files:
    """Finds the tests of a set of files."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], str]) -> None:
        self._paths = list(paths)
        self._read = functools.cache(read)
        # The runner may have started in a subfolder, so any ending of a path may be its name.
        self._by_name: dict[str, str] = {}
        for path in sorted(self._paths, key=len, reverse=True):
            for spelling in (path, posixpath.splitext(path)[0]):
                parts = spelling.split("/")
                self._by_name |= {".".join(parts[n:]): path for n in range(len(parts))}

    def holding(self, test: Test) -> str | None:
        if test.file:
            file = "/" + test.file.replace("\\", "/")
            return next(
                (p for p in self._paths if file.endswith("/" + p) or ("/" + p).endswith(file)), None
            )
        parts = re.split(r"[./\\$]", test.group)
        for end in range(len(parts), 0, -1):
            if path := self._by_name.get(".".join(parts[:end])):
                return path
        return self._by_title(test)

    def _by_title(self, test: Test) -> str | None:
        """Go's, Rust's and most JavaScript runners' reports hold only names that the source has."""
        name = test.name.rpartition("::")[2]
        titles = {name, name.removeprefix(test.group).strip(), name.rpartition(" > ")[2]} - {""}
        marks = [f"{quote}{title}{quote}" for title in titles for quote in "'\"`"]
        marks += [f"{keyword} {name}(" for keyword in ("func", "fn", "void", "Task")]
        others = (path for path in self._paths if not path.endswith(".py"))
        return next((p for p in others if any(mark in self._read(p) for mark in marks)), None)

    def skips_itself(self, test: Test) -> bool:
        """Whether the test's own file accounts for a skip, and not the code under test."""
        path = self.holding(test)
        if path is None or not path.endswith(".py"):
            return path is None or bool(
                re.search(r"skip|todo|ignore|disabled", self._read(path), re.I)
            )
        return test.name in _skipping_functions(self._read(path))


@functools.cache
def _skipping_functions(source: str) -> set[str]:
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):
        return set()
    words = {
        "skip",
        "skipif",
        "skipIf",
        "skipUnless",
        "skipTest",
        "SkipTest",
        "xfail",
        "importorskip",
        "expectedFailure",
    }

    def mentions(*nodes: ast.AST) -> bool:
        fields = (
            getattr(n, field, None)
            for node in nodes
            for n in ast.walk(node)
            for field in ("id", "attr", "arg")
        )
        return not words.isdisjoint(fields)

    def has_unknown_mark(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
        # Such as `@needs_network`, which another file defines.
        marks = (ast.unparse(mark) for mark in node.decorator_list)
        return any(not mark.startswith(("pytest.", "mock.", "patch")) for mark in marks)

    found = set()

    def visit(body: list[ast.stmt], inherited: bool) -> None:
        for node in body:
            # A helper, fixture, table or mark that skips passes that on to whatever names it.
            if isinstance(node, ast.Assign) and mentions(node.value):
                words.update(target.id for target in node.targets if isinstance(target, ast.Name))
                inherited |= "pytestmark" in map(ast.unparse, node.targets)
            elif isinstance(node, ast.ClassDef):
                visit(
                    node.body, inherited or mentions(*node.decorator_list) or has_unknown_mark(node)
                )
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                if mentions(node):
                    words.add(node.name)
                if inherited or mentions(node) or has_unknown_mark(node):
                    found.add(node.name)

    visit(module.body, False)
    return found
