"""The YAML that people put in front matter, read entry by entry so that a fault stays local."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sistem_oss.ortak import patterns

MAX_DEPTH = 20

_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_KEY = patterns.lazy(
    rf"({_QUOTED}|[^\s\"'#\[{{>|*-][^:]{{0,80}}+)[ \t]*+:(?:[ \t]++|$|(?<=[\"']:))"
)
_QUOTED_VALUE = patterns.lazy(rf"({_QUOTED})\s*+(?:#.*)?", re.DOTALL)
_BLOCK_HEADER = patterns.lazy(r"[|>][-+\d]{0,2}[ \t]*+(?:#.*)?")
_TAG_OR_ANCHOR = patterns.lazy(r"(?:(?:!!|&)\w++(?:[ \t]++|$))*+")
_COMMENT = patterns.lazy(r"(?:^|[ \t])#.*")
# People write `[[links]]` and `{{placeholders}}` without quotes and mean them as text.
_VERBATIM = r"\[\[[^\[\]]*+\]\]|\{\{[^{}]*+\}\}"
_FLOW_TOKEN = patterns.lazy(
    rf"\s*+(?:#[^\n]*+\s*+)*+({_QUOTED}|(?:{_VERBATIM}|[^\s\"'\[\]{{}},:])"
    rf"(?:{_VERBATIM}|(?!\s#)[^\[\]{{}},:]|:(?=[^\s,\]}}]))*+|.|\Z)"
)
_LIKE_AN_ENTRY = patterns.lazy(r"[\s\"'-]*+[\w-]++(?: [\w-]++)?[\s\"']*+:(?!//|\d)")
_JSON_MEMBER = patterns.lazy(r'"\w++": ?(?:"|true|false)')
_LONGEST_KEY_IN_WORDS = 6
_NEXT_KEY = patterns.lazy(r"\n(?=\w)")
# Words with nothing in them that YAML could take for more than text.
_WORDS = r"\w[\w./()+-]*+(?: [\w./()+-]++)*+"
_SIMPLE = patterns.lazy(
    rf"(\w[\w-]{{0,80}}+):(?: ++({_WORDS})|( *+\n( *+)- {_WORDS}(?:\n\4- {_WORDS})*+))[ \n]*+"
)
_LONGEST_REMEMBERED = 200
# A `#` is text in a block scalar, in quotes and in a link. `tags: #a #b` is meant as text too.
_TEXT_OR_COMMENT = patterns.lazy(
    r"^(?P<margin>[ -]*+)[^\n#]*?[ ][|>][-+\d]{0,2}+(?P<remark>[ \t]++#.*+)?"
    r"(?:\n++(?P=margin) .*+)++"
    r"|(?:^|[:,\[{-])[ \t]*+(?:\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\n]|'')*+')"
    rf"|{_VERBATIM}|[:-](?:[ ,]++#[\w/-]++)++[ \t]*+$"
    r"|(?P<comment>(?:^|[ \t])#.*+)",
    re.MULTILINE,
)


class Entry(NamedTuple):
    key: str
    """Empty for a line that is no entry at all."""
    value: Any
    unread: str
    """The entry's text if it could not be read, else empty."""


def entries(block: str) -> list[Entry]:
    """The values may be shared between calls, so nobody may change them."""
    found: list[Entry] = []
    # Notes from one template have most of their entries in common.
    for part in _NEXT_KEY.split(block):
        found += _remembered(part) if len(part) <= _LONGEST_REMEMBERED else _entries(part)
    return found


def without_comments(block: str) -> str:
    """Each line stays where it was."""

    def text(found: re.Match[str]) -> str:
        return found[0].replace(found["comment"] or found["remark"] or "", "", 1)

    return _TEXT_OR_COMMENT.sub(text, block) if "#" in block else block


@functools.lru_cache(maxsize=1024)
def _remembered(part: str) -> list[Entry]:
    if not (simple := _SIMPLE.fullmatch(part)):
        return _entries(part)
    key, words, listed, _ = simple.groups()
    if words:
        return [Entry(key, _plain(words), "")]
    return [Entry(key, [_plain(line.strip()[2:]) for line in listed.split("\n")[1:]], "")]


def _entries(block: str) -> list[Entry]:
    found = []
    for lines in _groups(block.split("\n"), _continues_entry):
        key, rest = _split_key(lines[0].strip())
        try:
            if not key:
                raise ValueError("no key")
            found.append(Entry(key, _value(rest, lines[1:], 0), ""))
        except ValueError:
            found.append(Entry(key, None, "\n".join(lines)))
    return found


def _groups(lines: list[str], continues: Callable[[str], bool]) -> Iterator[list[str]]:
    """Each line with the deeper lines below it, and those at its depth that `continues` it."""
    group: list[str] = []
    depth = 0
    for line in lines:
        content = line.lstrip()
        indent = len(line) - len(content)
        if group and (not content or indent > depth or continues(content)):
            group.append(line)
        elif content and not content.startswith("#"):
            if group:
                yield group
            group, depth = [line], indent
    if group:
        yield group


def _continues_entry(content: str) -> bool:
    return _is_item(content) or content[0] in "]}"


def _is_item(content: str) -> bool:
    return content[:2].rstrip() == "-"


def _split_key(content: str) -> tuple[str, str]:
    match = _KEY.match(content)
    if not match or len(match[1].split()) > _LONGEST_KEY_IN_WORDS:
        return "", content
    key = match[1].strip()
    return key[1:-1] if key[0] in "\"'" else key, content[match.end() :]


def _value(first: str, below: list[str], depth: int) -> Any:
    """The value that begins with `first` and goes on in the lines `below`."""
    if depth > MAX_DEPTH:
        raise ValueError("too deep")
    first = _TAG_OR_ANCHOR.sub("", first, count=1)
    if _BLOCK_HEADER.fullmatch(first):
        return _block_scalar(first[0], below)
    if not first or first.startswith("#"):
        return _nested(below, depth + 1)
    whole = "\n".join([first, *below]).strip()
    if first[0] in "\"'":
        if not (quoted := _QUOTED_VALUE.fullmatch(whole)) or _holds_entry(below):
            raise ValueError("unclosed quote")
        return _unquote(quoted[1])
    if first[0] in "[{" and not re.match(rf"{_VERBATIM}|\[[^\[\]]*+\]\(", first):
        tokens = [token.strip() for token in reversed(_FLOW_TOKEN.findall(whole)) if token]
        value = _flow(tokens, depth)
        if tokens:
            raise ValueError("text after the bracket")
        return value
    if _holds_entry(below) or _JSON_MEMBER.search(first):
        raise ValueError("an entry inside a scalar")
    return _plain(" ".join(_COMMENT.sub("", line.strip()).strip() for line in [first, *below]))


def _holds_entry(lines: list[str]) -> bool:
    """Whether a scalar's later lines hide an entry that was indented by mistake."""
    return any(map(_LIKE_AN_ENTRY.match, lines))


def _nested(lines: list[str], depth: int) -> Any:
    groups = list(_groups(lines, lambda content: content[0] in "]}"))
    if not groups:
        return None
    first = groups[0][0].strip()
    if _is_item(first):
        return [_item(group, depth) for group in groups]
    if not _split_key(first)[0]:
        return _value(first, lines[lines.index(groups[0][0]) + 1 :], depth)
    mapping = {}
    for group in _groups(lines, _continues_entry):
        key, rest = _split_key(group[0].strip().removesuffix(","))
        if not key or key in mapping:
            raise ValueError("a line that is no new entry")
        mapping[key] = _value(rest, group[1:], depth)
    return mapping


def _item(group: list[str], depth: int) -> Any:
    if not _is_item(group[0].strip()) or depth > MAX_DEPTH:
        raise ValueError("not a list item")
    content = group[0].strip()[1:].strip()
    if _is_item(content) or _split_key(content)[0]:
        return _nested([group[0].replace("-", " ", 1), *group[1:]], depth + 1)
    return _value(content, group[1:], depth)


def _flow(tokens: list[str], depth: int) -> Any:
    """Take one `[list]`, `{map}` or scalar off the end of `tokens`."""
    if not tokens or depth > MAX_DEPTH or tokens[-1] in ("]", "}", ",", ":", '"', "'"):
        raise ValueError("unbalanced")
    token = tokens.pop()
    if token not in ("[", "{"):
        return _unquote(token) if token[0] in "\"'" else _plain(token)
    items: list[Any] = []
    mapping = {}
    while tokens[-1:] != ["]" if token == "[" else "}"]:
        if tokens[-1:] == [","]:
            tokens.pop()
            continue
        item = _flow(tokens, depth + 1)
        if tokens[-1:] == [":"] and str(item) not in mapping:
            tokens.pop()
            mapping[str(item)] = value = _flow(tokens, depth + 1)
            item = {str(item): value}
        elif token == "{":
            raise ValueError("a key with no value")
        items.append(item)
    tokens.pop()
    return items if token == "[" else mapping


def _block_scalar(style: str, lines: list[str]) -> str:
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    text = "\n".join(line[margin:] for line in lines).strip("\n")
    if style == "|":
        return text
    return "\n".join(paragraph.replace("\n", " ") for paragraph in text.split("\n\n"))


def _plain(text: str) -> str | None:
    text = " ".join(text.split())
    return None if text in ("", "~", "null", "Null", "NULL") else text


def _unquote(quoted: str) -> str:
    quoted = " ".join(line.strip() for line in quoted.split("\n"))
    if quoted[0] == "'":
        return quoted[1:-1].replace("''", "'")
    try:
        return str(json.loads(quoted, strict=False))
    except ValueError:
        # `"C:\Users"` is not valid, but its meaning is plain.
        return quoted[1:-1]
