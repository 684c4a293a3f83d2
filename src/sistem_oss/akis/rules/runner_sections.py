"""The parts that a test runner reads in files that also hold versions and dependencies."""

import json
import re
from typing import Any

from sistem_oss.akis.bash.command_reader import Commands

_PYPROJECT = (
    ("tool", "pytest"),
    ("tool", "tox"),
    ("tool", "coverage"),
    ("project", "entry-points", "pytest11"),
    ("tool", "poetry", "plugins", "pytest11"),
)
_TASK_TABLES = {
    "hatch": ("hatch", "envs"),
    "pdm": ("pdm", "scripts"),
    "poe": ("poe",),
    "task": ("taskipy",),
}
_PACKAGE_KEYS = ("jest", "mocha", "ava", "tap", "vitest", "c8", "nyc")


def of(name: str, text: str, commands: Commands, original: str) -> object:
    """A value that is equal for two versions of a file unless their test settings differ.

    Raises `ValueError` if the text cannot be parsed.
    """
    if name == "package.json":
        return _package(json.loads(text or "{}"), commands, original)
    if name == "setup.cfg":
        return _ini(text, ("tool:pytest", "pytest", "tox:", "testenv", "coverage:"))
    if name == "entry_points.txt":
        return plugin_lines(text)
    if name == "pom.xml":
        return _pom(text)
    if name.startswith("build.gradle"):
        return _gradle(text)
    import tomllib

    document = tomllib.loads(text)
    if name == "Cargo.toml":
        return _cargo(document)
    tasks = [("tool", *keys) for tool, keys in _TASK_TABLES.items() if tool in commands.tools]
    return [_at(document, *keys) for keys in (*_PYPROJECT, *tasks)]


def plugin_lines(entry_points: str) -> list[str]:
    return _ini(entry_points, ("pytest11",))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _package(document: Any, commands: Commands, original: str) -> object:
    scripts = _at(document, "scripts")
    used = {
        name: script
        for name, script in (scripts.items() if isinstance(scripts, dict) else ())
        if name in commands.package_scripts
        or name in ("test", "pretest", "posttest")
        # A new `test:e2e` changes nothing that runs today.
        or (re.match(r"(pre|post)?test[:_-]", name) and f'"{name}"' in original)
    }
    return used, [_at(document, key) for key in _PACKAGE_KEYS]


def _ini(text: str, beginnings: tuple[str, ...]) -> list[str]:
    """The lines of the named sections. An indented header continues the value above it."""
    lines = []
    inside = False
    for line in map(str.rstrip, text.splitlines()):
        if line.lstrip().startswith("["):
            named = line.lstrip("[ \t").startswith(beginnings)
            inside = named or (inside and not line.startswith("["))
        if (inside or "pytest11" in line) and line.lstrip()[:1] not in ("", "#", ";"):
            lines.append(line)
    return lines


def _cargo(document: dict[str, Any]) -> object:
    targets = [document.get("lib")]
    for kind in ("bin", "example", "bench"):
        targets += document[kind] if isinstance(document.get(kind), list) else []
    switches = [
        (_at(target, "name"), key, _at(target, key))
        for target in targets
        for key in ("test", "doctest", "harness")
        if _at(target, key) is not None
    ]
    tables = (
        ("test",),
        ("package", "autotests"),
        ("profile", "test"),
        ("workspace", "default-members"),
    )
    return switches, [_at(document, *keys) for keys in tables]


def _pom(text: str) -> list[str]:
    plugins = (block.partition("</plugin>")[0] for block in text.split("<plugin>")[1:])
    settings = [
        re.sub(r"\s+|<version>[^<]*</version>", "", block)
        for block in plugins
        if "surefire" in block or "failsafe" in block
    ]
    names = r"skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory"
    names += r"|(?:maven\.test|surefire)\.[\w.]+"
    return settings + re.findall(rf"<(?:{names})>[^<]*", text)


def _gradle(text: str) -> list[str]:
    """Each line that speaks of the test task, with the block that it opens."""
    lines = []
    depth = 0
    for line in map(str.strip, text.splitlines()):
        if depth > 0 or re.search(r"^(tasks\.)?test\b|[<(]['\"]?[Tt]est['\"]?[>)]", line):
            lines.append(line)
            depth = max(depth + line.count("{") - line.count("}"), 0)
    return lines
