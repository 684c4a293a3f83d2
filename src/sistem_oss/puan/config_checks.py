"""Checks of single values in `avlu.toml`. Each takes a value and its key, and returns it."""

import sys
from collections.abc import Callable
from typing import Any

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.numbers import is_number
from sistem_oss.ortak.text import fold

Check = Callable[[Any, str], Any]

PYTHON = "{python}"
_LONGEST_TIMEOUT = 86_400


def require(condition: object, name: str, expected: str) -> None:
    if not condition:
        raise AvluError(f"{name} must be {expected}")


def is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def text(value: Any, name: str) -> str:
    require(is_text(value) and value.strip(), name, "text in quotes, and not empty")
    return str(value.strip())


def texts(value: Any, name: str) -> list[str]:
    require(isinstance(value, list), name, 'a list, such as ["a", "b"]')
    return [text(item, f"each item of {name}") for item in value]


def project_command(value: Any, name: str) -> list[str]:
    """`{python}` stays in it, to become the project's own interpreter when the command runs."""
    require(
        isinstance(value, list) and all(map(is_text, value)) and value and value[0].strip(),
        name,
        'a list of words, such as ["{python}", "script.py"]; no shell splits it',
    )
    return list(value)


def command(value: Any, name: str) -> list[str]:
    return [word.replace(PYTHON, sys.executable) for word in project_command(value, name)]


def number(value: Any, name: str) -> Any:
    require(is_number(value), name, "a finite number, without quotes")
    return value


def timeout(value: Any, name: str) -> Any:
    in_range = 0 < number(value, name) <= _LONGEST_TIMEOUT
    require(in_range, name, f"seconds, above 0 and at most {_LONGEST_TIMEOUT}")
    return value


def version(value: Any, name: str) -> Any:
    whole = type(value) is int and is_number(value)
    require(whole and value >= 1, name, "a whole number, 1 or more")
    return value


def exit_codes(value: Any, name: str) -> Any:
    valid = isinstance(value, list) and all(type(code) is int and code >= 0 for code in value)
    require(valid and value, name, "a list of exit codes, such as [0, 1]")
    return value


def one_of(*choices: str) -> Check:
    def check(value: Any, name: str) -> str:
        choice = fold(text(value, name))
        require(choice in choices, name, f"one of {', '.join(choices)}")
        return choice

    return check
