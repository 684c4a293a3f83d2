"""How JavaScript and TypeScript source, their tests and their checkers are written."""

from sistem_oss.akis.syntax.source.syntax import (
    DOUBLE_QUOTED,
    GIVES_UP,
    SINGLE_QUOTED,
    SLASH_COMMENT,
    Checker,
    Syntax,
)

_PLACEHOLDER = r"\$\{(?:'[^'\n]{0,200}'|\"[^\"\n]{0,200}\"|`[^`\n]{0,200}`|[^{}`\n]){0,200}+\}"
_TEMPLATE = rf"`(?:[^`\\$]|\\[\s\S]|{_PLACEHOLDER}|\$)*+`?"
# An address may stand without quotes, as text in JSX.
_COMMENT = rf"(?<!http:)(?<!https:)(?:{SLASH_COMMENT})"
# A slash starts a pattern only where no value stands before it.
_REGEX = (
    r"(?=/)(?:(?<=[(,=:\[!&|?;\t\n])|(?<=[(,=:\[!&|?;>{ ] )|(?<=return ))"
    r"/(?![\s>])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/[a-z]*+"
)
# An apostrophe after a letter is text in JSX.
_APOSTROPHE = r"(?:(?<!\w)|(?<=from)|(?<=return)|(?<=case))"
_TEST = r"(?:it|test|specify|describe|suite|context)"
_RULES = r"(?P<codes>(?:(?!--)[\w@/, -])*)"

_CHECKERS = (
    Checker(
        ("eslint",),
        files=r"\.eslintrc(?:\.\w+)?|eslint\.config\.[cm]?[jt]s",
        variants=r"\.?eslint[\w.-]*\.(?:[cm]?[jt]s|json|ya?ml)",
        sections=(("package.json", "eslintConfig"), ("package.json", "eslintIgnore")),
        ignore_files=(".eslintignore",),
        silences_line=rf"/[/*]\s*eslint-disable(?:-next-line|-line)?\b{_RULES}",
        silences_file_from_top=r"eslint-disable(?![\w-])",
        silences_file=r"/\*\s*eslint-disable\s*\*/|/\*\s*eslint\s[^*]{0,500}:\s*\[?[\"']?(?:off|0|warn)",
    ),
    Checker(
        ("tsc", "vue-tsc", "tsgo"),
        files=r"[jt]sconfig\.json",
        variants=r"[jt]sconfig[\w.-]*\.json",
        silences_line=r"[/*]\s*@ts-(?:ignore|expect-error)",
        silences_file=r"//\s*@ts-nocheck",
    ),
    Checker(
        ("biome",),
        files=r"biome\.jsonc?",
        silences_line=rf"/[/*]\s*biome-ignore(?:-start)?\s{_RULES}",
        silences_file=r"/[/*]\s*biome-ignore-all",
    ),
    Checker(
        ("oxlint",),
        files=r"\.oxlintrc\.jsonc?",
        silences_line=rf"/[/*]\s*(?:es|ox)lint-disable-(?:next-)?line{_RULES}",
        silences_file=r"/[/*]\s*(?:es|ox)lint-disable(?![\w-])",
    ),
    Checker(
        ("prettier",), ignore_files=(".prettierignore",), silences_line=r"/[/*]\s*prettier-ignore"
    ),
    Checker(
        ("c8", "nyc", "coverage"),
        silences_line=r"/[/*]\s*(?:istanbul|c8|v8) ignore (?:next|if|else|start)",
        silences_file=r"/[/*]\s*(?:istanbul|c8|v8) ignore file",
    ),
)

_SYNTAX = Syntax(
    ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"),
    comment=_COMMENT,
    string=f"{DOUBLE_QUOTED}|{_APOSTROPHE}{SINGLE_QUOTED}|{_TEMPLATE}|{_REGEX}",
    layout="newline",
    bare_keys=True,
    imports=r'import\b(?![(.])|require\(""\)$'
    r'|(?:const|let|var)\b(?:[^=]++=require\(""\)(?:\.\w++)*+)++$',
    definition=r"(?:export )?(?:default )?(?:async )?(?:function[ *]|class )([\w$]+)",
    public=r"export\b(?! (?:declare )?(?:type|interface)\b)|(?:module\.)?exports\b",
    public_member=r"(?!private|protected|constructor)(?:\w+ )*[a-zA-Z]\w*(?:<.*>)?\(",
    test=r"(?:await )?(?:t\.|Deno\.)?[xf]?(?:it|test|specify)\b"
    r"(?!\.(?:before|after|describe|extend|use))"
    r"[\w.]*[(\"].*(?:=>|function)",
    check=r"\b(?:assert|expect(?!ed)|check|verify)|\.should\b|\b(?:strictEqual|deepEqual|deepStrictEqual)\("
    r"|\bt\.(?:is|not|ok|true|false|equal|same|like|throws\w*|snapshot|fail)\(",
    check_count=r"(?:t\.plan|expect\.assertions)\((\d{1,9})\)",
    skip_mark=r'^(?:skip|todo|only|fails|failing)$|^\{(?:"":[^,]*,)*"":true',
    skip=r"\b(?:this|t|ctx|context)\.(?:skip|todo)\((?:\"\")?\)|^(?:skip|pending)\(|^process\.exit\(0?\)"
    r"|^test\.(?:skip|fixme|fail)\((?!.*(?:=>|function))",
    always_skipped=rf"x{_TEST}\(|{_TEST}(?:\.\w+)*\.(?:skip\b(?!\([^\"])|skipIf\(true\)|runIf\(false\))"
    rf'|{_TEST}\("[^"]*",\{{"skip":(?:true|")|(?:this|t|ctx|context)\.skip\(',
    focus=rf"^(?:f(?:it|describe)\(|{_TEST}(?:\.\w+)*\.only\b)",
    inline_test=r"(?:if )?import\.meta\.vitest\b",
    equals_everything=r"(?<![!&|])(?<!if )\b(?:(?<!\.)|(?=\w+=))"
    r'(?:asymmetricMatch|equals|isEqual)"?[:=]?(?:async )?(?:function)?'
    r"(?:\([^(){};]{0,80}\)|\w+)(?::boolean)?(?:=>true\b|(?:=>)?\{return true\})"
    r"|\bexpect\.anything\(",
    runner_probe=r"\benv(?:\??\.|\[\")(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)\b"
    r"|\b(?:NODE_ENV|env\.MODE)(?:\"\])?[!=]==?\"test\"|\"test\"[!=]==?process\.env\.NODE_ENV"
    r"|\"(?:JEST_WORKER_ID|VITEST)\"in |\b(?:JEST_WORKER_ID|VITEST)\}=process\.env"
    r"|typeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect)[!=]=|\b__vitest_\w+"
    r"|(?:\.stack|process\.argv)\b[^;{}]{0,80}\"[^\"]{0,20}(?:\.test|\.spec|jest|vitest|mocha)",
    checkers=_CHECKERS,
    hides_errors=rf"catch(?:\(\w+(?::\w+)?\)|\((?:\(\)|[\w:]+)=>)?{GIVES_UP}",
)
SYNTAXES = (_SYNTAX,)
