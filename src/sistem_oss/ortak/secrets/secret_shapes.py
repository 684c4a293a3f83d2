"""The one list of what a secret looks like. It is generous: placeholders match too."""

import functools
import re
from collections.abc import Iterable, Iterator

from sistem_oss.ortak.secrets import labelled

MASK = "[gizli]"
PRIVATE_KEY = "private key"
URL_PASSWORD = "URL password"
JWT = "JWT"
LABELLED = "labelled secret"
GOOGLE_KEY = "Google key"

_WORD = "A-Za-z0-9"
_TOKEN = "A-Za-z0-9_-"
# Tells a key from a hyphenated phrase such as `sk-learn-is-a-library-for-python`.
# A random key may have a hyphen every few letters too, but it is long and mixes cases and digits.
_MIXED = r"[a-z][A-Z]\d|[A-Z]\d[a-z]|\d[a-z][A-Z]"
_NO_PHRASE = (
    rf"(?=[{_TOKEN}]{{0,120}}?[{_WORD}]{{16}}|(?=[{_TOKEN}]{{40}})[{_TOKEN}]{{0,120}}?(?:{_MIXED}))"
)

# Kind, the literal beginnings, and the pattern of the rest. Each of these tokens starts with at
# least `_SHORTEST_TOKEN` letters, digits and `._-`.
_TOKENS = (
    ("API key", ("sk-",), rf"{_NO_PHRASE}[{_TOKEN}]{{20,}}"),
    ("Stripe key", ("sk_live_", "rk_live_"), rf"[{_WORD}]{{20,}}"),
    ("Groq key", ("gsk_",), rf"[{_WORD}]{{20,}}"),
    ("xAI key", ("xai-",), rf"[{_WORD}]{{20,}}"),
    ("Hugging Face token", ("hf_",), rf"[{_WORD}]{{34,}}"),
    ("GitLab token", ("glpat-",), rf"[{_TOKEN}]{{20,}}"),
    ("npm token", ("npm_",), rf"[{_WORD}]{{36,}}"),
    ("PyPI token", ("pypi-",), rf"{_NO_PHRASE}[{_TOKEN}]{{50,}}"),
    (
        "Slack token",
        ("xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"),
        rf"(?=\d|[{_WORD}]{{16}})[{_TOKEN}]{{15,}}",
    ),
    ("AWS key", ("AKIA", "ASIA", "ABIA", "ACCA"), rf"[A-Z0-9]{{16}}(?![{_WORD}])"),
    (
        "AWS secret",
        ("aws_secret_access_key", "AWS_SECRET_ACCESS_KEY"),
        rf"[\"' ]{{0,9}}[=:][\"' ]{{0,9}}[{_WORD}/+]{{40}}(?![{_WORD}/+_])",
    ),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghr_"), rf"[{_WORD}]{{36,}}"),
    ("GitHub token", ("ghs_",), rf"[.{_TOKEN}]{{35,}}[{_TOKEN}]"),
    ("GitHub token", ("github_pat_",), rf"[{_WORD}_]{{82,}}"),
    (GOOGLE_KEY, ("AIza",), rf"[{_TOKEN}]{{35,}}"),
    (GOOGLE_KEY, ("AQ.", "ya29."), rf"[{_TOKEN}]{{40,}}"),
    (GOOGLE_KEY, ("GOCSPX-",), rf"[{_TOKEN}]{{28,}}"),
    ("SendGrid key", ("SG.",), rf"[{_TOKEN}]{{22}}\.[{_TOKEN}]{{43,}}"),
    ("Nebius key", ("v1.",), rf"[{_TOKEN}]{{40,}}+\.[{_TOKEN}]{{40,}}"),
    (
        "Nebius token",
        ("ne1", "nd1", "v0."),
        # So short a beginning is common in encoded data, and a version may end in a commit's id.
        rf"(?<![+/_-]...)(?=[{_TOKEN}]{{0,120}}?[A-Z])"
        rf"(?:[{_TOKEN}]{{20,}}+\.[{_TOKEN}]{{40,}}|[{_TOKEN}]{{80,}})",
    ),
    (JWT, ("eyJ",), rf"(?<![_-]eyJ)[{_TOKEN}]{{8,}}+\.[{_TOKEN}]{{8,}}+\.[{_TOKEN}]{{8,}}"),
)
_TOKEN_BEGINNINGS = [beginning for _, beginnings, _ in _TOKENS for beginning in beginnings]
_PHRASES = (
    ("Slack webhook", ("hooks.slack.com/services/",), rf"[{_WORD}/]{{20,}}"),
    (
        PRIVATE_KEY,
        ("-----BEGIN ",),
        r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,16000}+-----END [A-Z0-9 ]{0,50}-----"
        # Output that was cut short has no END line.
        r"|(?:(?:\s|\\[rn])*+(?:[\w+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))*+)",
    ),
    (URL_PASSWORD, ("://",), r"[^\s:/\"'<>]{0,200}+:[^\s/\"'<>]{1,500}@(?=[\w\[])"),
)
# `task-...` holds `sk-`: a key does not begin inside a word, but it may follow an escape.
_ESCAPES = (
    r"\\[nrt]",
    r"\\u[0-9a-fA-F]{4}",
    r"%[0-9a-fA-F]{2}",
    r"\[m",
    r"[\[;]\dm",
    r"[\[;]\d\dm",
)

_SHORTEST_KNOWN = 8
_SHORTEST_TOKEN = b"#" * 20
_TOKEN_BYTES = bytes(
    ord("#" if bytes([code]).isalnum() or code in b"._-" else " ") for code in range(256)
)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each secret shape in `text`, grouped by kind.

    Labelled secrets come last, and may overlap a shape.
    """
    yield from shaped(text)
    for start, end in labelled.find(text):
        yield LABELLED, start, end


def shaped(text: str) -> Iterator[tuple[str, int, int]]:
    """Those of `find` that need no label."""
    words = _long_words(text)
    tokens = _TOKENS if any(map(words.__contains__, _TOKEN_BEGINNINGS)) else ()
    for shapes, haystack in ((tokens, words), (_PHRASES, text)):
        for kind, beginnings, rest in shapes:
            for beginning in beginnings:
                if beginning in haystack:
                    for match in _pattern(beginning, rest).finditer(text):
                        yield kind, match.start(), match.end()


def contains(text: str) -> bool:
    return next(find(text), None) is not None


def mask(text: str, known: Iterable[str] = ()) -> str:
    """`text` with each secret shape and each `known` value replaced, and its lines in place."""
    # All are found before any is replaced, since one may overlap another.
    spans = [(start, end) for _, start, end in find(text)]
    return replace(text, [*spans, *occurrences(text, known)])


def occurrences(
    text: str, known: Iterable[str], shortest: int = _SHORTEST_KNOWN
) -> Iterator[tuple[int, int]]:
    for value in known:
        # A value of a few letters would be found in ordinary words.
        if len(value) >= shortest and value in text:
            yield from (match.span() for match in re.finditer(re.escape(value), text))


def replace(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`text` with the mask in place of each span, and its lines in place."""
    pieces = []
    position = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > position:
            pieces += [
                text[position:start],
                MASK,
                "\n" * text.count("\n", max(start, position), end),
            ]
            position = end
    return "".join([*pieces, text[position:]])


def _long_words(text: str) -> str:
    """The small part of `text` that could hold a token, so that forty searches cost little."""
    data = text.encode("ascii", "replace")
    classes = data.translate(_TOKEN_BYTES) + b" "
    words = []
    end = 0
    while (start := classes.find(_SHORTEST_TOKEN, end)) >= 0:
        end = classes.find(b" ", start)
        words.append(data[start:end])
    return b" ".join(words).decode()


@functools.cache
def _pattern(beginning: str, rest: str) -> re.Pattern[str]:
    # The literal leads, which lets the engine skip ahead to it.
    literal = re.escape(beginning)
    if not beginning[0].isalnum():
        return re.compile(literal + rest)
    after_escape = "|".join(f"(?<={escape}{literal})" for escape in _ESCAPES)
    return re.compile(f"{literal}(?:(?<![{_WORD}]{literal})|{after_escape}){rest}")
