"""A note's properties as people write them: keys in any spelling, tags and dates."""

import functools
import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from sistem_oss.ortak import patterns
from sistem_oss.ortak.formats import fences
from sistem_oss.ortak.text import fold

Pairs = list[tuple[str, Any]]

_SCALARS = (str, int, float)
_DIGIT = patterns.lazy(r"\d")
_NOT_A_LETTER = patterns.lazy(r"[\W\d_]+")
# Not the `#` of a web address, of `C#` or of a link to a heading.
_TAG = patterns.lazy(
    r"#(?:(?<![^\s*_,>(%|~\u200b]#)|(?<===#))(?<!\]\(#)"
    # A tag may be written `#[[tag]]`, and may begin with an emoji.
    r"(?:\[\[)?([\d\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]*+[^\W\d][\w/\u0300-\u036f-]*+)"
)
_LOOSE_PAIR = patterns.lazy(
    r"^[ \t\"'{-]*+(\w[\w -]{0,40}+)[\"']?+[ \t]*+[:=\uff1a]++([^\n]*+)", re.MULTILINE
)
# Keys at the very top: with no rules, under dashes that an editor changed, or in a comment.
_HEADER = patterns.lazy(
    r"\s*+(?:<!--|%%|[\u2013\u2014-]++\n)?\s*+((?:\w[\w-]{0,40}+:[^\n]*+\n?)++)"
)
_INLINE_FIELD = patterns.lazy(
    r"(?:^[ \t>*-]*+|[\[(])(\w[\w -]{0,40}+)\**+::[ \t]([^\n\])]{0,200}+)", re.MULTILINE
)
_FIELD_LINE = patterns.lazy(
    r"^([ \t>]*+(?:[-*] ++)?)\**+(\w[\w -]{0,40}+)\**+::(?:[ \t]++([^\n]*+)|$)", re.MULTILINE
)
_LIST_ITEM = patterns.lazy(r"(?:\[\[[^\[\]]*+\]\]|[^,\uff0c])++")
_YEAR_FIRST = patterns.lazy(r"(?<!\d)(\d{4})[-/._](\d\d?)[-/._](\d\d?)(?!\d)")
# As in `2021/02/20.md` and `2021/02-February/20.md`.
_IN_FOLDERS = patterns.lazy(r"/(\d{4})[-/_](\d\d?)(?:[ -][^\W\d]++)?[-/_](\d\d?)(?![^\W_])")
_EPOCH = patterns.lazy(r"([12]\d{9})(?:\d{3})?")
# With dots the day comes first everywhere. With slashes it depends on the country.
_DAY_FIRST = patterns.lazy(r"(?<!\d)(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)")
_SLASHED = patterns.lazy(r"(?<!\d)(\d\d?)[/-](\d\d?)[/-](\d{4})(?!\d)")
# It may go on with the time, as the name of a Zettelkasten note does.
_COMPACT = patterns.lazy(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_NAMED_MONTH = patterns.lazy(
    r"\b(?:(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]{3,9})|([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?)"
    r",? (\d{4})\b"
)
_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "oca sub mar nis may haz tem agu eyl eki kas ara",
    )
    for number, name in enumerate(names.split(), 1)
}


@functools.lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """`Remote-Allowed` and `remote_allowed` are one key."""
    return letters(key).replace(" ", "")


@functools.lru_cache(maxsize=1024)
def property_key(key: str) -> str:
    """As `plain_key`, but `q1` and `q2` differ."""
    return "".join(filter(str.isalnum, fold(key)))


def letters(text: str) -> str:
    """The folded words of `text`, without digits and marks."""
    return _NOT_A_LETTER.sub(" ", fold(text)).strip()


def texts(value: Any) -> list[str]:
    """A scalar, or the scalars of a list, as text."""
    if isinstance(value, str):
        return [text] if (text := value.strip()) else []
    items = value if isinstance(value, list) else [value]
    return [text for item in items if isinstance(item, _SCALARS) and (text := str(item).strip())]


def nested_pairs(pairs: Pairs) -> Iterator[tuple[str, Any]]:
    pending = list(pairs)
    while pending:
        key, value = pending.pop()
        yield key, value
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [("", item) for item in value if isinstance(item, (dict, list))]


@functools.lru_cache(maxsize=1024)
def tag_key(tag: str) -> str:
    """Equal for two spellings of one tag, such as `#Özel` and `ozel`."""
    return fold(tag).strip(" #[]/_")


def tags(listed: Iterable[Any], text: str) -> list[str]:
    """The tags in the values `listed`, and the `#tags` outside code in `text`."""
    found = []
    for value in listed:
        # In a list an item may hold a space. On one line, a space separates two tags.
        separator = "[,;#]" if isinstance(value, list) else r"[,;\s]"
        found += [tag for item in texts(value) for tag in re.split(separator, item)]
    # The front matter is searched too, since YAML reads `tags: #a` as a comment.
    if in_text := _TAG.findall(text):
        found += _TAG.findall(_prose(text)) if "`" in text or "~~~" in text else in_text
    return sorted(set(map(tag_key, found)) - {""})


def inline_fields(body: str) -> Pairs:
    """The `key:: value` fields, also those in brackets within a line."""
    if ":: " not in body:
        return []
    return [(key, value.split(",")) for key, value in _INLINE_FIELD.findall(_prose(body))]


def field_lines(body: str) -> tuple[Pairs, Pairs]:
    """The lines that are a `key:: value` field: those about the note, and those about a part.

    A field in a list describes its item, unless only fields and headings come before it.
    """
    own: Pairs = []
    of_parts: Pairs = []
    prose, position, is_at_top = _prose(body) if ":: " in body else "", 0, True
    for field in _FIELD_LINE.finditer(prose):
        between = prose[position : field.start()].strip()
        # What is indented below a heading is a block of an outline.
        is_title = between.startswith("# ") and "\n" not in between and field[1][:1] in "-*>"
        is_at_top &= not between or (is_title and not position)
        is_at_top &= not (own and field[1].strip() and "\n\n" in prose[position : field.start()])
        (own if is_at_top or not field[1] else of_parts).append((field[2].strip(), field[3] or ""))
        position = field.end()
    return own, of_parts


def items(value: str) -> list[str]:
    """The items of a field such as `alias:: Car, [[Auto, mobile]]`."""
    return [item for part in _LIST_ITEM.findall(value) if (item := part.strip(' "[]'))]


def value_key(value: str) -> str:
    """Equal for two spellings of one value, such as `[[Çay]]` and `cay`."""
    return " ".join(fold(value).strip(" \"'#[]").split())


def loose_pairs(text: str) -> Pairs:
    """The keys and values of lines that were meant as front matter, but are no sound block."""
    return [
        (key, value.partition(" #")[0].replace('"', "").replace("'", "").strip(" \t,}%->"))
        for key, value in _LOOSE_PAIR.findall(text)
    ]


def header_pairs(text: str) -> Pairs:
    """The `Key: value` lines that open a note, as in Pelican and MultiMarkdown."""
    return loose_pairs(header[1]) if (header := _HEADER.match(text)) else []


def day(text: str) -> date | None:
    """The first date in `text`, written as 2026-11-07, 20261107, 7.11.2026 or 7 Nov 2026."""
    if not _DIGIT.search(text):
        return None
    try:
        if match := _YEAR_FIRST.search(text) or _COMPACT.match(text):
            return date(*map(int, match.groups()))
        if match := _DAY_FIRST.search(text):
            return date(*map(int, reversed(match.groups())))
        if match := _SLASHED.search(text):
            low, high = sorted(map(int, match.groups()[:2]))
            return date(int(match[3]), low, high) if high > 12 or low == high else None
        if match := _NAMED_MONTH.search(fold(text)):
            month = _MONTHS.get((match[2] or match[3])[:3], 0)
            return date(int(match[5]), month, int(match[1] or match[4]))
    except ValueError:
        pass
    return None


def day_in_folders(path: str) -> date | None:
    found = _IN_FOLDERS.search("/" + path)
    return day("-".join(found.groups())) if found and "/" in found[0][1:] else None


def day_of_timestamp(text: str) -> date | None:
    """The day of a count of seconds or milliseconds since 1970."""
    return date.fromtimestamp(int(found[1])) if (found := _EPOCH.fullmatch(text)) else None


def _prose(text: str) -> str:
    return fences.CODE_SPAN.sub(" ", fences.without_code(text, keep_unclosed=True))
