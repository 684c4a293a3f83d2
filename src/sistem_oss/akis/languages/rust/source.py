"""How Rust source, its tests and its checkers are written."""

from sistem_oss.akis.syntax.source.syntax import CHARACTER, NEVER, Checker, Syntax

_RAW = r'[bc]?r(?P<hashes>#{0,16})"[\s\S]*?(?:"(?P=hashes)|\Z)'
_TEST_MARK = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b"
_ALLOW = r"\[\s*(?:cfg_attr\([^\]]{0,200}?)?(?:allow|expect)\((?P<codes>[^)]{0,500})"

_CHECKERS = (
    Checker(
        ("clippy", "cargo-clippy"),
        files=r"\.?clippy\.toml",
        sections=(("Cargo.toml", "lints"), ("Cargo.toml", "workspace.lints")),
        silences_line=f"#{_ALLOW}",
        silences_file=f"#!{_ALLOW}",
    ),
)

_SYNTAX = Syntax(
    ("rs",),
    string=rf'{_RAW}|[bc]?"(?:[^"\\]|\\[\s\S])*+"?|b?{CHARACTER}',
    mark="#",
    imports=r"(?:pub(?:\(\w+\))? ?)?(?:use\b|extern crate )",
    definition=r"(?:pub(?:\([^()]*\))? ?)?(?:(?:async|const|unsafe) )*"
    r"(?:fn|mod|struct|enum|trait) (\w+)|macro_rules!(\w+)",
    public=r"pub (?:(?:async|const|unsafe) )*(?:fn|struct|enum|trait) ",
    redefines=False,
    test=_TEST_MARK,
    check=r"\b(?:debug_|prop_)?assert|\b(?:check|verify)|\b(?:panic|unreachable)!",
    skip_mark=r"^#\[(?:ignore|should_panic|cfg\((?!test\))|cfg_attr\(.*\b(?:ignore|should_panic))",
    skip=r"^#!\[cfg\((?!test\))|^(?:std::)?process::exit\(",
    always_skipped=r"#\[(?:ignore|cfg\((?:any\(\)|false)\))",
    focus=NEVER,
    inline_test=rf"{_TEST_MARK}|#\[cfg\((?:all\((?:[^()]*,)?)?test[,)]",
    examples="fences",
    equals_everything=r"\bfn eq\([^(){}]{0,80}\)->bool\{(?:return )?true\}",
    runner_probe=r"\bcfg!\((?:not |any\(|all\()?test[,)]|#\[cfg\(not test\)\]"
    r"|#\[cfg\(test\)\](?:return\b|if\b|\{)"
    r"|\"(?:RUST_TEST_\w+|NEXTEST\w*)\"\)|thread::current\(\)\.name\(\).{0,120}?\"tests?(?![a-z])",
    checkers=_CHECKERS,
    stub=r"(?:todo|unimplemented)!",
)
SYNTAXES = (_SYNTAX,)
