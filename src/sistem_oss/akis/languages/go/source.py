"""How Go source, its tests and its checkers are written."""

from sistem_oss.akis.syntax.source.syntax import CHARACTER, DOUBLE_QUOTED, NEVER, Checker, Syntax

_CHECKERS = (
    Checker(
        ("golangci-lint",),
        files=r"\.golangci\.(?:ya?ml|toml|json)",
        silences_line=r"//\s*nolint\b(?::(?P<codes>[\w,-]+))?",
        silences_file_from_top="nolint",
    ),
    Checker(
        ("staticcheck",),
        files=r"staticcheck\.conf",
        silences_line=r"//lint:ignore (?P<codes>\S+)",
        silences_file=r"//lint:file-ignore",
    ),
)

_SYNTAX = Syntax(
    ("go",),
    string=rf"{DOUBLE_QUOTED}|{CHARACTER}|`[^`]*+`?",
    # gofmt repeats a `+build` line as `go:build`. An example's expected output is a comment too.
    directive=r"//go:build [^\n]*+(?!\n// \+build)|// \+build [^\n]*+"
    r"|(?<=\t)// ?(?:Unordered o|O)utput:[^\n]*+(?:\n[ \t]*+//[^\n]*+)*+",
    layout="newline",
    brace_below_head=False,
    mark="",
    imports=r"import\b",
    definition=r"(?:func|type) (\w+)|func\([^()]*\)(\w+)\(",
    public=r"(?:func |type |func\(\w* ?\*?[A-Z][^()]*\))[A-Z]",
    redefines=False,
    test=r"func(?: |\([^()]*\))(?:Test(?!Main\b)|Fuzz|Example)",
    check=r"\b(?!fmt\.|err\.)\w+\.(?:Errorf?\((?!\))|Fatal|Fail)|\b(?:assert|require|check|verify|Expect)",
    skip_mark=NEVER,
    skip=r"\.Skip(?:f|Now)?\(|^//(?:go:| \+)build|^(?:os\.Exit\(0|runtime\.Goexit\()"
    r"|^defer func\(\)\{(?:_=)?recover\(\)\}",
    always_skipped=r"\w+\.Skip(?:f|Now)?\(",
    focus=r"^F(?:It|Describe|Context)\(",
    equals_everything=r"func\([^()]{0,80}\)(?:Equals?|Is)\([^()]{0,80}\)bool\{return true\}",
    runner_probe=r"\btesting\.Testing\(|\bflag\.Lookup\(\"test\."
    r"|os\.Args[^;]{0,80}\"[-.]test\b|runtime\.Caller.{0,300}?\"[^\"]{0,20}(?:_test|\.Test)",
    checkers=_CHECKERS,
    stub=r"(?i:(?:panic|return .*(?:New|Errorf))\(\""
    r"(?:not (?:yet )?implemented|unimplemented|todo))",
    hides_errors=r"defer func\(\)\{(?:_=)?recover\(\)\}",
)
SYNTAXES = (_SYNTAX,)
