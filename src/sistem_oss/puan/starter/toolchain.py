"""The commands that lint a project and measure its coverage, for its main language."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator

from sistem_oss.puan.starter.survey import Survey, below

Setting = tuple[str, object]

_MANIFESTS = {"js": "package.json", "go": "go.mod", "rs": "Cargo.toml"}
_EXTENSION = re.compile(r"\.(py|go|rs|[cm]?[jt]sx?|vue|svelte)\Z")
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
    yield from _javascript(survey) if language == "js" else _COMMANDS.get(language, {}).items()


def main_language(survey: Survey) -> str:
    """Of Python and the languages with a manifest at the root, the one with the most files."""
    extensions = (match[1] for path in survey.paths if (match := _EXTENSION.search(path)))
    counts = Counter(name if name in ("py", "go", "rs") else "js" for name in extensions)
    candidates = (n for n, _ in counts.most_common() if n == "py" or _MANIFESTS[n] in survey.paths)
    return next(candidates, "")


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
