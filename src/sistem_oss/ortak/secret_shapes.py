"""The one list of what a secret looks like."""

import functools
import re
from collections.abc import Iterator

MASK = "[gizli]"

_WORD = "A-Za-z0-9"
_TOKEN = "A-Za-z0-9_-"
# Kind, the literal beginnings, and the pattern of the rest. A pattern is tried only where its
# beginning occurs, so that scanning costs little more than `str.find`.
_SHAPES = (
    ("API key", ("sk-",), rf"(?=[{_TOKEN}]{{0,120}}?[{_WORD}]{{16}})[{_TOKEN}]{{20,}}"),
    ("Stripe key", ("sk_live_", "rk_live_"), rf"[{_WORD}]{{20,}}"),
    ("Groq key", ("gsk_",), rf"[{_WORD}]{{20,}}"),
    ("xAI key", ("xai-",), rf"[{_WORD}]{{20,}}"),
    ("Hugging Face token", ("hf_",), rf"[{_WORD}]{{34,}}"),
    ("GitLab token", ("glpat-",), rf"[{_TOKEN}]{{20,}}"),
    ("npm token", ("npm_",), rf"[{_WORD}]{{36,}}"),
    ("PyPI token", ("pypi-",), rf"(?=[{_TOKEN}]{{0,120}}?[{_WORD}]{{16}})[{_TOKEN}]{{50,}}"),
    (
        "Slack token",
        ("xoxb-", "xoxp-", "xoxe-", "xapp-"),
        rf"(?=\d|[{_WORD}]{{16}})[{_TOKEN}]{{10,}}",
    ),
    ("Slack webhook", ("hooks.slack.com/services/",), rf"[{_WORD}/]{{20,}}"),
    ("AWS key", ("AKIA", "ASIA", "ABIA", "ACCA"), rf"[A-Z0-9]{{16}}(?![{_WORD}])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghr_"), rf"[{_WORD}]{{36,}}"),
    ("GitHub token", ("ghs_",), rf"[.{_TOKEN}]{{36,}}"),
    ("GitHub token", ("github_pat_",), rf"[{_WORD}_]{{82,}}"),
    ("Google key", ("AIza",), rf"[{_TOKEN}]{{35,}}"),
    ("Google key", ("AQ.",), rf"[{_TOKEN}]{{40,}}"),
    ("Nebius key", ("v1.", "v0."), rf"[{_TOKEN}]{{40,}}+\.[{_TOKEN}]{{40,}}"),
    ("JWT", ("eyJ",), rf"(?<![_-]eyJ)[{_TOKEN}]{{8,}}+\.[{_TOKEN}]{{8,}}+\.[{_TOKEN}]{{8,}}"),
    (
        "private key",
        ("-----BEGIN ",),
        r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,16000}+-----END [A-Z0-9 ]{0,50}-----|(?:\s*+[\w+/=]{16,}+)*+)",
    ),
    ("URL password", ("://",), r"[^\s:/@\"'<>]{0,200}+:[^\s/@\"'<>]{1,500}+@(?=[\w\[])"),
)


@functools.cache
def _pattern(beginning: str, rest: str) -> re.Pattern[str]:
    # `task-...` holds `sk-`: a key does not begin inside a word, but may follow `\n` or `%3D`.
    literal = re.escape(beginning)
    boundary = rf"(?:(?<![{_WORD}]{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal}))"
    return re.compile(literal + (boundary if beginning[0].isalnum() else "") + rest)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each secret shape in `text`, grouped by kind."""
    for kind, beginnings, rest in _SHAPES:
        for beginning in beginnings:
            if beginning in text:
                for match in _pattern(beginning, rest).finditer(text):
                    yield kind, match.start(), match.end()


def contains(text: str) -> bool:
    return next(find(text), None) is not None


def mask(text: str) -> str:
    """`text` with each secret shape replaced. Line numbers stay as they were."""
    pieces = []
    position = 0
    for start, end in sorted((start, end) for _, start, end in find(text)):
        if end > position:
            pieces += [
                text[position:start],
                MASK,
                "\n" * text.count("\n", max(start, position), end),
            ]
            position = end
    return "".join([*pieces, text[position:]])
