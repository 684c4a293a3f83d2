"""How Java and Kotlin source, their tests and their checkers are written."""

from sistem_oss.akis.syntax.source.syntax import NEVER, Checker, Syntax

_SUPPRESS = r"@Suppress(?:FB)?(?:Warnings)?\((?P<codes>[^)]{0,500})"

_CHECKERS = (
    Checker(
        ("checkstyle",),
        silences_line=rf"//\s*CHECKSTYLE[:.]\s*OFF|{_SUPPRESS}",
    ),
    Checker(("pmd", "spotbugs"), silences_line=rf"//\s*NOPMD|{_SUPPRESS}"),
    Checker(
        ("detekt", "ktlint"),
        files=r"detekt\.ya?ml",
        silences_line=_SUPPRESS,
        silences_file=r"@file:Suppress\(",
    ),
)

_JAVA = Syntax(
    ("java",),
    imports=r"import\b",
    definition=r"(?:\w+ )*?(?:class|interface|enum|record|object|fun|def|void) (\w+)",
    type_first=True,
    public=r"public [^=]*[({]",
    redefines=False,
    test=r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest)\b|public void test",
    check=r"\b(?:assert|verify|check|expect(?!ed)|should)|\bfail\(",
    skip_mark=r"^@(?:[\w.]+\.)?(?:Ignore|Disabled|Enabled)|^(?:enabled=false|expected\w*=)",
    skip=r"\bassum(?:e[A-Z]\w*|ingThat)\(|\bAssumptions\.abort\(|^System\.exit\(|new SkipException",
    always_skipped=r"@(?:[\w.]+\.)?(?:Ignore|Disabled)\b|@Test\(.*enabled=false"
    r"|(?:\w+\.)?assume(?:True\(false|False\(true)",
    focus=NEVER,
    equals_everything=r"(?:boolean|fun) equals\([^(){}]{0,80}\)(?::Boolean)?"
    r"(?:\{return true\}|=true\b)",
    runner_probe=r"(?:getStackTrace\(|stackTrace\b|StackWalker\b|forName\().{0,300}?"
    r"\"(?:org\.)?(?:junit|testng)|getProperty\(\"(?:surefire\.|org\.gradle\.test)",
    checkers=_CHECKERS,
)
_KOTLIN = _JAVA._replace(suffixes=("kt", "kts", "scala", "groovy"), layout="newline")
SYNTAXES = (_JAVA, _KOTLIN)
