"""The commands that lint a project and measure its coverage, for its main language."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator

from sistem_oss.puan.collectors.survey import Survey, below

Setting = tuple[str, object]

_MANIFESTS = {
    "py": ("pyproject.toml", "setup.py", "requirements.txt"),
    "js": ("package.json",),
    "go": ("go.mod",),
    "rs": ("Cargo.toml",),
    "c": ("CMakeLists.txt", "meson.build", "Makefile"),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
}
_LANGUAGES = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"), "js"),
    **dict.fromkeys(("c", "cc", "cpp", "h", "hpp", "m", "mm"), "c"),
    **dict.fromkeys(("java", "kt", "scala"), "java"),
    **{name: name for name in ("py", "go", "rs", "cs", "rb", "php", "swift", "dart", "ex", "lua")},
}
_COVERAGE_TOOLS = {
    "js": "c8 --reporter=lcovonly",
    "c": "gcovr --cobertura",
    "java": "JaCoCo, converted to Cobertura",
    "cs": "coverlet",
    "rb": "simplecov-lcov",
    "php": "phpunit --coverage-cobertura",
    "dart": "coverage:test_with_coverage",
}
_RUNS_A_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)\Z")
_PLAIN_RUNNERS = ("mocha", "ava", "tape", "uvu", "jasmine")
_COMMANDS: dict[str, dict[str, list[str]]] = {
    "go": {
        "bakim.lint": ["go", "vet", "-json", "./..."],
        "oss.test": ["go", "test", "-coverprofile={klasor}/coverage.out", "./..."],
    },
    "rs": {
        "bakim.lint": ["cargo", "clippy", "--message-format=json"],
        "oss.test": ["cargo", "llvm-cov", "--lcov", "--output-path", "{klasor}/lcov.info"],
    },
}


def settings(survey: Survey) -> Iterator[Setting]:
    """Python needs none, since ruff and pytest are the defaults."""
    language = main_language(survey)
    if _has_manifest(survey, language):
        yield from _javascript(survey) if language == "js" else _COMMANDS.get(language, {}).items()


def main_language(survey: Survey) -> str:
    """The one with the most files. Web pages' scripts count only with a `package.json`."""
    counts = Counter(_LANGUAGES.get(path.rpartition(".")[2], "") for path in survey.paths)
    has_package = any(path.endswith("package.json") for path in survey.paths)
    if not has_package and counts["py"] * 10 > counts["js"]:
        del counts["js"]
    del counts[""]
    # In a tie, a manifest at the root decides.
    return max(counts, key=lambda n: (counts[n], _has_manifest(survey, n)), default="")


def coverage_step(survey: Survey) -> str:
    """How to measure the coverage of a project that is not in Python."""
    if command := dict(settings(survey)).get("oss.test"):
        return f"Put this under [oss] in avlu.toml: test = {json.dumps(command)}"
    tool = _COVERAGE_TOOLS.get(main_language(survey))
    return (
        "Under [oss] in avlu.toml, set test to a command that runs the tests and writes a coverage "
        f"report{f' (as with {tool})' if tool else ''}, or kapsam to a report that you have."
    )


def _has_manifest(survey: Survey, language: str) -> bool:
    return any(name in survey.paths for name in _MANIFESTS.get(language, ()))


def _javascript(survey: Survey) -> Iterator[Setting]:
    package = survey.json("package.json")
    tools, scripts = (_texts(below(package, key)) for key in ("devDependencies", "scripts"))
    if "xo" in tools:
        yield "bakim.lint", ["xo", "--reporter=json"]
    elif "eslint" in tools:
        steps = (step for name in sorted(scripts, key=len) for step in _steps(scripts, name))
        # Measuring must not change a file.
        calls = (s for s in steps if s[0] == "eslint" and not any("--fix" in word for word in s))
        yield "bakim.lint", [*next(calls, ["eslint", "."]), "--format", "json"]
    if command := _coverage_command(tools, list(_steps(scripts, "test"))):
        yield "oss.test", command


def _texts(table: object) -> dict[str, str]:
    items = table.items() if isinstance(table, dict) else ()
    return {name: value for name, value in items if isinstance(value, str)}


def _steps(scripts: dict[str, str], name: str) -> Iterator[list[str]]:
    """The commands of an npm script, with the scripts that it calls written out."""
    others = {other: text for other, text in scripts.items() if other != name}
    for step in scripts.get(name, "").split("&&"):
        if (call := _RUNS_A_SCRIPT.match(step.strip())) and call[1] in others:
            yield from _steps(others, call[1])
        elif step.strip():
            try:
                yield shlex.split(step)
            except ValueError:
                continue


def _coverage_command(tools: dict[str, str], steps: list[list[str]]) -> list[str] | None:
    words = {word for step in steps for word in step}
    if "vitest" in words:
        report = ["--coverage.reporter=lcovonly", "--coverage.reportsDirectory={klasor}/coverage"]
        return ["vitest", "run", "--coverage", *report]
    if "jest" in words:
        return [
            "jest",
            "--coverage",
            "--coverageReporters=lcovonly",
            "--coverageDirectory={klasor}",
        ]
    if node := next((step for step in steps if step[0] == "node" and "--test" in step), None):
        report = ["--test-reporter=lcov", "--test-reporter-destination={klasor}/lcov.info"]
        return ["node", "--experimental-test-coverage", *report, *node[1:]]
    if not steps or "no test specified" in " ".join(steps[0]):
        return None
    runs = (step[at:] for step in steps for at, word in enumerate(step) if word in _PLAIN_RUNNERS)
    report = ["--reporter=lcovonly", "--report-dir={klasor}", "--temp-directory={klasor}/raw"]
    return ["nyc" if "nyc" in tools else "c8", *report, *next(runs, ["npm", "test"])]
