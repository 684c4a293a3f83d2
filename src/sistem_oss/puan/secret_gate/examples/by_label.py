"""Judges a value that only its label marks as a secret."""

import base64
import contextlib
import functools
import re

from sistem_oss.ortak import files
from sistem_oss.ortak.secrets import randomness
from sistem_oss.puan.secret_gate.examples.placeholders import (
    EVIDENCE_IN_A_NAME,
    is_name,
    is_run_of_words,
    is_stock_password,
    is_template,
)
from sistem_oss.puan.secret_gate.examples.sighting import Sighting

# Keys that Stripe, Mapbox and PostHog make for web pages, public keys in base64, and checksums.
_PUBLIC_VALUE = re.compile(
    r"pk_(?:live|test)_|pk\.|phc_|MFkw|MCow|MIIBIjAN|MIGfMA0|AAAA(?:[BC]3Nza|E2VjZHNh)|sha\d+[-:=]"
)
_INVITATION = re.compile(r"zoom\.us/\S+\Z")
_SHORT_WORDS = re.compile(r"[a-z\d]{1,8}(?:[-_.][a-z\d]{1,8})+|[A-Z\d]{1,8}(?:[-_.][A-Z\d]{1,8})+")
_ATTRIBUTE = re.compile(r"[A-Za-z_]\w{0,40}(?:\.[A-Za-z_]\w{0,40})+")
CODE_PATH = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cpp|h)\Z")
EXAMPLE_PATH = re.compile(r"(?<![a-z])(?:tests?|specs?|docs?|examples?|fixtures?|readme)(?![a-z])")
_SAMPLE_PATH = re.compile(
    rf"{EXAMPLE_PATH.pattern}|(?:\A|/)(?:testdata|vendor|node_modules|third.party|__snapshots__)/"
)
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*+_[A-Z\d_]++\W{1,6}\Z")
_LONG_TOKEN = re.compile(r"[^\\]{16,}")


def is_example_labelled(sighting: Sighting, path: str) -> bool:
    """A label is only a hint, so a value must also be random, and stand where a secret would."""
    _, value, before, _ = sighting
    is_quoted = before.endswith(("'", '"', "`"))
    if not is_quoted and CODE_PATH.search(path) and _is_expression(value):
        return True
    if _SAMPLE_PATH.search(path.lower()) and not _is_setting(before, value):
        return True
    if before.lower().endswith("basic "):
        with contextlib.suppress(ValueError):
            value = base64.b64decode(value).decode().partition(":")[2]
    if _PUBLIC_VALUE.match(value) or _INVITATION.search(before):
        return True
    if is_published(value) or is_template(value) or is_stock_password(value):
        return True
    if is_run_of_words(value):
        return True
    if _SHORT_WORDS.fullmatch(value):
        # Such as `AWS4-HMAC-SHA256`. Licence keys have this form too, and are far more random.
        return (
            not re.search("[a-zA-Z]", value) or randomness.evidence(value) < 2 * EVIDENCE_IN_A_NAME
        )
    return is_name(value) if len(value) < 12 else not randomness.is_random(value)


def _is_setting(before: str, value: str) -> bool:
    """Such as `DB_PASSWORD=` and a long token: pasted from a real `.env`, not made for a test."""
    return bool(_CONSTANT.search(before) and _LONG_TOKEN.fullmatch(value))


def is_published(value: str) -> bool:
    return value in _published_values()


@functools.cache
def _published_values() -> set[str]:
    return set(files.read_text(files.package_data("yayimlanmis.txt"), files.MB).split("\n"))


def _is_expression(value: str) -> bool:
    has_syntax = re.search(r"[(){}\[\],;|?*&<>!]", value)
    return bool(has_syntax) or is_attribute(value) or is_name(value)


def is_attribute(value: str) -> bool:
    """Such as `options.jwkX5c`. A token may have dots too, but its parts are long and random."""
    parts = value.split(".")
    return bool(_ATTRIBUTE.fullmatch(value)) and all(
        len(p) < 12 or not randomness.is_random(p) for p in parts
    )
