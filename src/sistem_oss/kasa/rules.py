"""What a note's own path and front matter say about searching it and sending it."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from sistem_oss.ortak.formats.front_matter import FrontMatter
from sistem_oss.ortak.text import fold

ARCHIVED = "arsiv"
RETIRED = "emekli"
SUPERSEDED = "eskimis"
PRIVATE = "ozel"
UNTRUSTED = "guvenilmez"
LOCAL = "yerel"
"""The one reason that leaves a note live: it is searched by words, but never sent."""

Reasons = dict[str, str]
"""Why a note is held back: one of the codes above, and a sentence that quotes no note text."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TRUE = _words("true yes on y 1 evet")
_ARCHIVE_FOLDERS = _words("archive archives archived arsiv arsivler")
_RETIRED = _words(
    "superseded retired archived deprecated obsolete replaced arsiv arsivlendi eski emekli gecersiz"
)
_OPEN = _words("public internal shared team open normal default all everyone acik genel dahili")
_VISIBLE = _OPEN | _words("visible published unlisted project workspace org organization company")
_VISIBLE |= {"herkese acik", "herkes", "ekip"}
_HARMLESS = _OPEN | _words("none low standard ordinary general false no dusuk yok hayir")
_DISTRUST = re.compile(r"\b(?:un ?trust|distrust|guvenilmez|guvensiz|(?:not|no|false)\b)")
PRIVACY_KEYS = {
    "visibility": PRIVATE,
    "trust": UNTRUSTED,
    "remoteallowed": LOCAL,
    "sensitivity": LOCAL,
}
_KEY = r"(visibility|trust|remote[_ -]?allowed|sensitivity)"
# In text that could not be read: a key where an entry may begin, with its value if that is whole.
_LOOSE_ENTRY = re.compile(
    rf"(?:^|[^\w\s])[ \t_]*+{_KEY}[\"'*`\s]*+[:=]"
    r"(?:[ \t]*+([\"']?+)([\w .-]++)\2[ \t]*+(?=,[ \t]*+[\"'}]|[,}]?$))?",
    re.MULTILINE,
)
# A key that says no counts wherever it stands, even with no colon.
_LOOSE_REFUSAL = re.compile(
    rf"(?<![a-z]){_KEY}[\"'*`\s:=\[]++(?:priv|ozel|gizli|untrusted|false|no\b|sensitive)"
)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


def own_reasons(path: str, front: FrontMatter) -> Reasons:
    """Every reason but supersession, which takes the other notes to know."""
    reasons = {}
    if _in_archive(path.rpartition("/")[0]):
        reasons[ARCHIVED] = "it lies in an archive folder"
    for key, value in front.pairs:
        if plain_key(key) == "status":
            for status in texts(value):
                if (word := _letters(status).partition(" ")[0]) in _RETIRED:
                    reasons[RETIRED] = f"its status is {word}"
    for key, value in nested_pairs(front.pairs):
        name = plain_key(key)
        if name in PRIVACY_KEYS and not _allows(name, value):
            reasons[PRIVACY_KEYS[name]] = f"its {key} does not allow it"
    for key in _unread_keys(front):
        reasons.setdefault(PRIVACY_KEYS[plain_key(key)], f"its {key} cannot be read")
    return reasons


def _unread_keys(front: FrontMatter) -> Iterator[str]:
    """The privacy keys that were not read. They might have said anything, unless plainly open."""
    if text := fold(front.leftover):
        yield from (key for key in front.unreadable if plain_key(key) in PRIVACY_KEYS)
        yield from _LOOSE_REFUSAL.findall(text)
        for key, _, value in _LOOSE_ENTRY.findall(text):
            if not _allows(plain_key(key), value):
                yield key


def is_live(reasons: Reasons) -> bool:
    return reasons.keys() <= {LOCAL}


@functools.lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """`Remote-Allowed` and `remote_allowed` are one key."""
    return _letters(key).replace(" ", "")


def texts(value: Any) -> list[str]:
    """A scalar, or the scalars of a list, as text."""
    items = value if isinstance(value, list) else [value]
    scalars = (str(item).strip() for item in items if isinstance(item, str | int | float))
    return [text for text in scalars if text]


def _allows(name: str, value: Any) -> bool:
    """Only a value that is known to be open allows: a typing slip must not publish a note."""
    said = [fold(text).removeprefix("[[").removesuffix("]]") for text in texts(value)]
    if not said or (isinstance(value, list) and len(said) < len(value)):
        return False
    if name == "trust":
        # People grade trust in words of their own, so here any plain word will do.
        return all(text[:1].isalnum() and not _DISTRUST.search(_letters(text)) for text in said)
    allowed = {"visibility": _VISIBLE, "remoteallowed": TRUE, "sensitivity": _HARMLESS}[name]
    return allowed.issuperset(said)


def nested_pairs(pairs: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    pending = list(pairs)
    while pending:
        key, value = pending.pop()
        yield key, value
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += (("", item) for item in value if isinstance(item, dict | list))


@functools.lru_cache(maxsize=1024)
def _in_archive(folder: str) -> bool:
    return any(_letters(name) in _ARCHIVE_FOLDERS for name in folder.split("/"))


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub(" ", fold(text)).strip()
