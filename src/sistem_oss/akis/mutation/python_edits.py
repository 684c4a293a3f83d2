"""Ways to break new Python code."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator, Set

from sistem_oss.akis.mutation.mutant import BOUNDARIES, LOGS, Mutant, at_boundary
from sistem_oss.akis.tracing.source import Source

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_OPPOSITES = {"==": "!=", "!=": "==", "+": "-", "-": "+", "*": "+", "/": "*", "//": "*"}
_OPPOSITES |= {"and": "or", "or": "and", "in": "not in", "not in": "in", "is": "is not"}
_OPPOSITES |= {"is not": "is"}
_DROPPED = (ast.AugAssign, ast.Raise, ast.Delete, ast.Expr)


@functools.lru_cache(maxsize=4)
def _tree(source: Source) -> ast.Module | None:
    return _parsed(source.new) if source.suffix == "py" else None


def _parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def broken(source: Source, lines: Set[int]) -> Iterator[Mutant]:
    """Whole functions first, since one finding then stands for all their lines."""
    tree = _tree(source)
    edits = _Edits(source, lines)
    for mutant in edits.within(tree, set()) if tree else ():
        around = function_around(mutant)
        yield mutant._replace(reached_by=around and (mutant.reached_by or around))


@functools.lru_cache(maxsize=4)
def _functions(source: Source) -> list[_Function]:
    """Outer ones first."""
    tree = _tree(source)
    return [node for node in ast.walk(tree) if isinstance(node, _Function)] if tree else []


def function_around(mutant: Mutant) -> range | None:
    """The body of the outermost function, if the mutant changes nothing but that."""
    lines = mutant.lines
    for node in _functions(mutant.source):
        body = range(node.body[0].lineno, (node.end_lineno or 0) + 1)
        if lines.start in body and lines[-1] in body:
            is_whole_lines = mutant.start == mutant.source.offset_of(lines.start)
            leaves = re.search(rf"(?m)^[ \t]{{0,{node.col_offset}}}[^\s#]", mutant.replacement)
            return None if is_whole_lines and leaves else body
    return None


def means_the_same(mutant: Mutant) -> bool:
    """Whether it changes only layout, annotations, docstrings and the names of locals."""
    source, start, end = mutant[:3]
    if not (tree := _tree(source)):
        return False
    for node in (*_functions(source), *tree.body):
        if node.lineno <= mutant.lines.start <= (node.end_lineno or 0):
            start = source.offset_of(node.lineno)
            end = max(end, source.offset_of((node.end_lineno or 0) + 1))
            break
    head, tail = source.new[start : mutant.start], source.new[mutant.end : end]
    texts = (source.new[start:end], head + mutant.replacement + tail)
    new, old = (_parsed("if 1:\n" * text.lstrip("\r\n")[:1].isspace() + text) for text in texts)
    return new is not None and old is not None and _essence(new) == _essence(old)


def _essence(tree: ast.Module) -> str:
    tree = _WithoutTypes().visit(tree)
    for function in (node for node in ast.walk(tree) if isinstance(node, _Function)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        stored = dict.fromkeys(node.id for node in names if isinstance(node.ctx, ast.Store))
        given = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        numbers = {name: str(n) for n, name in enumerate(x for x in stored if x not in given)}
        for node in names:
            node.id = numbers.get(node.id, node.id)
    return ast.dump(tree)


class _WithoutTypes(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if _is_text(node) else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.Assign([node.target], self.visit(node.value))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.bases = [base for base in node.bases if ast.unparse(base) != "object"]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: _Function) -> ast.AST | None:
        node.returns = None
        is_stub = any(ast.unparse(mark).endswith("overload") for mark in node.decorator_list)
        return None if is_stub else self.generic_visit(node)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_cast = len(node.args) == 2 and re.fullmatch(r"(\w+\.)?cast", ast.unparse(node.func))
        return self.generic_visit(node.args[1] if is_cast else node)


class _Edits:
    def __init__(self, source: Source, lines: Set[int]) -> None:
        self._source = source
        self._lines = lines

    def within(self, parent: ast.AST, bound: set[str]) -> Iterator[Mutant]:
        """`bound` gathers the names that a function has set so far."""
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, _Function):
                yield from self._emptied(node)
                arguments = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
                yield from self.within(node, arguments)
            elif isinstance(node, ast.stmt) and not self._is_idle(node):
                reach = range(node.lineno, (node.end_lineno or 0) + 1)
                for mutant in (*self._of_statement(node, bound), *self._of_expressions(node)):
                    if mutant.lines.start in self._lines:
                        yield mutant._replace(reached_by=reach)
                yield from self.within(node, set() if isinstance(node, ast.ClassDef) else bound)
            elif not isinstance(node, ast.expr | ast.stmt):
                yield from self.within(node, bound)

    def _is_idle(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            is_guard = re.search("TYPE_CHECKING|__name__|version_info", ast.unparse(node.test))
            return bool(is_guard) or all(map(self._is_idle, node.body + node.orelse))
        is_call = isinstance(node, ast.Expr) and LOGS.match(self._source.new, self._span(node)[0])
        return bool(is_call) or isinstance(node, ast.Assert | ast.Pass) or _is_text(node)

    def _emptied(self, node: _Function) -> Iterator[Mutant]:
        body = [each for each in node.body if not self._is_idle(each)]
        is_new = all(each.lineno in self._source.changed for each in body)
        if len(body) > 1 and is_new and body[0].lineno in self._lines:
            start, end = self._span(body[0])[0], self._span(body[-1])[1]
            yield Mutant(self._source, start, end, "pass", "this function does nothing")

    def _of_statement(self, node: ast.stmt, bound: set[str]) -> Iterator[Mutant]:
        targets = node.targets if isinstance(node, ast.Assign) else []
        names = {each.id for each in targets if isinstance(each, ast.Name)}
        # Without a name's first value the next line fails, which tells nothing.
        sets_again = any(not isinstance(each, ast.Name | ast.Tuple) for each in targets)
        if sets_again or names & bound or isinstance(node, _DROPPED):
            yield self._edit(node, "pass", "this statement is dropped")
        elif isinstance(node, ast.Return) and node.value and not _is_falsy(node.value):
            yield self._edit(node, "return None", "this returns nothing")
        bound |= names

    def _of_expressions(self, statement: ast.stmt) -> Iterator[Mutant]:
        if isinstance(statement, ast.Raise):
            return
        fields = (v for name, v in ast.iter_fields(statement) if name != "annotation")
        tests: list[ast.expr] = []
        for node in (
            statement,
            *(n for v in fields if isinstance(v, ast.expr) for n in ast.walk(v)),
        ):
            if isinstance(node, ast.If | ast.IfExp):
                tests.append(node.test)
                start, end = self._span(node.test)
                negated = f"not ({self._source.new[start:end]})"
                yield self._edit(node.test, negated, "this condition is negated")
            elif isinstance(node, ast.Compare):
                yield from self._swapped(node, node.left, node.comparators[0], node in tests)
            elif isinstance(node, ast.BoolOp):
                yield from self._swapped(node, node.values[0], node.values[1], False)
            elif isinstance(node, ast.BinOp) and not any(map(_is_words, (node.left, node.right))):
                yield from self._swapped(node, node.left, node.right, False)

    def _swapped(
        self, node: ast.expr, left: ast.expr, right: ast.expr, is_negated: bool
    ) -> Iterator[Mutant]:
        start, end = self._span(left)[1], self._span(right)[0]
        found = re.compile(r"[^\s()]+(?: not| in)?").search(self._source.new, start, end)
        if found and found[0] in BOUNDARIES:
            first, last = self._span(node)
            yield from at_boundary(self._source, (first, *found.span(), last), "and 1 / 0 or")
        elif found and found[0] in _OPPOSITES and not is_negated:
            yield Mutant(self._source, *found.span(), _OPPOSITES[found[0]], "this operator changes")

    def _edit(self, node: ast.stmt | ast.expr, replacement: str, action: str) -> Mutant:
        return Mutant(self._source, *self._span(node), replacement, action)

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            start = self._source.offset_of(line)
            # `ast` counts columns in bytes.
            return start + len(self._source.new[start : start + column].encode()[:column].decode())

        return (
            offset(node.lineno, node.col_offset),
            offset(node.end_lineno or 0, node.end_col_offset or 0),
        )


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_falsy(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and not node.value


def _is_words(node: ast.expr) -> bool:
    is_string = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_string or isinstance(node, ast.JoinedStr)
