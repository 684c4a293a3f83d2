"""The one front matter reader: a JSON object or everyday YAML between `---` lines."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from sistem_oss.ortak import patterns
from sistem_oss.ortak.formats import fences, plain_yaml

LIMIT = 1 << 20
"""The most characters that a block may have. A longer one is left unread."""

_OPENING = patterns.lazy(r"[\s\ufeff\u200b]*+(-{3,}+|\+{3})[ \t]*+(?:yaml|json|#[^\n]*+)?[ \t]*+\n")
_CLOSING = patterns.lazy(r"^(?: ?-{3,}+|\.{3}|\+{3})[ \t]*+(?:\n|\Z)", re.MULTILINE)
# A block that lost its opening line, a JSON object with no `---`, and a block a few lines down.
_UNOPENED = patterns.lazy(
    r"\s*+(?:([\w-]++:[^\n]*+\n(?:(?!---)[^\n]++\n)*+)---"
    r'|(\{\s*+"[^\n]*+(?:\n[^\n]++)*+)'
    r"|(?:(?!```|~~~)[^\n]*+\n){1,4}?---++[ \t]*+\n((?:(?!---)[^\n]++\n)++)---)"
)
# A rule, or a line of a merge conflict.
_BORDER = patterns.lazy(r"\n(?:-{3,}+\S?[ \t]*+|={7}|[<|>]{7}(?: [^\n]*+)?)(?=\n|\Z)")
_TEMPLATER_END = patterns.lazy(r"%>-*+[ \t]*+\n")
_ENTRY_LINE = patterns.lazy(
    r"^[ \t\"'{-]*+[\w-]++(?:[ \t\"']*+[:=\uff1a].*| \w++$)"
    r"|^[ \t]*+(?:- \S++|\"\S++)$",
    re.MULTILINE,
)
_STRING_OR_LAST_COMMAS = patterns.lazy(r'("(?:[^"\\]|\\.)*+"?)|(?<![,\s])\s*+,[,\s]*+(?=[}\]])')
_JSON_START = patterns.lazy(r'\s*+\{\s*+["}]')


class FrontMatter(NamedTuple):
    pairs: list[tuple[str, Any]]
    """Each key that was read, in order, repeats included. YAML scalars stay text, or `None`."""
    unreadable: list[str]
    """The keys whose values could not be read."""
    leftover: str
    """Text that may have been meant as front matter but was not read as such."""
    body_start: int
    """Where the body begins in the text: 0 if there is no front matter."""

    @property
    def fields(self) -> dict[str, Any]:
        return dict(self.pairs)


def parse(text: str) -> FrontMatter:
    """Read the blocks at the top of `text`, whose line ends are LF. Never raises.

    Plugins put a block of their own before the writer's, so adjacent blocks count as one.
    """
    pairs: list[tuple[str, Any]] = []
    unreadable: list[str] = []
    leftover: list[str] = []
    body_start = position = 0
    while opening := _OPENING.match(text, position):
        closing = _CLOSING.search(text, opening.end())
        if not closing:
            leftover += _ENTRY_LINE.findall(_unclosed_block(text[opening.end() :], not position))
            break
        block = text[opening.end() : closing.start()]
        entries = _entries(block) if position == body_start and opening[1] != "+++" else None
        position = closing.end()
        if entries is None:
            leftover += _ENTRY_LINE.findall(block)
            continue
        body_start = position
        for key, value, unread in entries:
            if not unread:
                pairs.append((key, value))
                continue
            leftover.append(unread)
            if key:
                unreadable.append(key)
    for block in _misplaced_blocks(text, position):
        leftover += _ENTRY_LINE.findall(block)
    return FrontMatter(pairs, unreadable, "\n".join(leftover), body_start)


def _unclosed_block(rest: str, is_first: bool) -> str:
    """Nobody knows where it ends, so all counts but the code that plainly belongs to the body."""
    end = len(rest.partition("\n```")[0])
    if is_first and _ENTRY_LINE.match(rest):
        end = max(end, len(rest.partition("\n\n")[0]))
    return f"{rest[:end]}\n{fences.without_code(rest)}"


def _misplaced_blocks(text: str, position: int) -> Iterator[str]:
    """What looks like front matter after `position`, where a merge or a template left it."""
    if unopened := _UNOPENED.match(text, position):
        yield "".join(unopened.groups(""))
    # A `---` inside a code block of the front matter has not really closed it.
    if not all(is_closed for _, _, is_closed in fences.spans(text[:position])):
        position = 0
    rest = "\n" + text[position:]
    if "%>" in rest:
        rest = _TEMPLATER_END.sub("\n---\n", rest)
    if _BORDER.search(rest):
        # A rule in code is no border, but a key in code counts if its block is front matter.
        prose = fences.without_code(rest, keep_unclosed=True, filler=".")
        for opening, closing in pairwise(_BORDER.finditer(prose)):
            place = slice(opening.end(), closing.start())
            block = prose[place]
            is_tight, begins_well = "\n\n" not in block + "\n", _ENTRY_LINE.match(block, 1)
            if is_tight and begins_well:
                yield rest[place]
            elif is_tight or (begins_well and not block.endswith("\n")):
                yield block


def _entries(block: str) -> list[plain_yaml.Entry] | None:
    """The block's entries, or `None` if it is prose."""
    if len(block) > LIMIT:
        return None
    if _JSON_START.match(block):
        return list(_json_entries(block))
    entries = plain_yaml.entries(block)
    keyed = sum(1 for entry in entries if entry.key)
    is_front_matter = keyed and keyed * 2 >= len(entries)
    return entries if is_front_matter or not block.strip() else None


def _json_entries(block: str) -> Iterator[plain_yaml.Entry]:
    try:
        fields = json.loads(block, object_pairs_hook=_without_repeats, strict=False)
    except (ValueError, RecursionError):
        if (mended := _STRING_OR_LAST_COMMAS.sub(r"\1", block)) != block:
            yield from _json_entries(mended)
            return
        # A lost comma or a repeated key must not cost the other keys. JSON's members, one to
        # a line, are YAML entries.
        members = block.strip().removeprefix("{").removesuffix("}")
        yield from plain_yaml.entries(re.sub(r",[ \t]*+$", "", members, flags=re.MULTILINE))
    else:
        yield from (plain_yaml.Entry(key, value, "") for key, value in fields.items())


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("repeated key")
    return fields
