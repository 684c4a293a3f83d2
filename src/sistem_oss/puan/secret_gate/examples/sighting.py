"""A match with the text around it."""

from typing import NamedTuple

REACH = 200


class Sighting(NamedTuple):
    kind: str
    value: str
    before: str
    after: str

    @classmethod
    def at(cls, text: str, kind: str, start: int, end: int) -> "Sighting":
        return cls(
            kind, text[start:end], text[max(0, start - REACH) : start], text[end : end + REACH]
        )
