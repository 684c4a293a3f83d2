"""Tells placeholders and documentation examples from the real thing. In doubt, it is real."""

import base64
import hmac
import itertools
import json
import re
import time
from typing import NamedTuple
from urllib.parse import unquote

from sistem_oss.ortak import secret_shapes
from sistem_oss.ortak.text import fold
from sistem_oss.puan.secret_gate import personal

REACH = 200

_FILLER = re.compile(r"example|placeholder|redacted|changeme|x{6}|\*{4}|\.{3}|…", re.IGNORECASE)
_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Each letter, then those that commonly follow it in English: a third of all pairs.
_COMMON_PAIRS = frozenset(
    group[0] + follower
    for group in [
        "abcdgiklmnprstuvy",
        "baeilouy",
        "cacehiklortu",
        "dadeiosu",
        "eacdeflmnpqrstvwxy",
        "faefiloru",
        "gaehinoru",
        "haeiot",
        "iabcdefglmnoprstvz",
        "jeos",
        "keis",
        "ladeilostuy",
        "mabeimop",
        "nacdefgilnostuv",
        "obcdefklmnoprstuvw",
        "paeiloprtuy",
        "qu",
        "racdegimnorstuvy",
        "sacehiopstuy",
        "taehioprstuy",
        "ubcelmnprst",
        "vaei",
        "waehior",
        "xt",
        "yopst",
        "ze",
    ]
    for follower in group[1:]
)
_PREFIX = re.compile(r"A[KSBC][IC]A|AIza|(?:[a-zA-Z0-9]{1,7}[-_.]){0,3}")
_BASE64_BEFORE = re.compile(r"[A-Za-z0-9+/]{60}[+/]\Z")

_TEMPLATE = re.compile(r"\A[$:]|\A\d+[,;]|\A%\w+%\Z|[{}\[\]()`\\|]|%s|\$\w+\Z|\A\*+\Z")
_STOCK_PASSWORD = re.compile(
    r"p[a@4][s$5]{2}(?:w[o0]r?d)?|pwd|s[e3]cr[e3]t|token|test|anon|hunter2|parola|sifre|12345|abc123",
    re.IGNORECASE,
)
_STOCK_HOST = re.compile(
    r"[^.]*|127\.[\d.]+|0\.0\.0\.0|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|localhost)"
)
_STOCK_SIGNING_KEYS = (
    *("secret", "shhhhh", "your-256-bit-secret", "a-string-secret-at-least-256-bits-long"),
    *("key", "secretkey", "secret-key", "your-secret-key"),
)
_STOCK_CLAIMS = {"foo", "bar", "test", "some", "hello", "example"}
_STOCK_NUMBER = re.compile(
    r"1234567\Z|2345678\Z|\A(?:10000000146|12345678950|330006100519786457841326)\Z"
)
_MANUAL_PATH = re.compile(r"(?:\A|/)docs?/.*\.(?:rst|adoc|mdx)\Z")
_SAYS_EXAMPLE = re.compile(r"example|sample|placeholder|format|e\.g\.|ornek|orn[.:]|>>>")
_EXAMPLE_PATH = re.compile(r"(?<![a-z])(?:tests?|specs?|docs?|examples?|fixtures?|readme)(?![a-z])")


class Sighting(NamedTuple):
    kind: str
    value: str
    before: str
    after: str

    @classmethod
    def at(cls, text: str, kind: str, start: int, end: int) -> "Sighting":
        return cls(
            kind, text[start:end], text[max(0, start - REACH) : start], text[end : end + REACH]
        )


def is_example_secret(sighting: Sighting) -> bool:
    kind, value, before, _ = sighting
    if kind == secret_shapes.PRIVATE_KEY:
        return _lacks_key_material(value)
    if kind == secret_shapes.URL_PASSWORD:
        return _is_example_url(sighting)
    if kind == secret_shapes.JWT:
        return _is_example_jwt(value)
    inside_encoded_data = value.startswith("A") and _BASE64_BEFORE.search(before[-61:])
    return bool(inside_encoded_data) or is_made_up(value)


def is_example_leak(rule: str, value: str, match: str, path: str) -> bool:
    """For what gitleaks reports. `match` is the value with the name that it is assigned to."""
    # None of its rules matches less, unless the value was withheld.
    if len(value) < 10 or value not in match:
        return False
    if rule == "private-key":
        return _lacks_key_material(value)
    if value.startswith("eyJ"):
        return _is_example_jwt(value)
    if rule != "generic-api-key":
        return is_made_up(value)
    # This rule guesses from a name, so it takes `key: Ed25519PrivateKey` for a secret.
    if _MANUAL_PATH.search(path):
        return True
    if "pass" in match.partition(value)[0].lower():
        # People do make their real passwords from words.
        return _is_stock_password(value)
    letters = re.sub(r"[^A-Za-z]+", "_", value)
    is_name = len(re.findall(r"\d+", value)) <= 2 and re.search("[g-zG-Z]", letters)
    return is_made_up(value) or bool(is_name and is_made_up(letters))


def is_example_number(sighting: Sighting, path: str) -> bool:
    """Repeated digits, or a number that manuals use where the file says it is an example."""
    digits = re.sub(r"\D", "", sighting.value)
    is_mobile = sighting.kind == personal.MOBILE
    if len(set(digits[-7:])) == 1 if is_mobile else len(set(digits[2:])) <= 2:
        return True
    return bool(_STOCK_NUMBER.search(digits)) and bool(
        _SAYS_EXAMPLE.search(fold(sighting.before + sighting.after))
        or _EXAMPLE_PATH.search(path.lower())
    )


def is_made_up(token: str) -> bool:
    """Whether a person typed it, from words, runs such as `abc123`, and repeats."""
    if _FILLER.search(token):
        return True
    body = token[:REACH]
    prefix = _PREFIX.match(body)
    if prefix and len(body) - prefix.end() >= 16:
        body = body[prefix.end() :]
    explained = _in_words(body) | _in_runs(body.lower())
    unexplained = sum(c.isalnum() and index not in explained for index, c in enumerate(body))
    # Four letters are enough for a DNA sequence.
    is_dull = len(set(body)) <= 4 or body.count(body[:8]) * 8 > max(8, len(body) * 0.9)
    return is_dull or unexplained <= len(body) * 0.15


def _in_words(text: str) -> set[int]:
    places: set[int] = set()
    for match in _SEGMENT.finditer(text):
        word = match[0].lower()
        odd_pairs = sum(a + b not in _COMMON_PAIRS for a, b in itertools.pairwise(word))
        # Words typed with no space between them meet in an odd pair now and then.
        if len(word) > 1 and odd_pairs <= len(word) // 7:
            places.update(range(*match.span()))
    return places


def _in_runs(text: str) -> set[int]:
    """The places in runs such as `aaa`, `7890` and `a1b2c3`."""
    places: set[int] = set()
    codes = [ord(character) for character in text.replace("90", "9:")]
    for stride in (1, 2):
        for index in range(len(codes) - 2 * stride):
            first, second, third = codes[index : index + 2 * stride + 1 : stride]
            if second - first == third - second and second - first in (0, 1):
                places.update((index, index + stride, index + 2 * stride))
    return places


def _lacks_key_material(block: str) -> bool:
    lines = [line for line in re.findall(r"[A-Za-z0-9+/]{40,}", block) if not is_made_up(line)]
    abridged = "..." in block or "…" in block
    return sum(map(len, lines)) < (400 if abridged else 60)


def _is_example_url(sighting: Sighting) -> bool:
    user, _, typed = sighting.value.removeprefix("://").removesuffix("@").partition(":")
    password = unquote(typed)
    is_url = sighting.before[-1:].isalnum() and typed.isascii() and typed.isprintable()
    if not is_url or _TEMPLATE.search(typed) or password == user or len(password) < 6:
        return True
    if _is_stock_password(password):
        return True
    host = re.split(r"[^\w.-]", sighting.after, maxsplit=1)[0].lower()
    if _STOCK_HOST.fullmatch(host):
        return not _is_long_and_random(password)
    return is_made_up(password) and not re.search(r"\d", password)


def _is_stock_password(password: str) -> bool:
    rest = _STOCK_PASSWORD.sub("", password)
    return bool(_FILLER.search(password)) or (rest != password and not _is_long_and_random(rest))


def _is_long_and_random(password: str) -> bool:
    return sum(map(str.isalnum, password)) >= 10 and not is_made_up(password)


def _is_example_jwt(token: str) -> bool:
    """It opens nothing if it claims nothing, has expired, or is signed with a key from a manual."""
    signed, _, signature = token.rpartition(".")
    try:
        claims = json.loads(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="))
    except (ValueError, RecursionError):
        claims = None
    if isinstance(claims, dict):
        if claims.keys() <= _STOCK_CLAIMS:
            return True
        expiry = claims.get("exp")
        if isinstance(expiry, int | float) and expiry < time.time():
            return True
    stock_signatures = (
        base64.urlsafe_b64encode(hmac.digest(key.encode(), signed.encode(), digest)).rstrip(b"=")
        for key in _STOCK_SIGNING_KEYS
        for digest in ("sha256", "sha384", "sha512")
    )
    return signature.encode() in stock_signatures or is_made_up(signature)
