"""Tells what a person typed in place of a secret: filler, a template or a stock password."""

import re

from sistem_oss.ortak.secrets import randomness, secret_shapes

_FILLER = re.compile(r"example|placeholder|redacted|changeme|x{6}|\*{4}|\.{3}|…", re.IGNORECASE)
_KEY_PREFIX = re.compile(r"A[KSBC][IC]A|AIza|(?:[a-zA-Z0-9]{1,7}[-_.]){0,3}")
_TEMPLATE_SIGN = re.compile(r"[$%{(\[<*`\\]")
_VARIABLE = re.compile(r"[$#%]?[{(\[<]+[\w.:|$ -]*+[})\]>]+s?|\$[\w.:]+|%\w+%|%[sv]")
# Abbreviations make a variable's name look a little random.
EVIDENCE_IN_A_NAME = 8
# A regular expression's character class; or a port, as in `host:5432,user:password`.
_PATTERN_OR_PORT = re.compile(
    r"\[\^|(?:a-z|A-Z|0-9|\w-\\[xu]\w\w).*\]|\\[dswS][*+]|\(\?[:=!P]|\A\d{2,5}[,;]\w+:"
)
_STOCK_PASSWORD = re.compile(
    r"p[a@4][s$5]{2}(?:w[o0]r?d)?|pwd|s[e3]cr[e3]t|token|test|anon|hunter2|parola|sifre|12345|abc123",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"\d{0,4}([a-z]+|[A-Z]+|[a-z]*(?:[A-Z][a-z]+)+)\d{0,4}!?")
# People build stand-ins from these, and their letters are too unusual to pass for words by sound.
_STAND_IN_WORD = re.compile(
    "key|jwt|token|secret|super|pass|word|change|app|api|dev|prod|local|test|auth|web|django|flask"
    "|sign|only|very|long|string|random|value|dummy|fake|should|this|that|your|with|just|quick"
    "|brown|fox|jump|lazy|dog|keep|know|must|public|work|back|xyz|mysql|root|admin|qwerty|asdf|zxcv"
)
# Letters drawn at random give about twice as much.
_EVIDENCE_IN_A_LETTER = 0.5
# What words seldom hold: a rare letter, or a fourth consonant in a row.
_UNLIKE_WORDS = re.compile(r"[jxz]|q(?!u)|(?<=[^aeiouy]{3})[^aeiouy]")
_EVIDENCE_IN_A_RARITY = 3


def is_run_of_words(value: str) -> bool:
    """Such as `mysupersecretjwtkey` or `CHANGETHISINPROD2024`."""
    letters = _LETTERS.fullmatch(value)
    if not letters:
        return False
    rest = _STAND_IN_WORD.sub("", letters[1].lower())
    is_mostly_known = len(rest) < 0.65 * len(letters[1])
    if is_mostly_known or not randomness.is_random(rest):
        return True
    rarities = _EVIDENCE_IN_A_RARITY * len(_UNLIKE_WORDS.findall(rest))
    return randomness.evidence(rest) + rarities < _EVIDENCE_IN_A_LETTER * len(rest)


def is_made_up(token: str) -> bool:
    """For a token of a known shape, which counts as real unless a person clearly typed it."""
    if _FILLER.search(token):
        # Filler excuses a piece of a key, but not a whole one that it was added to.
        return all(map(is_made_up, filter(secret_shapes.contains, _FILLER.split(token))))
    prefix = _KEY_PREFIX.match(token)
    body = token[prefix.end() :] if prefix and len(token) - prefix.end() >= 16 else token
    # Four letters are enough for a DNA sequence.
    return len(set(body)) <= 4 or randomness.is_made_up(body)


def is_template(password: str) -> bool:
    """A variable, a format string or a pattern. A random password may hold their signs too."""
    if _PATTERN_OR_PORT.search(password):
        return True
    if not _TEMPLATE_SIGN.search(password):
        return False
    rest = _VARIABLE.sub(lambda name: "" if _is_variable(name[0]) else name[0], password)
    return sum(map(str.isalnum, rest)) < 6 or randomness.is_made_up(rest)


def _is_variable(text: str) -> bool:
    """`${DB_PW_1}` is one. `$k8Qz3LmX`, in the middle of a password, is not."""
    letters = re.sub(r"[\W_]", "", text)
    is_one_case = letters.islower() or letters.isupper() or "_" in text
    return is_name(text) if is_one_case else not randomness.is_random(letters)


def is_name(variable: str) -> bool:
    letters = re.sub(r"[\W_]", "", variable)
    is_plain = letters.isalpha() and (letters.islower() or letters.isupper())
    return is_plain or randomness.evidence(letters) < EVIDENCE_IN_A_NAME


def is_stock_password(password: str) -> bool:
    rest = _STOCK_PASSWORD.sub("", password)
    return bool(_FILLER.search(password)) or (rest != password and not is_long_and_random(rest))


def is_long_and_random(password: str) -> bool:
    return sum(map(str.isalnum, password)) >= 10 and randomness.is_random(password)
