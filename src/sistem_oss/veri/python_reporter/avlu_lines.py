"""Notes which changed lines run. It is loaded into the tested project's Python, 3.8 or newer.

A line that runs sets one byte in a mapped file, which all processes share and which outlasts a
crash. From 3.12 on, Python itself tells of each line once. Before that, a changed file gets a probe
before each changed statement as it is imported. Neither way uses a name or a trace function, so
the module and a coverage tool cannot tell.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from io import FileIO
from itertools import takewhile
from os import stat
from os.path import abspath, basename, samestat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The layout of the marks, which `tracing/python.py` reads. First come three for the whole run.
_STARTED, _RUNNER_STARTED, _CHILD_ESCAPED = range(3)
# Then each file has these two, and two for each line: run outside a function, and inside one.
_LOADED, _LOADED_WITHOUT_PROBES = range(2)
_HERE = os.path.dirname(__file__)
_PLACEHOLDER = "a probe of avlu: "
_RUNNERS = ("_pytest", "unittest")
_IN_FUNCTION = 1  # CO_OPTIMIZED

_MONITORING: "Any" = getattr(sys, "monitoring", None)
# Debuggers, coverage tools, profilers, Hypothesis and CrossHair take the other numbers.
_TOOL = 5

marks: "Any" = None
_probes: "list[Probe]" = []


def install() -> None:
    global marks
    if not hasattr(sys, "audit"):
        return
    folder = os.environ["_AVLU_LINES_PYTHON"]
    try:
        import mmap

        with FileIO(os.path.join(folder, "marks"), "r+") as file:
            marks = mmap.mmap(file.fileno(), 0)
        tracer = _Tracer(_read(os.path.join(folder, "plan")))
    except (OSError, ImportError):
        # The process has outlived its run, or has given up its rights.
        return
    marks[_STARTED] = 1
    audit, system = sys.audit, os.system

    def watched_audit(event: str, *details: "Any") -> None:
        if event == "subprocess.Popen" and len(details) == 4:
            _safely(tracer.starts, details[1], details[3])
        audit(event, *details)

    def watched_system(command: "Any") -> int:
        _safely(tracer.starts, command, None)
        return system(command)

    # Tests of unpicklers pickle it, by this name.
    watched_system.__module__, watched_system.__qualname__ = os.name, "system"
    vars(sys.modules[os.name])["system"] = os.system = watched_system
    sys.audit = watched_audit
    if _MONITORING and not _MONITORING.get_tool(_TOOL):
        tracer.monitor()
    else:
        tracer.probe()


def forget() -> None:
    """From here on, each line is noted anew."""
    marks[:] = bytes(len(marks))
    for probe in _probes:
        probe.ran = False
    if _MONITORING:
        _MONITORING.restart_events()


def _safely(watcher: "Any", *details: "Any") -> None:
    try:
        watcher(*details)
    except Exception:
        # An error here would fail the call that the test made.
        marks[_CHILD_ESCAPED] = 1


class Probe:
    """A constant in the changed code. To ask `ran` costs a quarter of what a mark does."""

    __slots__ = ("marks", "ran")

    def __init__(self) -> None:
        self.marks, self.ran = marks, False
        _probes.append(self)

    def __reduce__(self) -> "Any":
        # A function may be pickled with its constants, to run in a worker.
        idle = "type('', (), {'ran': True, 'marks': {}})"
        return eval, (f"getattr(__import__('sys').modules.get({__name__!r}), 'Probe', {idle})()",)


def _read(path: str) -> bytes:
    # Not `open`, which a test may have replaced.
    with FileIO(path) as file:
        return file.readall()


def _escapes(command: "Any", env: "Any") -> bool:
    """Whether a child is a Python that will not load this module, or starts one."""
    env = os.environ if env is None else env
    command = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
    words = " ".join(map(os.fsdecode, command)).split()
    words += [word for program in words[:2] for word in _launcher(program).split()]
    is_lost = "_AVLU_LINES_PYTHON" not in env or _HERE not in os.fsdecode(env.get("PYTHONPATH", ""))
    for number, word in enumerate(words, 1):
        is_lost |= word.startswith("PYTHONPATH=") and word.count("PYTHONPATH") == 1
        is_lost |= basename(word) == "env" and words[number : number + 1] == ["-i"]
        if basename(word).lower().lstrip('"${').rstrip('"}.0123456789wex') in ("python", "pypy"):
            flags = takewhile(lambda flag: flag[0] == "-" and flag[1:].isalpha(), words[number:])
            if is_lost or set("".join(flags)) & set("IES"):
                return True
    return False


def _launcher(program: str) -> str:
    """All of a shell script, and the first line of any other."""
    for path in filter(os.path.isfile, (program, os.path.join(sys.prefix, "bin", program))):
        with FileIO(path) as file:
            text = file.read(1 << 14).decode("latin-1")
        head = text.partition("\n")[0] * text.startswith("#!")
        return text if path.endswith(".sh") or head.endswith("sh") else head
    return ""


class _Tracer:
    """It knows a changed file by its content, since a test may copy, link, pack or `exec` it."""

    def __init__(self, plan: bytes) -> None:
        self._root, *rows = os.fsdecode(plan).split("\0")
        #: By size: the path, where its marks start, and the lines that get probes.
        self._files: dict[int, list[tuple[str, int, str]]] = {}
        # cloudpickle gives this name to a function that it sends to a worker.
        self._names = {"<dynamic-code>"}
        for row in rows:
            size, start, lines, path = row.split(" ", 3)
            self._files.setdefault(int(size), []).append((path, int(start), lines))
            self._names.add(basename(path))
        self._script = abspath(getattr(sys, "argv", [""])[0])
        self._probed: dict[int, Any] = {}
        self._texts: dict[tuple[str, int, str], bytes] = {}
        self._codes: dict[bytes, Any] = {}

    def _by_path(self, path: str) -> "tuple[str, int, str] | None":
        """Raises `OSError` if there is no such file."""
        theirs = stat(path)
        near = self._files.get(theirs.st_size, ())
        same = [each for each in near if samestat(stat(each[0]), theirs)]
        return next(iter(same or (e for e in near if self._text(e) == _read(path))), None)

    def _by_code(self, code: "Any") -> "tuple[str, int, str] | None":
        names = [
            n.encode() for n in (code.co_name, *code.co_names) if n[0] != "<" and n[:2] != "__"
        ]
        for file in (file for files in self._files.values() for file in files if names):
            text = self._text(file)
            if all(name in text for name in names):
                if text not in self._codes:
                    self._codes[text] = _nested(compile(text, file[0], "exec", dont_inherit=True))
                if code in self._codes[text]:
                    return file
        return None

    def _text(self, file: "tuple[str, int, str]") -> bytes:
        if file not in self._texts:
            self._texts[file] = _read(file[0])
        return self._texts[file]

    def monitor(self) -> None:
        # A last `__del__` may run when this module's names are gone, so the callbacks use none.
        events, off, own, in_function = _MONITORING.events, _MONITORING.DISABLE, marks, _IN_FUNCTION
        sep, starts = os.sep, {}

        def follow(code: "Any") -> None:
            start = self._loads(code)
            for each in _nested(code) if start else ():
                starts[id(each)] = start + (each.co_flags & in_function), each
                _MONITORING.set_local_events(_TOOL, each, events.LINE)

        def begins(code: "Any", _: int) -> "Any":
            is_near = code.co_filename.rpartition(sep)[2] in self._names
            if (is_near or code.co_name == "<module>") and id(code) not in starts:
                _safely(follow, code)
            return off

        def runs(code: "Any", line: int) -> "Any":
            at = starts[id(code)][0] + 2 * line
            # A tool that compiles the file anew may give it lines that it does not have.
            own[at : at + 1] = b"\1" * (at < len(own))
            return off

        _MONITORING.use_tool_id(_TOOL, __name__)
        _MONITORING.register_callback(_TOOL, events.PY_START, begins)
        _MONITORING.register_callback(_TOOL, events.LINE, runs)
        _MONITORING.set_events(_TOOL, events.PY_START)

    def probe(self) -> None:
        usual = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, fullname: (  # type: ignore[assignment,method-assign]
            self._code_with_probes(loader) or usual(loader, fullname)
        )

        def audit(event: str, details: "Any") -> None:
            if event == "exec":
                _safely(self._executes, *details)

        sys.addaudithook(audit)

    def _code_with_probes(self, loader: "Any") -> "Any":
        """None if the module is to be loaded as usual. This code is never cached."""
        if type(loader).source_to_code is not SourceFileLoader.source_to_code:
            return None
        try:
            file = self._by_path(loader.path)
            if not file:
                return None
            import ast

            tree = ast.parse(loader.get_data(loader.path), loader.path)
            _add_probes(ast, tree, file[1], set(map(int, file[2].split(","))))
            code = _with_probes(compile(tree, loader.path, "exec", dont_inherit=True))
        except (OSError, SyntaxError, ValueError, RecursionError):
            return None
        self._probed[id(code)] = code
        return code

    def starts(self, command: "Any", env: "Any") -> None:
        # A launcher such as Poetry asks each interpreter about itself, with -I. That is no test.
        is_own_script = self._script.startswith(self._root) and self._script.endswith(".py")
        if (is_own_script or _has_runner()) and _escapes(command, env):
            marks[_CHILD_ESCAPED] = 1

    def _loads(self, code: "Any") -> int:
        """Where the marks of the code's file start, if that is a changed one."""
        if _has_runner():
            marks[_RUNNER_STARTED] = 1
        try:
            file = self._by_path(code.co_filename)
        except (OSError, ValueError):
            file = None if code.co_filename.startswith("<frozen") else self._by_code(code)
        if file:
            marks[file[1] + _LOADED] = 1
        return file[1] if file else 0

    def _executes(self, code: "Any") -> None:
        start = hasattr(code, "co_names") and self._loads(code)
        if not start or id(code) in self._probed:
            return
        if abspath(code.co_filename) == self._script and sys.gettrace() is None:
            _follow_script(code.co_filename, start)
        else:
            marks[start + _LOADED_WITHOUT_PROBES] = 1


def _nested(code: "Any") -> "list[Any]":
    inner = (each for each in code.co_consts if isinstance(each, type(code)))
    return [code, *(deeper for each in inner for deeper in _nested(each))]


def _has_runner() -> bool:
    return any(name in sys.modules for name in _RUNNERS)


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
        mark = start + 2 * line + inside
        probe = ast.parse(template.format(repr(f"{_PLACEHOLDER}{mark}"), mark)).body[0]
        for node in ast.walk(probe):
            node.lineno = node.end_lineno = at.lineno
            node.col_offset = node.end_col_offset = at.col_offset
        return probe

    def before(node: "Any", inside: bool) -> "list[Any]":
        if type(node).__name__ == "match_case":
            test = "match 0:\n case _ if {}.marks.__setitem__({}, 1): pass"
            line = node.pattern.lineno
            return placed(test, line, inside, node.pattern).cases if line in lines else []
        if isinstance(node, ast.ExceptHandler):
            if node.lineno in lines:
                test = "{}.marks.__setitem__({}, 1) or BaseException"
                probe = placed(test, node.lineno, inside, node)
                probe.value.values[1] = node.type or probe.value.values[1]
                node.type = probe.value
            return []
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or getattr(node, "module", "") == "__future__":
            return []
        heads = [*getattr(node, "decorator_list", ()), node]
        wanted = [head.lineno for head in heads if head.lineno in lines]
        test = "if not {0}.ran: {0}.marks[{1}] = {0}.ran = True"
        return [placed(test, line, inside, heads[0]) for line in wanted]

    def visit(node: "Any", inside: bool) -> None:
        inside = inside or isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            children = getattr(node, field, [])
            for child in children:
                visit(child, inside)
            children[:] = [each for child in children for each in (*before(child, inside), child)]

    visit(tree, False)


def _with_probes(code: "Any") -> "Any":
    def replaced(constant: "Any") -> "Any":
        if isinstance(constant, type(code)):
            return _with_probes(constant)
        is_place = isinstance(constant, str) and constant.startswith(_PLACEHOLDER)
        return Probe() if is_place and constant[-1].isdigit() else constant

    return code.replace(co_consts=tuple(map(replaced, code.co_consts)))
