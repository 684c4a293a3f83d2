"""Replaces the secrets that avlu knows, and anything shaped like a key."""

import bisect
import contextlib
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from sistem_oss.akis import gizli
from sistem_oss.akis.masking import spellings, values
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.akis.masking.spellings import Span
from sistem_oss.ortak import patterns
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

# Where the agents put pictures, which a mask would only break.
_PICTURE_KEYS = ("base64", "inlineData")
_COLOUR = patterns.lazy(r"(\x1b\[[\d;]*+[mK])")


class Masker:
    def __init__(self, secret_files: SecretFiles, seconds: float = float("inf")) -> None:
        """Past `seconds` from now, masking raises `AvluError`."""
        self._deadline = time.monotonic() + seconds
        #: Secret files that this user cannot read, and whose values are therefore unknown.
        self.unread: list[str] = []
        self.known = values.in_environment() | values.in_private_settings(secret_files)
        for path in secret_files.all():
            try:
                # To read a pipe would take its content from the program that it is meant for.
                if os.path.isfile(path):
                    self.known |= values.of_file(path, secret_files)
                elif secret_files.names(path):
                    self.unread.append(path)
            except OSError:
                self.unread.append(path)
            except AvluError:
                # A large file that only may hold a secret is no reason to withhold everything.
                if secret_files.names(path):
                    raise
                self.unread.append(path)
        self.known -= values.of_the_project(self.known, secret_files)

    def text(self, text: str) -> str:
        spans = self._spans(text)
        # A colour may begin in the middle of a secret, as where grep marks its match.
        if "\x1b[" in text:
            parts = _COLOUR.split(text)
            spans += _with_colours(self._spans("".join(parts[::2])), parts)
        return secret_shapes.replace(text, spans)

    def _spans(self, text: str) -> list[Span]:
        spans = list(_shapes(text))
        for value in self._in_time():
            spans += [*spellings.whole(value, text), *spellings.cut_short(value, text)]
        return spans

    def knows(self, text: str) -> bool:
        """Whether `text` holds an actual secret, and not only the shape of one."""
        return any(any(spellings.whole(value, text)) for value in self._in_time())

    def _in_time(self) -> Iterator[str]:
        for value in self.known:
            if time.monotonic() > self._deadline:
                raise AvluError(f"searching it for {len(self.known):,} secrets takes too long")
            yield value

    def document(self, value: Any) -> Any:
        """A JSON value with each of its texts masked."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.document(item) for item in value]
        if isinstance(value, int) and str(value) in self.known:
            return secret_shapes.MASK
        if not isinstance(value, dict) or value.get("type") in ("image", "audio"):
            return value
        return {
            secret_shapes.MASK if k in self.known else k: v
            if k in _PICTURE_KEYS
            else self.document(v)
            for k, v in value.items()
        }

    def warning(self) -> str:
        names = ", ".join(self.unread)
        return f"avlu cannot read {names}, so the values there are not masked." if names else ""


def for_logs(root: str) -> Callable[[str], str]:
    """For what the gate quotes of a run in `root`. No hook of the guard sees that on its way."""
    known = gizli.secret_values(os.environ)
    mask: Callable[[str], str] = str
    with contextlib.suppress(AvluError):
        mask = Masker(SecretFiles([root])).text
    # The environment's values go whole, before a part of one can be replaced.
    return lambda text: mask(secret_shapes.mask(text, known))


def _with_colours(spans: list[Span], parts: list[str]) -> Iterator[Span]:
    """Where `spans` of the plain text lie among `parts`, which are text and colour in turn."""
    plain_ends = list(itertools.accumulate(map(len, parts[::2])))
    shifts = [0, *itertools.accumulate(map(len, parts[1::2]))]
    for start, end in spans:
        first, last = bisect.bisect_right(plain_ends, start), bisect.bisect_left(plain_ends, end)
        yield start + shifts[first], end + shifts[last]


def _shapes(text: str) -> Iterator[Span]:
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
