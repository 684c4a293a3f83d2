"""Virtual environments: finding the project's, and lending one to another tree."""

import os
import re
from collections.abc import Mapping

from sistem_oss.akis.languages.ecosystem import is_snake_case_test
from sistem_oss.akis.languages.links import link
from sistem_oss.akis.languages.run import Run
from sistem_oss.akis.model.change import Base
from sistem_oss.ortak.files import is_inside

_NAMES = (".venv", "venv", "env", ".env")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
#: How to start Django's runner, by the file that shows it. An app on its own has no manage.py.
_DJANGO = {
    "manage.py": "manage.py test",
    "runtests.py": "runtests.py",
    "tests/runtests.py": "tests/runtests.py",
    "tests/settings.py": "-m django test --settings tests.settings",
}
_OWN_FOLDERS = r"(?i)bin|scripts|lib|lib64|python3[\d.t]*|pypy[\d.]*|site-packages"
_LENT = "0-avlu.pth"
_SCRIPT_LIMIT = 1 << 20


def interpreter(root: str) -> str | None:
    """That of the project's virtual environment, as a path from `root`."""
    places = (f"{name}/{file}" for name in _NAMES for file in ("bin/python", "Scripts/python.exe"))
    return next((place for place in places if os.path.exists(os.path.join(root, place))), None)


def test_modules(base: Base) -> list[str]:
    sources = (path for path in base.below("") if path.endswith(".py"))
    return [path for path in sources if is_snake_case_test(path.rpartition("/")[2][:-3])]


def test_command(base: Base, root: str) -> list[str]:
    from sistem_oss.ortak.system import programs

    tests = test_modules(base)
    is_project = any(map(base.has, _PROJECT_FILES)) or any(p.count("/") < 2 for p in tests)
    if not (tests and is_project):
        return []
    python = interpreter(root)
    if python is None and not os.environ.get("VIRTUAL_ENV"):
        managers = (tool for name, tool in _MANAGERS.items() if base.has(name))
        python = next((f"{tool} run python" for tool in managers if programs.find(tool)), None)
    python = python or ("python" if programs.find("python") else "python3")
    is_django = base.has("manage.py") or any("from django.test" in base.text(p) for p in tests[:50])
    if is_django and not _names_pytest(base, [] if base.has("manage.py") else tests):
        # Plain unittest would load these tests without their settings, and fail them all.
        return [f"{python} {words}" for path, words in _DJANGO.items() if base.has(path)][:1]
    if _names_pytest(base, tests) or not any("TestCase" in base.text(path) for path in tests[:50]):
        return [f"{python} -m pytest"]
    # unittest looks only into packages, so a plain folder of tests must be named.
    folder = next((f for f in ("tests", "test") if any(p.startswith(f"{f}/") for p in tests)), "")
    is_found = not folder or base.has(f"{folder}/__init__.py")
    return [f"{python} -m unittest" + ("" if is_found else f" discover -s {folder}")]


def _names_pytest(base: Base, tests: list[str]) -> bool:
    listed = [path for path in base.children("") if path.startswith("requirements")]
    if base.has("pytest.ini") or any("pytest" in base.text(p) for p in (*_PROJECT_FILES, *listed)):
        return True
    uses = r"(?m)^(import pytest|from pytest|(async )?def test)"
    return any(re.search(uses, base.text(path)) for path in tests[:50])


def lend(folder: str, target: str, moves: Mapping[str, str]) -> None:
    """Make a new environment that imports the old one's packages, and cannot uninstall them."""
    real = os.path.realpath(folder)
    paths = {real: target, folder: target, **moves}
    spelled = {os.fsencode(old): os.fsencode(new) for old, new in paths.items()}
    either = b"|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    _mirror(real, target, re.compile(b"(?:%s)(?![\\w.-])" % either), spelled)


def lend_active(run: Run) -> None:
    """An install from a copy would leave the user's environment pointing at a deleted folder."""
    entries = run.env.get("PATH", "").split(os.pathsep)
    for number, (folder, name) in enumerate(map(os.path.split, entries)):
        if os.path.isfile(f"{folder}/pyvenv.cfg") and not is_inside(run.project.root, folder):
            lent = os.path.join(os.path.dirname(run.folder), f"venv-{number}")
            lend(folder, lent, {})
            entries[number] = os.path.join(lent, name)
            if run.env.get("VIRTUAL_ENV") == folder:
                run.env["VIRTUAL_ENV"] = lent
    run.env["PATH"] = os.pathsep.join(entries)


def _mirror(folder: str, target: str, old: re.Pattern[bytes], new: Mapping[bytes, bytes]) -> None:
    os.mkdir(target)
    holds_packages = os.path.basename(folder) == "site-packages"
    if holds_packages:
        # It sorts first, since other .pth files import from that folder.
        with open(os.path.join(target, _LENT), "wb") as file:
            file.write(os.fsencode(folder) + b"\n")
    for entry in os.scandir(folder):
        place = os.path.join(target, entry.name)
        if entry.name == _LENT:
            # The old environment is itself a lent one.
            with open(entry.path, "rb") as source, open(place, "ab") as copy:
                copy.write(source.read())
        elif entry.is_symlink():
            # Such as `lib64 -> lib` and the interpreter, which finds pyvenv.cfg from the link.
            os.symlink(os.readlink(entry.path), place)
        elif entry.is_dir():
            is_local = os.path.exists(os.path.join(entry.path, "direct_url.json"))
            if is_local or (not holds_packages and re.fullmatch(_OWN_FOLDERS, entry.name)):
                _mirror(entry.path, place, old, new)
            elif not holds_packages and entry.name != "__pycache__":
                link(entry.path, place)
        elif entry.stat().st_size > _SCRIPT_LIMIT:
            link(entry.path, place)
        else:
            with open(entry.path, "rb") as source, open(place, "wb") as copy:
                data = source.read()
                copy.write(data if b"\0" in data else old.sub(lambda found: new[found[0]], data))
            os.chmod(place, entry.stat().st_mode)
