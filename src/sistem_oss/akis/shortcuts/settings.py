"""A checker's configuration as flat settings, whatever its format, and which changes loosen it."""

import configparser
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sistem_oss.akis.source.languages import syntax_of
from sistem_oss.akis.source.nodes import Group, Item, spell
from sistem_oss.akis.source.tokens import string_value
from sistem_oss.akis.source.tree import parse
from sistem_oss.ortak.formats import plain_yaml

Settings = dict[tuple[str, ...], set[str]]
"""By the path of keys, with dashes between words. A list has several values."""

_LEVELS = {"off": 0, "none": 0, "allow": 0, "info": 1, "information": 1, "warn": 1, "warning": 1}
_LEVELS |= {"error": 2, "deny": 2, "forbid": 3}
_MODES = {"off": 0, "basic": 1, "fast": 1, "standard": 2, "recommended": 3, "strict": 4, "all": 5}
_SCOPES = ("module", "files")
_LOOSENS = re.compile(
    r"\b(?:ignores?|ignored|exclude[sd]?|exclusions?|disabled?|omit|skips?|allow(?:ed)?|suppress"
    r"|globals|builtins|fix|exit-zero|no-check|no-strict|implicit-optional|implicit-reexport)\b"
)
_TIGHTENS = re.compile(
    r"\b(?:select|enabled?|include|files|extends?|plugins|strict|disallow|warn|check|checks|no"
    r"|report|presets|packages|recommended|tests|force|exact|use-unknown|references)\b"
)
_UPPER_LIMIT = re.compile(r"\b(?:max|length|threshold|complexity)\b")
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
            for name in names or [""]:
                rest = {k: v for k, v in element.items() if k not in _SCOPES} if names else element
                yield from _flat(rest, (*keys, "for " + name) if name else keys)
    else:
        yield keys, str(value)


def _flat_code(
    items: Sequence[Item], keys: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """JSON, and configuration written as code. A call or a name counts as a value."""
    for item in items:
        parts, path = item.parts, keys
        if len(parts) > 2 and parts[0].kind == "string" and parts[1].text == ":":
            parts, path = parts[2:], (*keys, string_value(parts[0].text))
        groups = [part for part in parts if isinstance(part, Group)]
        callee = spell(part for part in parts if not isinstance(part, Group))
        if len(parts) == 1 and parts[0].kind == "string":
            yield path, string_value(parts[0].text)
        elif not groups:
            yield path, re.sub(r"^export default |^module\.exports=|^\.\.\.", "", callee)
        inner = (*path, callee[:80]) if _LOOSENS.search(_dashed(callee[:80])) else path
        for group in groups:
            yield from _flat_code(group.items, inner)


def loosenings(old: Settings, new: Settings) -> list[tuple[str, ...]]:
    paths = sorted(old.keys() | new.keys())
    return [path for path in paths if direction(path, old.get(path), new.get(path)) < 0]


def direction(path: tuple[str, ...], old: set[str] | None, new: set[str] | None) -> int:
    """-1 if the change of one setting lets more faults pass, 1 if fewer, 0 if it is not known."""
    before, after = ({value.lower() for value in values or ()} for values in (old, new))
    name = path[-1] if path else "extends"
    if before == after:
        return 0
    is_rule = any(key in ("rules", "lints") for key in path[:-1]) or name.startswith("report-")
    scale = _LEVELS | {"0": 0, "1": 1, "2": 2, "false": 0, "true": 2} if is_rule else {}
    scale = _MODES if name in ("type-checking-mode", "default") else scale
    was, now = ([scale[v] for v in values if v in scale] for values in (before, after))
    if (
        scale
        and (was or now)
        and not _LOOSENS.search(name if name != "default" and not is_rule else "")
    ):
        if not was:
            return 1 if min(now) >= 2 else -1
        if not now:
            return -1 if max(was) else 1
        if sorted(was) != sorted(now):
            return 1 if min(now) >= min(was) and max(now) >= max(was) else -1
    if all(
        value.replace(".", "", 1).isdecimal() for value in before - set(scale) | after - set(scale)
    ):
        return _limit_direction(name, before - set(scale), after - set(scale))
    if name == "follow-imports":
        return -1 if after & {"skip", "silent"} else 0
    loosens = _polarity(path, name)
    if loosens is None:
        return 0
    if before | after <= {"true", "false"}:
        is_on = "true" in after if after else "true" not in before
        return -1 if is_on == loosens else 1
    if loosens:
        return -1 if after - before else 1
    # A first `select` or `include` replaces the default, which may have been wider.
    is_first = not before and name in ("select", "include", "files") and "all" not in after
    lost = (
        v
        for v in before - after
        if not (name.endswith("select") and ("all" in after or v.startswith(tuple(after))))
    )
    return -1 if is_first or any(lost) else 1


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


def _limit_direction(name: str, before: set[str], after: set[str]) -> int:
    sign = 1 if _LOWER_LIMIT.search(name) else -1 if _UPPER_LIMIT.search(name) else 0
    if not after:
        return -1 if sign > 0 else 0
    if not before:
        return sign
    return sign if max(map(float, after)) > max(map(float, before)) else -sign
