"""Passwords that a person chose, known only by the label before them: `şifre: Lale2024`.

They are not random, so the score's secret gate leaves them alone. In a note they are masked.
"""

import functools
import re
from collections.abc import Iterator

from sistem_oss.ortak import patterns

Span = tuple[int, int]

# These match lower-case ASCII, in which any other letter is `?`. Each begins with a literal, which
# lets the engine skip ahead.
_TURKISH_ENDING = r"(?:l[ae]r)?(?:s?[i?]|[i?]?[mn](?:[i?]z)?)?"
_LABELS = (
    r"pass(?:w(?:or)?ds?|wort|[ -]?phrase|code|(?<=mot de pass)e|(?<=[_.]pass)|(?<=dbpass|pgpass))",
    rf"fre(?<=[s?][i?]fre){_TURKISH_ENDING}",
    rf"parola{_TURKISH_ENDING}",
    r"pw(?:d|(?<![a-z]pw))",
    r"kennwort",
    r"contrase\?{1,2}a",
)
_IN_OTHER_SCRIPTS = ("пароль", "Пароль", "密码", "密碼", "パスワード", "비밀번호")
# These words have everyday meanings too, so the value must look like a password.
_LOOSE_LABELS = (
    r"pass(?<![a-z]pass)",
    r"pin(?<![a-z]pin)(?: code| kodu)?",
    r"secret",
    r"credentials",
    r"key(?:(?<=api.key)|(?<=apikey)|(?<=fi.key))",
    r"login(?<![a-z]login)",
)
_AFTER_LABEL = patterns.lazy(
    # Such as `_PROD`, `**`, ` (old)` and ` for the router`.
    r"(?P<suffix>(?:[_-]?\d{1,2}|(?:_[^\W_]{1,12}){1,3}?)?)[*_`\"'\]]{0,3}+(?: ?\([^()\n]{0,40}\))?"
    r"(?P<remark> (?:for|of|to|on|at|in)(?: [^\s:=]{1,30}){1,5}?(?=[ \t]*[:=]| is | was ))?"
    r"[*_]{0,2}+"
    r"(?:(?P<sign>[ \t]{0,40}+(?:::?=?|=>?|\uff1a)|>(?=[^<\n]{1,200}</))"
    r"|(?P<word>(?: (?:is|was|now|still|has|been|(?:changed|reset|set) to|artık|ise)\b){1,4}:?"
    r"|[ \t]{1,40}+(?:--?>?|[\u2013\u2014\u2192])(?= ))"
    r"|(?=[ \t]|\r?$))"
    r"(?:[*_]{1,2}(?=\s))?[ \t]{0,40}+",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_THE_PASSWORD = patterns.lazy(
    r"(?i:_(?:file|path|url|hash|min|max|len|length|policy|reset|field|name|id|expiry|regex))"
)
_QUOTED = patterns.lazy(r"(?:\*\*|[\"'`“«])++([^\n]{1,200}?)(?:\*\*|[\"'`”»])++(?![^\W_])")
# Outliners put values in `[[ ]]`. A link to the note that holds the password is little loss.
_BRACKETED = patterns.lazy(r"#?\[\[([^\[\]\n]{1,200}+)\]\]|\[((?:[^\s\[\]]|(?<=,) ){1,200}+)\]")
# In an outline a label needs no colon: its values are the items under it.
_OUTLINE_LABEL = patterns.lazy(r"([ \t]*+)- (?:\S++ )?\S++\s*+")
# The value ends with its line, its table cell, its tag, or a comment.
_REST = patterns.lazy(r"(?:(?! \||</| #| //| <!--)[^\r\n]){0,300}+")
_TOKEN = patterns.lazy(r"(?:(?![;&]\w{2,30}=)\S)++")
_ITEM = patterns.lazy(r"[^\n]{0,200}?(\S{1,100}+)[ \t\r]*+(?:\n|\Z)")
_BLOCK_START = patterns.lazy(r"\s{1,20}+(?:(?:```|~~~)\w{0,20}+\s{1,20}+)?")
_MOST_ITEMS = 50
_MOST_WORDS = 8

# What stands where a password could: a variable, a link, a place, code, or a technical term.
_REFERENCE = patterns.lazy(
    r"\$[{(]|\$[A-Za-z_]+\Z|\$[A-Z_\d]+\Z|%\w+%\Z|%[s(]|\{\{|\{\w*\}|<[^>]*(?:>|\Z)|!?\[|[~.]{0,2}/"
    r"|.{0,40}?(?:://|\w::\w|\]\()"
    r"|[\w.]+[(\[](?:[\"')]|[a-z_.\d]+[,)\]]|\Z)|(?:self|this|os|process|env|config|settings)\."
    r"|[\w.+-]+@[\w-]+\.[a-z.]{2,}\Z|[\w./-]+\.(?:md|txt|env|json|ya?ml|py|[jt]s|kdbx|com|org)\Z"
    r"|[A-Z]+(?:_[A-Z]+)+\Z|\d{4}-\d\d-\d\d|v?\d+(?:\.\d+)+\Z|\d{1,3}[-+\u2013]\w*\Z|\W*\Z"
    r"|(?i:x+\Z|(?:your|my)[-_]|(?:sha|md|aes|utf|base|argon|pbkdf|rfc|oauth|wpa|fido)-?\d"
    r"|(?:1password|2fa|keepass(?:xc)?|lastpass|github|icloud|macos)\b)"
)
# A sentence about a password holds one of these. A passphrase rarely does.
_PROSE = frozenset(
    """
    a an the in on at of to for from with by as and or not no if is are was be it its this that my
    your our see ask use same must should can will has have never always only when where which
    yes none null nil true false str string text required optional empty blank unknown unchanged
    changed expired forgotten reset hidden redacted removed todo tbd n/a password secret
    bitwarden keychain vault somewhere stored saved
    bir bu ve ile için gibi değil yok var aynı sor bak bkz en az boş gizli gerekli zorunlu değişti
    unuttum kasada defterde içinde altında üstünde arkasında yazıyor yazılı kayıtlı
    """.split()  # noqa: SIM905
)
_LOOKS_CHOSEN = patterns.lazy(r"\d|[^\W_][!@#$%^&*+?]+\w|[a-z][-_.]?[A-Z]|[@#$%^&*+]\Z")


def find(text: str) -> Iterator[Span]:
    """The start and end of each password, in no order."""
    lower = lowered(text).decode()
    for label, is_loose in _labels():
        for match in label.finditer(lower):
            after = _AFTER_LABEL.match(text, match.end())
            if after and not _NOT_THE_PASSWORD.search(after["suffix"]):
                yield from _values(text, after, is_loose=is_loose)


def lowered(text: str) -> bytes:
    """What the labels match, with every character where it was."""
    for label in () if text.isascii() else _IN_OTHER_SCRIPTS:
        text = text.replace(label, "pw".rjust(len(label)))
    return text.encode("ascii", "replace").lower()


@functools.cache
def _labels() -> list[tuple[re.Pattern[str], bool]]:
    labels = (*_LABELS, *_LOOSE_LABELS)
    return [(re.compile(label + "(?![a-z])"), label in _LOOSE_LABELS) for label in labels]


def _values(text: str, after: re.Match[str], *, is_loose: bool) -> Iterator[Span]:
    start = after.end()
    is_joined = after["sign"] or after["word"]
    if text[start : start + 1] in "\r\n":
        line = text[max(0, start - 80) : start].rpartition("\n")[2]
        if not is_loose and (is_joined or line.lstrip()[:1] in "#*"):
            yield from _listed_below(text, start)
        elif not is_loose and (item := _OUTLINE_LABEL.fullmatch(line)):
            yield from _listed_below(text, start, under=item[1])
    elif is_loose and not is_joined and not text.endswith("PIN", 0, after.start()):
        return
    elif span := _value(text, start, is_certain=bool(after["sign"]) and not is_loose):
        if not is_loose or _looks_chosen(text[slice(*span)]):
            yield span
    elif after["sign"]:
        # Such as `user / password: deniz / Lale2024`.
        yield from filter(lambda span: _looks_chosen(text[slice(*span)]), _words(text, start)[:4])


def _value(text: str, start: int, *, is_certain: bool) -> Span | None:
    """After `password:` any word may be the password, but not after `password is`."""
    if quoted := _QUOTED.match(text, start):
        value = quoted[1]
        is_password = _may_be_one(value) if is_certain or value.isalpha() else _looks_chosen(value)
        return quoted.span(1) if is_password else None
    if inside := _BRACKETED.match(text, start):
        is_one = _may_be_one if is_certain and inside[1] else _looks_chosen
        return inside.span() if is_one(inside[1] or inside[2]) else None
    spans = _words(text, start)
    words = [text[slice(*span)] for span in spans]
    if not words or _REFERENCE.match(words[0]):
        return None
    if _looks_chosen(words[0]):
        return spans[0]
    if not is_certain or not _may_be_one(words[0]):
        return None
    if text[start - 1] == "=" or text[spans[0][1] : spans[0][1] + 2] in (", ", "; ", " ("):
        return spans[0]
    is_phrase = len(words) <= _MOST_WORDS and _PROSE.isdisjoint(map(str.lower, words))
    return (start, spans[-1][1]) if is_phrase else None


def _words(text: str, start: int) -> list[Span]:
    """The words from `start` to the end of the value's line, without a sentence's punctuation."""
    rest = _REST.match(text, start)
    tokens = _TOKEN.finditer(text, start, rest.end() if rest else start)
    return [(token.start(), token.start() + len(token[0].rstrip(",;.`\"'"))) for token in tokens]


def _listed_below(text: str, at: int, under: str | None = None) -> Iterator[Span]:
    """Below a line such as `## Passwords`, the last word of each line of the block.

    With `under`, only while the lines are indented more than that.
    """
    block = _BLOCK_START.match(text, at)
    at = block.end() if block else len(text)
    for _ in range(_MOST_ITEMS):
        line = text.rfind("\n", 0, at) + 1
        if under is not None and not text.startswith((f"{under} ", f"{under}\t"), line):
            return
        if text.startswith("#", at) or not (item := _ITEM.match(text, at)):
            return
        if _looks_chosen(item[1].strip("`*\"'.,")):
            yield item.span(1)
        at = item.end()


def _may_be_one(value: str) -> bool:
    return len(value) >= 3 and value.lower() not in _PROSE and not _REFERENCE.match(value)


def _looks_chosen(value: str) -> bool:
    """Unlike any word: it has a digit, a sign or a capital inside."""
    return len(value) >= 4 and _may_be_one(value) and bool(_LOOKS_CHOSEN.search(value))
