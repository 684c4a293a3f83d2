"""The parts that a Python test runner reads in files that also hold dependencies."""

import functools
import re

from sistem_oss.akis.languages.language import CommandFacts, value_at
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import folders_above

#: Files that count only where their program runs.
RUN_BY = {"tox.toml": "tox", "noxfile.py": "nox"}
#: What pytest and coverage read in an INI file.
_SECTIONS = ("pytest", "tool:pytest", "coverage:")
_PYPROJECT = (
    ("tool", "pytest"),
    ("tool", "coverage"),
    ("project", "entry-points", "pytest11"),
    ("tool", "poetry", "plugins", "pytest11"),
)
_TASK_TABLES = {
    "tox": ("tox",),
    "hatch": ("hatch", "envs"),
    "pdm": ("pdm", "scripts"),
    "poe": ("poe",),
    "task": ("taskipy",),
}


def of(name: str, text: str, commands: CommandFacts) -> object:
    if name in RUN_BY:
        return text if RUN_BY[name] in commands.tools else None
    if name == "setup.cfg":
        return _ini(text, _SECTIONS + (("tox:", "testenv") if "tox" in commands.tools else ()))
    if name == "tox.ini":
        return text if "tox" in commands.tools else _ini(text, _SECTIONS)
    if name == "entry_points.txt":
        return _ini(text, ("pytest11",))
    import tomllib

    # As text, since `nan` is not equal to itself.
    document = tomllib.loads(text, parse_float=str)
    tasks = [("tool", *keys) for tool, keys in _TASK_TABLES.items() if tool in commands.tools]
    return {".".join(keys): value_at(document, *keys) for keys in (*_PYPROJECT, *tasks)}


@functools.lru_cache(maxsize=1)
def test_patterns(scripts: str) -> list[str]:
    """The names of test files that pytest is told of. `*.py` takes in the source too."""
    values = re.findall(r"\bpython_files *+= *+(\[[^\]]*+|.*+(?:\n[ \t].*+)*+)", scripts)
    return [name for name in re.findall(r"[\w*?/.-]++", " ".join(values)) if name != "*.py"]


def is_own_plugin(change: Change, base: Base) -> bool:
    """Installing a pytest plugin writes the entry points that its base declares."""
    if not change.folder.lower().endswith("-info/"):
        return True
    names = ("pyproject.toml", "setup.cfg", "setup.py")
    declared = "".join(base.text(f + name) for f in folders_above(change.path) for name in names)
    settings = (_ini(text, ("pytest11",)).values() for text in change.texts())
    lines = [line for values in settings for value in values for line in value]
    targets = [line.partition("=")[2].strip() for line in lines if "=" in line]
    return "pytest11" in declared and all(
        re.search(rf"=[ '\"]*{re.escape(target)}['\"\s]", declared) for target in targets
    )


def _ini(text: str, beginnings: tuple[str, ...]) -> dict[str, list[str]]:
    """The lines of the named sections by `section.key`.

    An indented header continues the value above it.
    """
    settings: dict[str, list[str]] = {}
    inside, section, key = False, "", ""
    for line in map(str.rstrip, text.splitlines()):
        if line.lstrip().startswith("["):
            named = line.lstrip("[ \t").startswith(beginnings)
            inside = named or (inside and not line.startswith("["))
        if line.startswith("["):
            section = key = line.strip("[]")
        elif name := re.match(r"[\w.-]+", line):
            key = f"{section}.{name[0]}"
        if (inside or "pytest11" in line) and line.lstrip()[:1] not in ("", "#", ";"):
            settings.setdefault(key, []).append(line)
    return settings
