"""Secrets with no shape of their own, known by the name they are given: `DB_PASSWORD=...`."""

import functools
import re
from collections.abc import Iterator

from sistem_oss.ortak import patterns
from sistem_oss.ortak.secrets import randomness

_SHORTEST_PASSWORD = 8
_SHORTEST_KEY = 12
_LONGEST_NAME = 80

# Every name of a secret holds one of these. Each is searched for alone, since a literal is quick.
STEMS = (
    *("key", "token", "secret", "pass", "pwd", "auth", "cred", "api", "access"),
    *("ifre", "parola", "anahtar"),
)
_PASSWORD_WORD = patterns.lazy(
    r"\w*(?:passw(?:or)?d|passphrase|pwd)|(?:pg|db)?pass|(?:sifre(?!lem|li)|parola)\w*"
)
_KEY_WORD = patterns.lazy(r"\w*(?:key|token|secret)s?|credentials?|creds?|anahtar\w*")
_LAST_WORDS = ("api", "access", "auth", "oauth", "authorization")
# With one of these, a name stands for something public: `key_id`, `cache_key`.
_PUBLIC_ENDINGS = patterns.lazy(
    r"ids?|name|file|path|dir|url|uri|type|version|hash|sha\d*|md5|digest|checksum|fingerprint"
    r"|address|prefix|header|field|alias|algorithm|pattern|regex|re|label"
    # A list of checksums names files.
    r"|json|[jt]sx?|py|go|rs|h|c|md|html|svg|png"
)
_PUBLIC_WORDS = patterns.lazy(
    r"\b(?:public|pub|publishable|site|cache|primary|foreign|partition|sort|idempotency|csrf|xsrf"
    r"|page|continuation|cancellation|socket|gpg|hashed|hot) ?(?:key|token|password)"
)
_WORD = patterns.lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_IN_A_NAME = patterns.lazy(r"[^\w.-]")

_QUOTE = r"""\\?["'`]"""
_ASSIGNMENT = (
    # The rest of the name, and what closes it: a quote, a bracket, Markdown's stars.
    rf"(?P<name>[\w.-]{{0,40}}+)(?P<closed>{_QUOTE}|\*\*)?\]?"
    # An equals sign, perhaps after a type as in `key: str = `.
    r"(?:(?:[ ]?:[ ]?[\w&]{1,20}+|[ ][\w\[\]]{1,20}+[ ])??[ \t]{0,40}+(?:=>|[:?]?=)"
    # Or a colon, the end of a tag, or what separates two arguments.
    rf"|[ \t]{{0,40}}+:(?:\*\*)?|>|(?(closed),|[ ])(?=[ ]?{_QUOTE}))"
    r"[ \t]{0,40}+(?:\r?\n[ \t]{1,40}+)?"
)
_SCHEME = r"(?:(?:bearer|basic|token)[ ]++)?"
# A value without quotes ends before the next setting, a closing tag or an escaped line break.
_BARE = r"""(?:(?![&;,]\w{2,30}[=:]|&#?\w{2,4};|</\w|\\[nr"'])[^\s"'`]){8,}+"""
_VALUE = (
    rf"""(?:[bru]?\\?(?P<quote>["'`]){_SCHEME}(?P<quoted>(?:(?!\\?(?P=quote))\S){{8,}}+)"""
    rf"|{_SCHEME}(?P<bare>{_BARE}))"
)
_BEARER = patterns.lazy(r"bearer[ ]++([\w+/=.~-]{12,}+)")
# Such as `self.api_key`, `get_key()` and `API_KEY`. These are most values, and need no arithmetic.
_PLAIN_CODE = patterns.lazy(r"[a-z_.()\[\],:]*[_.(][a-z_.()\[\],:]*+|[A-Z]*_[A-Z_]*+")
# An editor's settings give a keyboard shortcut under the name `key`.
_SHORTCUT = patterns.lazy(
    r"(?i:(?:ctrl|control|cmd|command|alt|option|shift|meta|mod|super|or)++[+-])++.\w{0,9}+\Z"
)


def find(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each value that is named as a secret and looks like one."""
    lower = text.encode("ascii", "replace").lower().decode()
    spans = set()
    for stem in STEMS:
        for match in _assignments(stem, lower):
            start, end = _value_span(match)
            if _is_secret(_name(text, match), text[start:end]):
                spans.add((start, end))
    for match in _BEARER.finditer(lower) if "bearer" in lower else ():
        if randomness.is_random(text[slice(*match.span(1))]):
            spans.add(match.span(1))
    yield from sorted(spans)


def _assignments(stem: str, lower: str) -> Iterator[re.Match[str]]:
    at = 0
    while (at := lower.find(stem, at)) >= 0:
        if match := _pattern().match(lower, at + len(stem)):
            yield match
        at = match.end() if match else at + 1


def _name(text: str, match: re.Match[str]) -> str:
    end = match.end("name")
    backwards = text[max(0, end - _LONGEST_NAME) : end][::-1]
    return str(_NOT_IN_A_NAME.split(backwards, maxsplit=1)[0][::-1])


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    if match["quote"]:
        return match.span("quoted")
    start = match.start("bare")
    return start, start + len(match["bare"].rstrip(",;."))


def _is_secret(name: str, value: str) -> bool:
    shortest = _shortest_value(name)
    if not shortest or len(value) < shortest or "://" in value or _PLAIN_CODE.fullmatch(value):
        return False
    return not _SHORTCUT.match(value) and randomness.is_random(value)


@functools.lru_cache(4096)
def _shortest_value(name: str) -> int | None:
    """How long a secret of this name is at least. None if it is not the name of a secret."""
    words = [word.lower() for word in _WORD.findall(name.replace("ş", "s").replace("Ş", "S"))]
    if not words or _PUBLIC_ENDINGS.fullmatch(words[-1]) or _PUBLIC_WORDS.search(" ".join(words)):
        return None
    if any(map(_PASSWORD_WORD.fullmatch, words)):
        return _SHORTEST_PASSWORD
    if words[-1] in _LAST_WORDS or any(map(_KEY_WORD.fullmatch, words)):
        return _SHORTEST_KEY
    return None


@functools.cache
def _pattern() -> re.Pattern[str]:
    return re.compile(_ASSIGNMENT + _VALUE, re.ASCII)
