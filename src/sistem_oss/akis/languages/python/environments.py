"""Where a Python project keeps its virtual environment and its tests."""

import os

from sistem_oss.akis.languages.language import is_snake_case_test
from sistem_oss.akis.model.change import Base

_NAMES = (".venv", "venv", "env", ".env")


def interpreter(root: str) -> str | None:
    """That of the project's virtual environment, as a path from `root`."""
    places = (f"{name}/{file}" for name in _NAMES for file in ("bin/python", "Scripts/python.exe"))
    return next((place for place in places if os.path.exists(os.path.join(root, place))), None)


def test_modules(base: Base) -> list[str]:
    sources = (path for path in base.below("") if path.endswith(".py"))
    return [path for path in sources if is_snake_case_test(path.rpartition("/")[2][:-3])]
