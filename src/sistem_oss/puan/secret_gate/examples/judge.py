"""Decides whether a match is an example. In doubt, it is real."""

import base64
import hmac
import json
import re
import time
from urllib.parse import unquote

from sistem_oss.ortak.secrets import randomness, secret_shapes
from sistem_oss.ortak.text import fold
from sistem_oss.puan import personal
from sistem_oss.puan.secret_gate.examples.by_label import (
    CODE_PATH,
    EXAMPLE_PATH,
    is_attribute,
    is_example_labelled,
    is_published,
)
from sistem_oss.puan.secret_gate.examples.placeholders import (
    is_long_and_random,
    is_made_up,
    is_name,
    is_run_of_words,
    is_stock_password,
    is_template,
)
from sistem_oss.puan.secret_gate.examples.sighting import Sighting

_BASE64_BEFORE = re.compile(r"[A-Za-z0-9+/]{60}[+/]\Z")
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
_STOCK_CLAIMS = {"foo", "bar", "test", "some", "hello", "example"}
_STOCK_NUMBER = re.compile(
    r"1234567\Z|2345678\Z|\A(?:10000000146|12345678950|330006100519786457841326)\Z"
)
_SAYS_EXAMPLE = re.compile(r"example|sample|placeholder|\bformat|e\.g\.|ornek|orn[.:]|>>>")


def is_example_secret(sighting: Sighting, path: str) -> bool:
    kind, value, before, _ = sighting
    if kind == secret_shapes.PRIVATE_KEY:
        return _lacks_key_material(value)
    if kind == secret_shapes.URL_PASSWORD:
        return _is_example_url(sighting)
    if kind == secret_shapes.LABELLED:
        return is_example_labelled(sighting, path)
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
    label = match.partition(value)[0].lower()
    is_code = label.endswith(" ") and CODE_PATH.search(path)
    if (is_code and is_attribute(value)) or is_published(value):
        return True
    if is_run_of_words(value) and (value.isalpha() or "pass" not in label):
        return True
    if "pass" in label:
        # People do make their real passwords from words and a number.
        return is_stock_password(value)
    if is_code and is_name(value):
        return True
    return not any(map(randomness.is_random, [value, *re.findall(r"[^.]{12,}", value)]))


def is_example_number(sighting: Sighting, path: str) -> bool:
    """Repeated digits, or a number that manuals use where the file says it is an example."""
    digits = re.sub(r"\D", "", sighting.value)
    is_mobile = sighting.kind == personal.MOBILE
    if len(set(digits[-7:])) == 1 if is_mobile else len(set(digits[2:])) <= 2:
        return True
    return bool(_STOCK_NUMBER.search(digits)) and bool(
        _SAYS_EXAMPLE.search(fold(sighting.before + sighting.after))
        or EXAMPLE_PATH.search(path.lower())
    )


def _lacks_key_material(block: str) -> bool:
    lines = re.findall(r"[A-Za-z0-9+/]{40,}", block)
    # AWS's manuals spoil their keys so.
    if any("EXAMPLE" in line for line in lines):
        return True
    abridged = "..." in block or "…" in block
    return sum(len(line) for line in lines if not is_made_up(line)) < (400 if abridged else 60)


def _is_example_url(sighting: Sighting) -> bool:
    user, _, typed = sighting.value.removeprefix("://").removesuffix("@").partition(":")
    password = unquote(typed)
    is_url = sighting.before[-1:].isalnum() and typed.isascii() and typed.isprintable()
    if not is_url or is_template(typed) or password == user or len(password) < 6:
        return True
    if is_stock_password(password):
        return True
    host = re.split(r"[^\w.-]", sighting.after, maxsplit=1)[0].lower()
    if _STOCK_HOST.fullmatch(host):
        return not is_long_and_random(password)
    # People make real passwords from words, so only some words mark a placeholder.
    is_words = not randomness.is_random(password) and not re.search(r"\d", password)
    return is_words and bool(_PLACEHOLDER_WORD.search(password))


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
