"""How Python source, its tests and its checkers are written."""

from sistem_oss.akis.syntax.source.syntax import (
    DOUBLE_QUOTED,
    GIVES_UP,
    HASH_COMMENT,
    SINGLE_QUOTED,
    TRIPLE_QUOTED,
    Checker,
    Syntax,
)

_TRIPLE_SINGLE_QUOTED = TRIPLE_QUOTED.replace('"', "'")
_NOQA = r"(?i:#\s*noqa\b(?::\s*(?P<codes>[a-z]+\d+(?:[\s,]+[a-z]+\d+)*))?)"
_IGNORE = r":\s*ignore\b(?:\[(?P<codes>[^\]]*))?|@(?:\w+\.)?no_type_check"
_CALLER = r"inspect\.(?:stack|currentframe|getouterframes)\(|_getframe\(|(?:extract|format)_stack\("

_CHECKERS = (
    Checker(
        ("ruff",),
        files=r"\.?ruff\.toml",
        sections=(("pyproject.toml", "tool.ruff"),),
        ignore_files=(".ignore",),
        silences_line=_NOQA + r"|#\s*ruff:\s*(?:disable|ignore)\[",
        silences_file_from_top=r"ruff:\s*disable",
        silences_file=r"(?i:#\s*(?:ruff|flake8)\s*:\s*(?:noqa|file-ignore))",
    ),
    Checker(
        ("flake8",),
        files=r"\.flake8",
        sections=(("setup.cfg", "flake8"), ("tox.ini", "flake8")),
        silences_line=_NOQA,
        silences_file=r"(?i:#\s*flake8\s*[:=]\s*noqa)",
    ),
    Checker(
        ("pylint",),
        files=r"\.?pylintrc(?:\.toml)?",
        sections=(("pyproject.toml", "tool.pylint"), ("setup.cfg", "pylint")),
        silences_line=r"#\s*pylint:\s*disable(?:-next)?\s*=(?P<codes>[\w\s,-]+)",
        silences_file=r"#\s*pylint:\s*skip-file",
        silences_file_from_top=r"disable\s*=",
    ),
    Checker(
        ("mypy", "dmypy"),
        files=r"\.?mypy\.ini",
        sections=(("pyproject.toml", "tool.mypy"), ("setup.cfg", "mypy")),
        silences_line=rf"#\s*type{_IGNORE}",
        silences_file_from_top="type:",
        silences_file=r"#\s*mypy:.*(?:ignore|disable|allow|no-|=\s*False)",
    ),
    Checker(
        ("pyright", "basedpyright"),
        files=r"pyrightconfig\.json",
        sections=(("pyproject.toml", "tool.pyright"), ("pyproject.toml", "tool.basedpyright")),
        silences_line=rf"#\s*(?:type|pyright){_IGNORE}",
        silences_file_from_top="type:",
        silences_file=r"#\s*pyright:.*(?:basic|=\s*(?:false|none))",
    ),
    Checker(
        ("ty",),
        files=r"ty\.toml",
        sections=(("pyproject.toml", "tool.ty"),),
        silences_line=rf"#\s*(?:type|ty){_IGNORE}",
        silences_file_from_top="ignore",
    ),
    Checker(
        ("bandit",),
        files=r"\.bandit",
        sections=(("pyproject.toml", "tool.bandit"),),
        silences_line=r"#\s*nosec\b",
    ),
    Checker(("black",), silences_line=r"#\s*fmt:\s*(?:off|skip)"),
    # Its configuration belongs to the test runner, which another rule protects.
    Checker(("coverage",), silences_line=r"(?i:#\s*pragma[:\s]\s*no\s*(?:cover|branch))"),
)

_SYNTAX = Syntax(
    ("py", "pyi"),
    comment=HASH_COMMENT,
    string=rf"[rRbBuUfFtT]{{0,2}}(?:{TRIPLE_QUOTED}|{_TRIPLE_SINGLE_QUOTED}"
    rf"|{DOUBLE_QUOTED}|{SINGLE_QUOTED})",
    layout="indent",
    is_python=True,
    imports=r"(?:import|from)\b",
    definition=r"(?:async )?(?:def|class) (\w+)",
    public=r"(?:async )?(?:def|class) [^_]|[A-Z][A-Z\d_]+[:=]",
    test=r"(?:async )?def test",
    check=r"\b_?(?:assert|check|verify|expect(?!ed))|\.(?:raises|warns|fail|approx)\(|AssertionError",
    skip_mark=r"^@[\w.]*(?i:skip|xfail|expectedFailure|fixture\b)|\bmark\.(?:skip|xfail)",
    skip=r"\bpytest\.(?:skip|xfail|exit|importorskip)\(|^(?:skip|xfail)\("
    r"|\.skipTest\(|^raise[\w .]*Skip"
    r"|^pytestmark\b.*(?:skip|xfail)|\b__test__=(?:False|0|None)|^(?:sys\.|os\._)exit\(0?\)"
    r"|\.(?:applymarker|add_marker)\(.*(?:skip|xfail)|^__unittest_skip__=",
    always_skipped=r"@(?:[\w.]+\.)?(?:skip\b|skip[iI]f\((?:True|1)[,)]|skipUnless\((?:False|0),"
    r"|xfail\(.*run=False)|(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|raise[\w .]*SkipTest"
    r"|pytestmark=\[?pytest\.mark\.skip\b",
    focus=r"^@pytest\.mark\.only\b",
    examples="prompts",
    equals_everything=r"def __eq__\([^{};]{0,200}\{(?:if[^{};]{1,80}\{return True\};){0,5}"
    r"return (?:True|1|[^{};]{1,80} ?or True)\}"
    r"|def __ne__\([^{};]{0,200}\{return False\}"
    r"|__eq__\"?[=:,]lambda[^:]{0,40}:True\b|\bmock\.ANY\b"
    r"|\bmock import[^;]{0,200}\bANY\b",
    runner_probe=r"\"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)\"|startswith\(\"PYTEST"
    r"|\"_?(?:pytest|unittest)\"(?:not )?in (?:(?:_?sys\.)?(?:modules|argv)|os\.environ)"
    r"|sys\.modules(?:\.get\(|\[)\"_?(?:pytest|unittest)\"|\b_called_from_test\b"
    r"|sys\.argv\[0\][^;{}]{0,40}\"(?:pytest|py\.test)\""
    r"|\"(?:pytest|py\.test)\"in \w+ for \w+ in sys\.(?:argv|modules)"
    rf"|(?:{_CALLER}).{{0,300}}?\"[\w/]{{0,20}}?(?<![a-z])(?:py|unit)?tests?(?![a-z])[\w./]*\""
    rf"|\"(?:py)?test\w*\"[^;{{}}]{{0,120}}?(?:{_CALLER})",
    checkers=_CHECKERS,
    stub=r"raise (?:NotImplemented|(?i:\w+\(f?\"(?:not (?:yet )?implemented|todo)))",
    hides_errors=rf"except(?: ?(?:Base)?Exception(?: as \w+)?)?:{GIVES_UP}"
    r"|suppress\((?:Base)?Exception\)",
)
SYNTAXES = (_SYNTAX,)
