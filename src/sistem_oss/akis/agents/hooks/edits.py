"""A write that a tool is about to make, and the text that it would leave."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Unpredictable(Exception):
    """The event does not show what the file would hold."""


class Write(NamedTuple):
    path: str
    result: Callable[[str], str | None]
    """The file's text after the write, given the text of `source`. None if it is deleted."""
    source: str = ""
    """Where the text comes from, if the file is moved."""


def edited(given: dict[str, Any], text: str) -> str:
    """`text` after a file tool ran with the arguments `given`."""
    if (whole := _text(given, "content", "file_text")) is not None:
        return whole
    edits = given.get("edits")
    for edit in edits if isinstance(edits, list) else [given]:
        old, new = _text(edit, "old_string", "old_str"), _text(edit, "new_string", "new_str")
        if old is None or new is None:
            raise Unpredictable
        if old not in text:
            # The tools match LF against a file's CRLF.
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if old not in text:
            raise Unpredictable
        # A tool that finds the text twice either fails or replaces both.
        text = text.replace(old, new) if old else new
    return text


def _text(given: object, *names: str) -> str | None:
    """The argument that goes by one of these names."""
    values = (given.get(name) for name in names) if isinstance(given, dict) else ()
    return next((value for value in values if isinstance(value, str)), None)
