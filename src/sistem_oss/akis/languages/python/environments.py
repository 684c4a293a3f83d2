"""Virtual environments: finding the project's, and lending one to another tree."""

import os
import re
from collections.abc import Mapping

from sistem_oss.akis.languages.language import is_snake_case_test
from sistem_oss.akis.languages.links import link
from sistem_oss.akis.model.change import Base

_NAMES = (".venv", "venv", "env", ".env")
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


def lend(folder: str, target: str, moves: Mapping[str, str]) -> None:
    """Make a new environment that imports the old one's packages, and cannot uninstall them."""
    real = os.path.realpath(folder)
    paths = {real: target, folder: target, **moves}
    spelled = {os.fsencode(old): os.fsencode(new) for old, new in paths.items()}
    either = b"|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    _mirror(real, target, re.compile(b"(?:%s)(?![\\w.-])" % either), spelled)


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
