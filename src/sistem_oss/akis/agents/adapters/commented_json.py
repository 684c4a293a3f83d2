"""Edits JSON that may hold comments. Every character outside an edit stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

#: The keys and list positions that lead to a value.
Path = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(
    r'"(?:[^"\\\n]++|\\.)*+"?|//[^\r\n]*+|/\*.*?(?:\*/|\Z)|\A\ufeff', re.S
)
_GAP = re.compile(r"[\s,:]*")
# Numbers are never written back, and Python refuses an integer of many digits.
_DECODER = json.JSONDecoder(parse_int=float)


class _Item(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class Document:
    """Raises `json.JSONDecodeError` or `RecursionError` for a text that is not JSON."""

    def __init__(self, text: str) -> None:
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]+)"', text)
        self._step = indented[1] if indented else "  "
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self.comments: list[str] = []
        # Comments become spaces, so that a position means the same in both texts.
        self._plain = _STRING_OR_COMMENT.sub(self._blanked, text)
        self.value: Any = _DECODER.decode(self._plain)

    def _blanked(self, found: re.Match[str]) -> str:
        if found[0].startswith('"'):
            return found[0]
        if found[0].startswith("/"):
            self.comments.append(found[0])
        return re.sub(r"[^\n]", " ", found[0])

    def append(self, path: Path, value: object, key: str | None = None) -> None:
        """Add `value` at the end of the list at `path`, or under `key` to the object there."""
        items, closing = self._items(self._find(path))
        outer = self._line_end + self._step * len(path)
        label = "" if key is None else f"{json.dumps(key)}: "
        written = label + json.dumps(value, ensure_ascii=False, indent=self._step)
        added = f"\n{written}".replace("\n", outer + self._step)
        text, place = self.text, len(self.text[:closing].rstrip())
        added += "" if "\n" in text[place:closing] else outer
        last = items[-1].end if items else place
        self._load(text[:last] + "," * bool(items) + text[last:place] + added + text[place:])

    def remove(self, path: Path) -> None:
        items, closing = self._items(self._find(path[:-1]))
        item = _last(items, path[-1])
        text, start = self.text, len(self.text[: item.start].rstrip())
        # The line end after a comment must stay, or the comment would swallow what follows.
        if self._plain[start - 1].isspace() and not re.match(r",?\r?\n", text[item.end : closing]):
            start = item.start
        cuts = [(start, item.end)]
        if len(items) > 1:
            comma = self._plain.index(",", (items[-2] if item is items[-1] else item).end)
            cuts.append((comma, comma + 1))
        for begin, end in sorted(cuts, reverse=True):
            text = text[:begin] + text[end:]
        self._load(text)

    def is_empty(self, path: Path) -> bool:
        """Whether the list or object at `path` holds nothing, not even a comment."""
        start = self._find(path)
        return not self.text[start + 1 : self._items(start)[1]].strip()

    def _find(self, path: Path) -> int:
        start = self._skip(0)
        for key in path:
            start = _last(self._items(start)[0], key).value_start
        return start

    def _items(self, opening: int) -> tuple[list[_Item], int]:
        """The items of the list or object that opens there, and the place of its closing mark."""
        items: list[_Item] = []
        start = self._skip(opening + 1)
        while self._plain[start] not in "]}":
            key, value_start = len(items), start
            if self._plain[opening] == "{":
                key, key_end = _DECODER.raw_decode(self._plain, start)
                value_start = self._skip(key_end)
            items.append(
                _Item(key, start, value_start, _DECODER.raw_decode(self._plain, value_start)[1])
            )
            start = self._skip(items[-1].end)
        return items, start

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._plain, position)
        return gap.end() if gap else position


def _last(items: list[_Item], key: str | int) -> _Item:
    """Of two equal keys, a reader takes the later."""
    return next(item for item in reversed(items) if item.key == key)
