"""A tool's arguments: their JSON schemas, and checking a call against them."""

from collections.abc import Sequence
from typing import Any

from sistem_oss.ortak.errors import AvluError

Json = dict[str, Any]

_MOST_TEXTS = 100


def text(description: str) -> Json:
    return {"type": "string", "description": description}


def texts(description: str) -> Json:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def number(description: str, most: int = 10**9) -> Json:
    return {"type": "integer", "minimum": 1, "maximum": most, "description": description}


def checked(schemas: dict[str, Json], required: Sequence[str], given: Json) -> Json:
    """The arguments that are not null, each in its schema's type."""
    if unknown := given.keys() - schemas.keys():
        raise AvluError(f"unknown argument {min(unknown)[:40]}; use {', '.join(schemas)}")
    if missing := [name for name in required if given.get(name) is None]:
        raise AvluError(f"the argument {missing[0]} is missing")
    return {
        name: _converted(name, value, schemas[name])
        for name, value in given.items()
        if value is not None
    }


def _converted(name: str, value: object, schema: Json) -> object:
    if schema["type"] == "integer":
        # Clients and models also write 5 as 5.0 or "5".
        digits = str(value).removesuffix(".0")
        if digits.isdecimal() and len(digits) < 12 and 1 <= int(digits) <= schema["maximum"]:
            return int(digits)
        raise AvluError(f"{name} must be a whole number from 1 to {schema['maximum']}")
    if schema["type"] == "array":
        items = value if isinstance(value, list) else [value]
        if len(items) <= _MOST_TEXTS and all(isinstance(item, str) for item in items):
            return items
        raise AvluError(f"{name} must be a text, or a list of at most {_MOST_TEXTS} texts")
    if not isinstance(value, str):
        raise AvluError(f"{name} must be a text")
    return value
