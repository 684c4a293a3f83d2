"""Notes which changed lines run. It is loaded into the tested project's Python, 3.8 or newer.

A changed file gets a probe before each changed statement as it is imported. A probe sets one byte
in a mapped file, which all processes share and which outlasts a crash. It uses no name and no
trace function, so neither the module nor a coverage tool can tell that it is there.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from io import FileIO
from itertools import takewhile
from os import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The layout of the marks, which `tracing/python.py` reads. First come three for the whole run.
_STARTED, _RUNNER_STARTED, _CHILD_ESCAPED = range(3)
# Then each file has these two, and two for each line: run outside a function, and inside one.
_LOADED, _LOADED_WITHOUT_PROBES = range(2)
_PLACEHOLDER = "the marks of avlu"
_RUNNERS = ("_pytest", "unittest")
_IN_FUNCTION = 1  # CO_OPTIMIZED

marks: "Any" = None


def install() -> None:
    global marks
    if not hasattr(sys, "addaudithook"):
        return
    folder = os.environ["_AVLU_LINES_PYTHON"]
    try:
        marks = _mapped(os.path.join(folder, "marks"))
        tracer = _Tracer(_read(os.path.join(folder, "plan")))
    except (OSError, ImportError):
        # The process has outlived its run, or has given up its rights.
        return
    marks[_STARTED] = 1
    usual = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda self, fullname: (  # type: ignore[method-assign]
        tracer.code_with_probes(self, fullname) or usual(self, fullname)
    )
    watchers: dict[str, Any] = {"exec": tracer.executes, "subprocess.Popen": tracer.starts}

    def audit(event: str, details: "Any") -> None:
        if event in watchers:
            try:
                watchers[event](*details)
            except Exception:
                # An error here would fail the call that the test made.
                marks[_CHILD_ESCAPED] = 1

    sys.addaudithook(audit)


def _read(path: str) -> bytes:
    # Not `open`, which a test may have replaced.
    with FileIO(path) as file:
        return file.readall()


def _mapped(path: str) -> "Any":
    import mmap

    class Marks(mmap.mmap):
        def __reduce__(self) -> "Any":
            # A function may be pickled with its constants, to run in a worker.
            return eval, (
                f"getattr(__import__('sys').modules.get({__name__!r}), 'marks', 0)"
                f" or bytearray({len(self)})",
            )

    with FileIO(path, "r+") as file:
        return Marks(file.fileno(), 0)


def _escapes(words: "Any", env: "Any") -> bool:
    """Whether a child is a Python that will not load this module."""
    env = os.environ if env is None else env
    words = [words] if isinstance(words, (str, bytes, os.PathLike)) else words
    words = " ".join(map(os.fsdecode, words)).split()
    is_lost = "_AVLU_LINES_PYTHON" not in env or (
        os.path.dirname(__file__) not in os.fsdecode(env.get("PYTHONPATH", ""))
    )
    for number, word in enumerate(words, 1):
        if os.path.basename(word).startswith(("python", "pypy")):
            flags = takewhile(lambda flag: flag[0] == "-" and flag[1:].isalpha(), words[number:])
            if is_lost or set("".join(flags)) & set("IES"):
                return True
    return is_lost and any(map(_is_python_script, words[:1]))


def _is_python_script(program: str) -> bool:
    for path in (program, os.path.join(sys.prefix, "bin", program)):
        if os.path.isfile(path):
            with FileIO(path) as file:
                head = file.read(400)
            return head.startswith(b"#!") and b"python" in head
    return False


class _Tracer:
    def __init__(self, plan: bytes) -> None:
        self._root, *rows = os.fsdecode(plan).split("\0")
        #: By file name: the path, where its marks start, and the lines that get probes.
        self._files: dict[str, list[tuple[str, int, str]]] = {}
        for row in rows:
            start, lines, path = row.split(" ", 2)
            self._files.setdefault(os.path.basename(path), []).append((path, int(start), lines))
        self._script = os.path.abspath(getattr(sys, "argv", [""])[0])
        self._with_probes: dict[int, Any] = {}

    def _planned(self, path: str) -> "tuple[int, set[int]] | None":
        """A changed file may be loaded by another path, or as an installed copy."""
        found = None
        for own, start, lines in self._files.get(os.path.basename(path), ()):
            try:
                theirs, ours = stat(path), stat(own)
                is_copy = "-packages" in path or not os.path.abspath(path).startswith(self._root)
                if os.path.samestat(theirs, ours):
                    return start, set(map(int, lines.split(",")))
                if is_copy and theirs.st_size == ours.st_size and _read(path) == _read(own):
                    found = start, set(map(int, lines.split(",")))
            except (OSError, ValueError):
                continue
        return found

    def code_with_probes(self, loader: "Any", name: str) -> "Any":
        """None if the module is to be loaded as usual. This code is never cached."""
        if name in _RUNNERS:
            marks[_RUNNER_STARTED] = 1
        planned = self._planned(str(loader.path))
        if not planned or type(loader).source_to_code is not SourceFileLoader.source_to_code:
            return None
        source = loader.get_data(loader.path)
        if b"numba" in source:
            # It compiles a function's bytecode, and would refuse a probe.
            return None
        import ast

        try:
            tree = ast.parse(source, loader.path)
            _add_probes(ast, tree, *planned)
            code = _with_marks(compile(tree, loader.path, "exec", dont_inherit=True))
        except (SyntaxError, ValueError, RecursionError):
            return None
        self._with_probes[id(code)] = code
        return code

    def starts(self, _program: "Any", words: "Any", _folder: "Any", env: "Any") -> None:
        # A launcher such as Poetry asks each interpreter about itself, with -I. That is no test.
        is_own_script = self._script.startswith(self._root) and self._script.endswith(".py")
        if (is_own_script or any(name in sys.modules for name in _RUNNERS)) and _escapes(
            words, env
        ):
            marks[_CHILD_ESCAPED] = 1

    def executes(self, code: "Any") -> None:
        path = getattr(code, "co_filename", "")
        planned = self._planned(path)
        if not planned:
            return
        start = planned[0]
        marks[start + _LOADED] = 1
        if id(code) in self._with_probes:
            return
        if os.path.abspath(path) == self._script and sys.gettrace() is None:
            _follow_script(path, start)
        else:
            marks[start + _LOADED_WITHOUT_PROBES] = 1


def _follow_script(path: str, start: int) -> None:
    """Python compiles its main script by itself, so only a trace function can follow that."""
    import atexit
    import threading

    def trace(frame: "Any", event: str, _: "Any") -> "Any":
        if frame.f_code.co_filename != path:
            return None
        if event == "line" and frame.f_lineno:
            marks[start + 2 * frame.f_lineno + (frame.f_code.co_flags & _IN_FUNCTION)] = 1
        return trace

    def confirm() -> None:
        if sys.gettrace() is not trace:
            marks[start + _LOADED_WITHOUT_PROBES] = 1

    atexit.register(confirm)
    threading.settrace(trace)
    sys.settrace(trace)


def _add_probes(ast: "Any", tree: "Any", start: int, lines: "set[int]") -> None:
    def placed(template: str, line: int, inside: bool, at: "Any") -> "Any":
        """It takes the line of what it stands before, so that a coverage tool sees no new jump."""
        probe = ast.parse(template.format(repr(_PLACEHOLDER), start + 2 * line + inside)).body[0]
        for node in ast.walk(probe):
            node.lineno = node.end_lineno = at.lineno
            node.col_offset = node.end_col_offset = at.col_offset
        return probe

    def before(node: "Any", inside: bool) -> "list[Any]":
        if type(node).__name__ == "match_case":
            test = "match 0:\n case _ if {}.__setitem__({}, 1): pass"
            line = node.pattern.lineno
            return placed(test, line, inside, node.pattern).cases if line in lines else []
        if isinstance(node, ast.ExceptHandler):
            if node.lineno in lines:
                probe = placed("{}.__setitem__({}, 1) or BaseException", node.lineno, inside, node)
                probe.value.values[1] = node.type or probe.value.values[1]
                node.type = probe.value
            return []
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or getattr(node, "module", "") == "__future__":
            return []
        heads = [*getattr(node, "decorator_list", ()), node]
        wanted = [head.lineno for head in heads if head.lineno in lines]
        return [placed("{}[{}] = 1", line, inside, heads[0]) for line in wanted]

    def visit(node: "Any", inside: bool) -> None:
        inside = inside or isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            children = getattr(node, field, [])
            for child in children:
                visit(child, inside)
            children[:] = [each for child in children for each in (*before(child, inside), child)]

    visit(tree, False)


def _with_marks(code: "Any") -> "Any":
    def replaced(constant: "Any") -> "Any":
        if isinstance(constant, type(code)):
            return _with_marks(constant)
        return marks if isinstance(constant, str) and constant == _PLACEHOLDER else constant

    return code.replace(co_consts=tuple(map(replaced, code.co_consts)))
