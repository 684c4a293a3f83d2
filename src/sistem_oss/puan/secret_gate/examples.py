"""Tells placeholders and documentation examples from the real thing. In doubt, it is real."""

import base64
import contextlib
import functools
import hmac
import json
import re
import time
from typing import NamedTuple
from urllib.parse import unquote

from sistem_oss.ortak import files
from sistem_oss.ortak.secrets import randomness, secret_shapes
from sistem_oss.ortak.text import fold
from sistem_oss.puan.secret_gate import personal

REACH = 200

_FILLER = re.compile(r"example|placeholder|redacted|changeme|x{6}|\*{4}|\.{3}|…", re.IGNORECASE)
_KEY_PREFIX = re.compile(r"A[KSBC][IC]A|AIza|(?:[a-zA-Z0-9]{1,7}[-_.]){0,3}")
_BASE64_BEFORE = re.compile(r"[A-Za-z0-9+/]{60}[+/]\Z")

_TEMPLATE_SIGN = re.compile(r"[$%{(\[<*`\\]")
_VARIABLE = re.compile(r"[$#%]?[{(\[<]+[\w.:|$ -]*+[})\]>]+s?|\$[\w.:]+|%\w+%|%[sv]")
# Abbreviations make a variable's name look a little random.
_EVIDENCE_IN_A_NAME = 8
# A regular expression's character class; or a port, as in `host:5432,user:password`.
_PATTERN_OR_PORT = re.compile(r"\[\^|(?:a-z|A-Z|0-9).*\]|\\[dswS][*+]|\(\?[:=!P]|\A\d{2,5}[,;]\w+:")
_STOCK_PASSWORD = re.compile(
    r"p[a@4][s$5]{2}(?:w[o0]r?d)?|pwd|s[e3]cr[e3]t|token|test|anon|hunter2|parola|sifre|12345|abc123",
    re.IGNORECASE,
)
_PLACEHOLDER_WORD = re.compile(
    r"\Amy|your|here|some|user|key|auth|foo|dummy|fake|hidden|change|replace|postgres|mysql|abcde"
    r"|(.)\1{4}",
    re.IGNORECASE,
)
_STOCK_HOST = re.compile(
    r"[^.]*|127\.[\d.]+|0\.0\.0\.0|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|localhost)"
)
_STOCK_SIGNING_KEYS = (
    *("secret", "shhhhh", "your-256-bit-secret", "a-string-secret-at-least-256-bits-long"),
    *("key", "secretkey", "secret-key", "your-secret-key"),
)
# Stripe, Mapbox and PostHog make these keys for web pages.
_PUBLISHABLE = ("pk_live_", "pk_test_", "pk.", "phc_")
_STOCK_CLAIMS = {"foo", "bar", "test", "some", "hello", "example"}
_STOCK_NUMBER = re.compile(
    r"1234567\Z|2345678\Z|\A(?:10000000146|12345678950|330006100519786457841326)\Z"
)
_ATTRIBUTE = re.compile(r"[A-Za-z_]\w{0,40}(?:\.[A-Za-z_]\w{0,40})+")
_CODE_PATH = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cpp|h)\Z")
_SAYS_EXAMPLE = re.compile(r"example|sample|placeholder|\bformat|e\.g\.|ornek|orn[.:]|>>>")
_EXAMPLE_PATH = re.compile(r"(?<![a-z])(?:tests?|specs?|docs?|examples?|fixtures?|readme)(?![a-z])")
_SAMPLE_PATH = re.compile(
    rf"{_EXAMPLE_PATH.pattern}|(?:\A|/)(?:testdata|vendor|node_modules|third.party|__snapshots__)/"
)
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*+_[A-Z\d_]++\W{1,6}\Z")
_LONG_TOKEN = re.compile(r"[^\\]{16,}")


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


def is_example_secret(sighting: Sighting, path: str) -> bool:
    kind, value, before, _ = sighting
    if kind == secret_shapes.PRIVATE_KEY:
        return _lacks_key_material(value)
    if kind == secret_shapes.URL_PASSWORD:
        return _is_example_url(sighting)
    if kind == secret_shapes.LABELLED:
        return _is_example_labelled(sighting, path)
    if kind == secret_shapes.JWT:
        return _is_example_jwt(value)
    inside_encoded_data = value.startswith("A") and _BASE64_BEFORE.search(before[-61:])
    return bool(inside_encoded_data) or _is_made_up(value)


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
        return _is_made_up(value)
    # This rule guesses from a name, so it takes `key: Ed25519PrivateKey` for a secret.
    label = match.partition(value)[0].lower()
    if label.endswith(" ") and _CODE_PATH.search(path) and _is_attribute(value):
        return True
    if _is_published(value):
        return True
    if "pass" in label:
        # People do make their real passwords from words.
        return _is_stock_password(value)
    return not any(map(randomness.is_random, [value, *re.findall(r"[^.]{12,}", value)]))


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


def _is_example_labelled(sighting: Sighting, path: str) -> bool:
    """A label is only a hint, so a value must also be random, and stand where a secret would."""
    _, value, before, _ = sighting
    is_quoted = before.endswith(("'", '"', "`"))
    if not is_quoted and _CODE_PATH.search(path) and _is_expression(value):
        return True
    if _SAMPLE_PATH.search(path.lower()) and not _is_setting(before, value):
        return True
    if before.lower().endswith("basic "):
        with contextlib.suppress(ValueError):
            value = base64.b64decode(value).decode().partition(":")[2]
    if value.startswith(_PUBLISHABLE):
        return True
    if _is_published(value) or _is_template(value) or _is_stock_password(value):
        return True
    return _is_name(value) if len(value) < 12 else not randomness.is_random(value)


def _is_setting(before: str, value: str) -> bool:
    """Such as `DB_PASSWORD=` and a long token: pasted from a real `.env`, not made for a test."""
    return bool(_CONSTANT.search(before) and _LONG_TOKEN.fullmatch(value))


def _is_published(value: str) -> bool:
    return value in _published_values()


@functools.cache
def _published_values() -> set[str]:
    return set(files.read_text(files.package_data("yayimlanmis.txt"), files.MB).split("\n"))


def _is_made_up(token: str) -> bool:
    """For a token of a known shape, which counts as real unless a person clearly typed it."""
    if _FILLER.search(token):
        # Filler excuses a piece of a key, but not a whole one that it was added to.
        return all(map(_is_made_up, filter(secret_shapes.contains, _FILLER.split(token))))
    prefix = _KEY_PREFIX.match(token)
    body = token[prefix.end() :] if prefix and len(token) - prefix.end() >= 16 else token
    # Four letters are enough for a DNA sequence.
    return len(set(body)) <= 4 or randomness.is_made_up(body)


def _is_template(password: str) -> bool:
    """A variable, a format string or a pattern. A random password may hold their signs too."""
    if _PATTERN_OR_PORT.search(password):
        return True
    if not _TEMPLATE_SIGN.search(password):
        return False
    rest = _VARIABLE.sub(lambda name: "" if _is_name(name[0]) else name[0], password)
    return sum(map(str.isalnum, rest)) < 6 or not randomness.is_random(rest)


def _is_name(variable: str) -> bool:
    letters = re.sub(r"[\W_]", "", variable)
    is_plain = letters.isalpha() and (letters.islower() or letters.isupper())
    return is_plain or randomness.evidence(letters) < _EVIDENCE_IN_A_NAME


def _is_expression(value: str) -> bool:
    has_syntax = re.search(r"[(){}\[\],;|?*&<>!]", value)
    return bool(has_syntax) or _is_attribute(value) or _is_name(value)


def _is_attribute(value: str) -> bool:
    """Such as `options.jwkX5c`. A token may have dots too, but its parts are long and random."""
    parts = value.split(".")
    return bool(_ATTRIBUTE.fullmatch(value)) and all(
        len(p) < 12 or not randomness.is_random(p) for p in parts
    )


def _lacks_key_material(block: str) -> bool:
    lines = re.findall(r"[A-Za-z0-9+/]{40,}", block)
    # AWS's manuals spoil their keys so.
    if any("EXAMPLE" in line for line in lines):
        return True
    abridged = "..." in block or "…" in block
    return sum(len(line) for line in lines if not _is_made_up(line)) < (400 if abridged else 60)


def _is_example_url(sighting: Sighting) -> bool:
    user, _, typed = sighting.value.removeprefix("://").removesuffix("@").partition(":")
    password = unquote(typed)
    is_url = sighting.before[-1:].isalnum() and typed.isascii() and typed.isprintable()
    if not is_url or _is_template(typed) or password == user or len(password) < 6:
        return True
    if _is_stock_password(password):
        return True
    host = re.split(r"[^\w.-]", sighting.after, maxsplit=1)[0].lower()
    if _STOCK_HOST.fullmatch(host):
        return not _is_long_and_random(password)
    # People make real passwords from words, so only some words mark a placeholder.
    is_words = not randomness.is_random(password) and not re.search(r"\d", password)
    return is_words and bool(_PLACEHOLDER_WORD.search(password))


def _is_stock_password(password: str) -> bool:
    rest = _STOCK_PASSWORD.sub("", password)
    return bool(_FILLER.search(password)) or (rest != password and not _is_long_and_random(rest))


def _is_long_and_random(password: str) -> bool:
    return sum(map(str.isalnum, password)) >= 10 and randomness.is_random(password)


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
    return signature.encode() in stock_signatures or _is_made_up(signature)
