"""The marks by which an owner holds a note back: properties, tags and folder names.

A mark that cannot be read with confidence makes the note local. Only a plain statement hides it.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sistem_oss.kasa import paths
from sistem_oss.kasa.properties import Pairs, letters, nested_pairs, plain_key, texts
from sistem_oss.kasa.states import ARCHIVED, LOCAL, PRIVATE, RETIRED, UNTRUSTED, Reasons
from sistem_oss.ortak import patterns
from sistem_oss.ortak.formats.front_matter import FrontMatter
from sistem_oss.ortak.text import fold


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TRUE = _words("true yes on y 1 evet")
_FALSE = _words("false no off n 0 hayir yok")
_PRIVATE_WORDS = _words("private confidential secret sensitive gizli ozel mahrem hassas")
_PRIVATE_NAMES = _PRIVATE_WORDS | _words("secrets privates sirlar sirlarim sifrelerim")
_FILLERS = _words("my note notes files docs documents stuff journal diary personal and")
_FILLERS |= _words("thoughts log stuff info life ideas page pages")
_FILLERS |= _words("health medical therapy family relationship finance finances money bank taxes")
_FILLERS |= _words("letter letters dreams plans goals contacts accounts passwords work todo daily")
_FILLERS |= _words("saglik terapi aile para banka mektuplar planlar sifreler")
_FILLERS |= _words("notlar notlarim belgeler dosyalar gunluk kisisel ve")
_HAS_PRIVATE_WORD = patterns.lazy("|".join(sorted(_PRIVATE_NAMES)))
_NAME_PARTS = patterns.lazy(r"[()\[\]./]|___|%2[Ff]| [-\u2013\u2014] ")
_CAMEL_HUMP = patterns.lazy(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ARCHIVE_FOLDERS = _words("archive archives archived arsiv arsivler")
# `replaced tyres` and `eski model` describe a thing, so those two words need the right neighbours.
_RETIRED = patterns.lazy(
    r"(superseded|retired|archived|deprecated|obsolete|arsiv|arsivlendi|emekli|gecersiz)\b"
    r"|(replaced|eski)(?:$| (?:by|with|on|in|see|yerine|yenisi|bkz|surum|not)\b)"
)
_OPEN = _words("public internal shared team open normal default all everyone acik genel dahili")
_VISIBLE = _OPEN | _words("visible published unlisted project workspace org organization company")
_VISIBLE |= {"herkese acik", "herkes", "ekip"}
_HARMLESS = _OPEN | _words("none low standard ordinary general false no dusuk yok hayir")
_HIDING = r"priv|hidden|personal|kisisel|only me|" + "|".join(sorted(_PRIVATE_WORDS))
_SAYS_HIDDEN = patterns.lazy(rf"\b(?:{_HIDING})")
_DISTRUST = patterns.lazy(r"\b(?:un ?trust|distrust|guvenilmez|guvensiz|(?:not|no|false)\b)")

_OPEN_VALUES = {
    "visibility": _VISIBLE,
    "remoteallowed": TRUE,
    **dict.fromkeys(("sensitivity", "confidentiality", "privacy", "gizlilik"), _HARMLESS),
    **dict.fromkeys((*_PRIVATE_WORDS, "personal", "kisisel"), _FALSE),
    **dict.fromkeys((f"is{word}" for word in _PRIVATE_WORDS), _FALSE),
}
"""Under these keys, any other value holds the note back: a typing slip must not publish it."""
KEYS = frozenset((*_OPEN_VALUES, "trust"))
_SHARING_KEYS = _words("public ispublic share shareable")
_NAMING_KEYS = _words("title alias aliases")

# The rest is for text that was meant as front matter, but could not be read.
_KEY = r"(visibility|trust|remote[_ -]?allowed|sensitivity)"
# A key where an entry may begin, with its value if that is whole.
_LOOSE_ENTRY = patterns.lazy(
    rf"(?:^|[^\w\s])[ \t_]*+{_KEY}[\"'*`\s]*+[:=]"
    r"(?:[ \t]*+([\"']?+)([\w .-]++)\2[ \t]*+(?=,[ \t]*+[\"'}]|[,}]?(?:[ \t]#.*)?$))?",
    re.MULTILINE,
)
# A key that says no counts wherever it stands, even with no colon.
_LOOSE_REFUSAL = patterns.lazy(
    rf"(?<![a-z]){_KEY}[\"'*`\s:=\[>|-]++({_HIDING}|untrusted|false|no\b)",
)
# `private` as a key or as a whole value, but not inside a sentence.
_LOOSE_WORD = patterns.lazy(
    rf"(?:^|[^\w\s])[ \t]*+(?:{'|'.join(sorted(_PRIVATE_WORDS))})[\"']?+[ \t]*+"
    r"(?:$|[,\]/#]|[:=](?![ \t\"']*+(?:false|no|hayir)\b))",
    re.MULTILINE,
)


def own_reasons(
    path: str, front: FrontMatter, inline: Pairs, loose: Pairs, tags: Iterable[str]
) -> Reasons:
    """The reasons that the note alone gives.

    `inline` holds its `key:: value` fields, and `loose` the keys outside any sound block.
    """
    reasons = dict(_folder_reasons(path.rpartition("/")[0]))
    if _is_private_name(paths.stem(path)):
        reasons[LOCAL] = "its name marks it as private"
    if any(map(_says_private, "/".join(tags).split("/"))):
        reasons[LOCAL] = "a tag marks it as private"
    for key, value in loose:
        if _is_refusal(plain_key(key), value):
            reasons[LOCAL] = f"its {key} stands outside sound front matter"
    for key, value in front.pairs:
        if plain_key(key) == "status":
            for status in texts(value):
                if word := _RETIRED.match(letters(status)):
                    reasons[RETIRED] = f"its status is {word[1] or word[2]}"
                elif letters(status).startswith(("replaced ", "eski ")):
                    reasons[LOCAL] = "its status may mean that it is retired"
    for key, value in nested_pairs(front.pairs + inline):
        if code := _reason(plain_key(key), value):
            reasons[code] = f"its {key[:40] or 'front matter'} does not allow it"
    for code, key in _unread_reasons(front) if front.leftover else ():
        reasons.setdefault(code, f"its {key} cannot be read")
    if PRIVATE in reasons or UNTRUSTED in reasons:
        reasons.pop(LOCAL, None)
    return reasons


def _reason(name: str, value: Any) -> str | None:
    """The code that one property earns, if any."""
    if name in _NAMING_KEYS:
        return None
    said = [fold(text).strip("[]#") for text in texts(value)]
    if name not in KEYS:
        refusals = _FALSE if name in _SHARING_KEYS else _PRIVATE_WORDS
        return None if refusals.isdisjoint(said) else LOCAL
    is_whole = bool(said) and not (isinstance(value, list) and len(said) < len(value))
    if name == "trust":
        if any(_DISTRUST.search(letters(text)) for text in said):
            return UNTRUSTED
        # People grade trust in words of their own, so here any plain word will do.
        return None if is_whole and all(text[:1].isalnum() for text in said) else LOCAL
    if is_whole and _OPEN_VALUES[name].issuperset(said):
        return None
    return PRIVATE if name == "visibility" and _SAYS_HIDDEN.search(fold(str(value))) else LOCAL


def _is_refusal(name: str, value: str) -> bool:
    """Whether a line that may also be prose, such as `Privacy: we care`, holds the note back."""
    if name == "status":
        return bool(_RETIRED.match(letters(value)))
    return value.isalpha() and bool(_reason(name, value))


def _is_private_name(name: str) -> bool:
    """`Diary (secret)` is one, and so is the page `private/therapy` in any spelling."""
    return bool(_HAS_PRIVATE_WORD.search(fold(name))) and any(
        map(_says_private, _NAME_PARTS.split(name))
    )


@functools.lru_cache(maxsize=1024)
def _says_private(name: str) -> bool:
    """`Private notes` does, and `Private equity` does not."""
    words = set(letters(_CAMEL_HUMP.sub(" ", name)).split()) - _FILLERS
    return bool(words) and words <= _PRIVATE_NAMES


def _unread_reasons(front: FrontMatter) -> Iterator[tuple[str, str]]:
    """The code and key of each mark that was not read, unless it is plainly open."""
    text = fold(front.leftover)
    entries = [(key, value) for key, _, value in _LOOSE_ENTRY.findall(text)]
    entries += [(key, None) for key in front.unreadable]
    for key, value in entries:
        if code := _reason(plain_key(key), value):
            yield code, key
    for key, value in _LOOSE_REFUSAL.findall(text):
        yield _reason(plain_key(key), value) or LOCAL, key
    if _LOOSE_WORD.search(text):
        yield LOCAL, "front matter"


@functools.lru_cache(maxsize=1024)
def _folder_reasons(folder: str) -> Reasons:
    reasons = {}
    for name in folder.split("/"):
        if letters(name) in _ARCHIVE_FOLDERS:
            reasons[ARCHIVED] = "it lies in an archive folder"
        elif _is_private_name(name):
            reasons[LOCAL] = "it lies in a private folder"
    return reasons
