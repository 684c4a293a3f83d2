"""Replaces the secrets that the guard knows, and anything shaped like a key."""

import os
import re
from collections.abc import Iterator
from typing import Any

from sistem_oss.akis.guard import values
from sistem_oss.akis.guard.secret_files import SecretFiles
from sistem_oss.ortak.secrets import secret_shapes

# Where the agents put pictures, which a mask would only break.
_PICTURE_KEYS = ("base64", "inlineData")


class Masker:
    def __init__(self, secret_files: SecretFiles) -> None:
        #: Secret files that this user cannot read, and whose values are therefore unknown.
        self.unread: list[str] = []
        found = values.in_environment()
        for path in secret_files.all():
            try:
                # To read a pipe would take its content from the program that it is meant for.
                if os.path.isfile(path):
                    found |= values.in_file(values.read(path), is_certain=secret_files.names(path))
                elif secret_files.names(path):
                    self.unread.append(path)
            except OSError:
                self.unread.append(path)
        self._known = {spelling for value in found for spelling in values.spellings(value)}

    def text(self, text: str) -> str:
        known = secret_shapes.occurrences(text, self._known, shortest=1)
        return secret_shapes.replace(text, [*known, *_shapes(text)])

    def knows(self, text: str) -> bool:
        """Whether `text` holds an actual secret, and not only the shape of one."""
        return any(value in text for value in self._known)

    def document(self, value: Any) -> Any:
        """A JSON value with each of its texts masked."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.document(item) for item in value]
        if not isinstance(value, dict) or value.get("type") in ("image", "audio"):
            return value
        return {k: v if k in _PICTURE_KEYS else self.document(v) for k, v in value.items()}

    def warning(self) -> str:
        names = ", ".join(self.unread)
        return f"avlu cannot read {names}, so the values there are not masked." if names else ""


def _shapes(text: str) -> Iterator[tuple[int, int]]:
    for kind, start, end in secret_shapes.find(text):
        if kind != secret_shapes.URL_PASSWORD:
            yield start, end
            continue
        # The address stays readable, and so does an example in a README or a compose file.
        user, _, password = text[start + 3 : end - 1].partition(":")
        if password != user and not values.is_everyday(password) and not _is_template(password):
            yield end - 1 - len(password), end - 1


def _is_template(password: str) -> bool:
    return bool(re.fullmatch(r"[$%#]?[{(].*[})]s?|\$\w+", password))
