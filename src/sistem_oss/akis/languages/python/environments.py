"""Where a Python project keeps its virtual environment."""

import os

_NAMES = (".venv", "venv", "env", ".env")


def interpreter(root: str) -> str | None:
    """That of the project's virtual environment, as a path from `root`."""
    places = (f"{name}/{file}" for name in _NAMES for file in ("bin/python", "Scripts/python.exe"))
    return next((place for place in places if os.path.exists(os.path.join(root, place))), None)
