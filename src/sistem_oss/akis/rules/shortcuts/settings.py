"""A checker's configuration as flat settings, whatever its format, and which changes loosen it."""

import configparser
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.syntax.source.nodes import Group, Item
from sistem_oss.akis.syntax.source.tokens import string_value
from sistem_oss.akis.syntax.source.tree import parse
from sistem_oss.ortak.formats import plain_yaml

Settings = dict[tuple[str, ...], set[str]]
"""By the path of keys, with dashes between words. A list has several values."""

_LEVELS = {"off": 0, "none": 0, "allow": 0, "info": 1, "information": 1, "warn": 1, "warning": 1}
_LEVELS |= {"error": 2, "deny": 2, "forbid": 3, "0": 0, "1": 1, "2": 2, "false": 0, "true": 2}
_MODES = {"off": 0, "basic": 1, "fast": 1, "standard": 2, "recommended": 3, "strict": 4, "all": 5}
_SCOPES = ("module", "files")
#: How many of the modules or files that one block of settings names are read.
_MOST_SCOPES = 100
_LOOSENS = re.compile(
    r"\b(?:ignores?|ignored|exclude[sd]?|exclusions?|disabled?|omit|skips?|allow(?:ed)?|suppress"
    r"|globals|builtins|fix|exit-zero|no-check|no-strict|implicit-optional|implicit-reexport)\b"
)
_TIGHTENS = re.compile(
    r"\b(?:select|enabled?|include|files|extends?|plugins|strict|disallow|warn|check|checks|no"
    r"|report|presets|packages|recommended|tests|force|exact|use-unknown|references)\b"
)
_UPPER_LIMIT = re.compile(r"\b(?:max|length|threshold|complexity)\b")
_NUMBER = re.compile(r"\d+(?:\.\d*)?(?:e\+?\d+)?|inf")
_LOWER_LIMIT = re.compile(r"\b(?:min|fail-under)\b")


def read(name: str, text: str, section: str = "") -> Settings:
    """The settings below `section`. Raises `ValueError` if the text cannot be read."""
    settings: Settings = defaultdict(set)
    prefix = tuple(map(_dashed, section.split("."))) if section else ()
    for keys, value in _leaves(name, text):
        path = tuple(map(_dashed, keys))
        if path[: len(prefix)] == prefix:
            settings[path].add(value)
    return dict(settings)


def _dashed(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", key).lower()


def _leaves(name: str, text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    text = text.lstrip("\ufeff")
    syntax = syntax_of(name + ".json" if text.lstrip().startswith("{") else name, text)
    if name.endswith((".toml", ".conf")):
        return _flat(tomllib.loads(text), ())
    if syntax:
        return _flat_code(parse(text, syntax).items, ())
    if name.endswith((".yml", ".yaml")) or not re.search(r"^\[", text, re.M):
        return _flat(
            {entry.key: entry.value or entry.unread for entry in plain_yaml.entries(text)}, ()
        )
    parser = configparser.RawConfigParser(
        strict=False, allow_no_value=True, inline_comment_prefixes=("#",)
    )
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError(str(error)) from error
    return (
        ((*re.split(r"[-.]", section, maxsplit=1), key), word)
        for section in parser
        for key, value in parser[section].items()
        for word in re.findall(r"[^\s,]+", value or "")
    )


def _flat(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items() or [("", "")]:
            yield from _flat(inner, (*keys, str(key)))
    elif isinstance(value, list):
        for element in value:
            scopes = [
                element[key] for key in _SCOPES if isinstance(element, dict) and key in element
            ]
            names = [name for scope in scopes for _, name in _flat(scope, ())]
            for name in names[:_MOST_SCOPES] or [""]:
                rest = {k: v for k, v in element.items() if k not in _SCOPES} if names else element
                yield from _flat(rest, (*keys, "for " + name) if name else keys)
    else:
        yield keys, str(value)


def _flat_code(
    items: Sequence[Item], keys: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """JSON, and configuration written as code. A call or a name counts as a value."""
    entries = {item.parts[0].text: item for item in items}
    if '"files"' in entries and '"rules"' in entries:
        rest = [item for item in items if item is not entries['"files"']]
        for _, pattern in list(_flat_code([entries['"files"']], ()))[:_MOST_SCOPES]:
            yield from _flat_code(rest, (*keys, "for " + pattern))
        return
    for item in items:
        parts, path = item.parts, keys
        if len(parts) > 2 and parts[0].kind == "string" and parts[1].text == ":":
            parts, path = parts[2:], (*keys, string_value(parts[0].text))
        groups = [part for part in parts if isinstance(part, Group)]
        callee = Item(parts).outline
        if len(parts) == 1 and parts[0].kind == "string":
            yield path, string_value(parts[0].text)
        elif not groups:
            yield path, re.sub(r"^export default |^module\.exports=|^\.\.\.", "", callee)
        inner = (*path, callee[:80]) if _LOOSENS.search(_dashed(callee[:80])) else path
        for group in groups:
            yield from _flat_code(group.items, inner)


def loosenings(old: Settings, new: Settings) -> list[tuple[str, ...]]:
    """The settings whose change lets more faults pass. One of unknown meaning does not."""
    # A preset may have made any rule an error. Without one, a rule that is not named is off.
    unnamed_level = 2 if any(path[-1:] in ((), ("extends",)) for path in old) else 1
    found = []
    for path in sorted(old.keys() | new.keys()):
        before, after = ({value.lower() for value in s.get(path, ())} for s in (old, new))
        if before != after and _is_looser(path, before, after, unnamed_level):
            found.append(path)
    return found


def _is_looser(
    path: tuple[str, ...], before: set[str], after: set[str], unnamed_level: int
) -> bool:
    name = path[-1] if path else "extends"
    scale = _scale(path, name)
    was, now = ({scale[v] for v in values if v in scale} for values in (before, after))
    if was != now:
        if not was:
            return min(now) < (2 if scale is _MODES else unnamed_level)
        return max(now, default=0) < max(was) or min(now, default=0) < min(was)
    before, after = before - scale.keys(), after - scale.keys()
    if all(map(_NUMBER.fullmatch, before | after)):
        return _is_limit_looser(name, before, after)
    if name == "follow-imports":
        return bool(after & {"skip", "silent"})
    loosens = _polarity(path, name)
    if loosens is None:
        return False
    if before | after <= {"true", "false"}:
        return loosens == ("true" in after if after else "true" not in before)
    if loosens:
        return bool(after - before)
    if name.endswith("select") and before:
        # The rule prefix `E` covers `E4`.
        return "all" not in after and not all(code.startswith(tuple(after)) for code in before)
    # A first `select` or `include` replaces the default, which may have been wider.
    is_first = not before and name in ("select", "include", "files") and "all" not in after
    return is_first or bool(before - after)


def _scale(path: tuple[str, ...], name: str) -> dict[str, int]:
    """The levels that a setting may take, if it is a rule's severity or a mode."""
    if name in ("type-checking-mode", "default"):
        return _MODES
    is_rule = "rules" in path[:-1] or "lints" in path[:-1] or name.startswith("report-")
    return _LEVELS if is_rule and name != "priority" else {}


def _polarity(path: tuple[str, ...], name: str) -> bool | None:
    """True if more of this setting loosens. The key that comes first in the path decides."""
    for key in path or [name]:
        loose, tight = _LOOSENS.search(key), _TIGHTENS.search(key)
        if key.startswith("for ") or not (loose or (tight and key == name)):
            continue
        if key.startswith("extend-") or not tight:
            return bool(loose)
        return bool(loose and loose.start() <= tight.start())
    return None


def _is_limit_looser(name: str, before: set[str], after: set[str]) -> bool:
    was, now = (max(map(float, values), default=0) for values in (before, after))
    if _LOWER_LIMIT.search(name):
        return now < was
    return bool(_UPPER_LIMIT.search(name)) and now > was
