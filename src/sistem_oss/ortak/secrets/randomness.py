"""Tells a string that was drawn at random from one that a person typed.

Two models price each character in bits. In one, every character of an alphabet is equally likely.
In the other, a person types words, numbers and runs such as `abc123`. The evidence for randomness
is how much cheaper the first model is.
"""

import functools
import math
import string

_JUDGED_LENGTH = 200
_SEPARATORS = "-_./ "
_SIGNS_OF_CODE = "()[]{}<>\\|,;:?'\"`"
_ALPHANUMERIC = string.ascii_letters + string.digits
# What keys are drawn from, what may stand between their parts, and a handicap for rare kinds.
_ALPHABETS = [
    (frozenset(letters + separators), math.log2(len(letters)), handicap)
    for letters, separators, handicap in (
        (string.digits + "abcdef", _SEPARATORS, 0),
        (string.digits + "ABCDEF", _SEPARATORS, 0),
        (string.ascii_lowercase, "-", 3),
        (string.ascii_uppercase, "-", 3),
        (string.ascii_lowercase + string.digits, _SEPARATORS, 0),
        (string.ascii_uppercase + string.digits, _SEPARATORS, 0),
        (_ALPHANUMERIC, _SEPARATORS + "+=", 0),
        (_ALPHANUMERIC + "!@#$%^&*()", string.punctuation, 0),
    )
]
# Each letter, then those that commonly follow it in English: a third of all pairs.
_FOLLOWERS = """
    abcdgiklmnprstuvy baeilouy cacehiklortu dadeiosu eacdeflmnpqrstvwxy faefiloru gaehinoru haeiot
    iabcdefglmnoprstvz jeos kaeis ladeilostuy mabeimop nacdefgilnostuv obcdefklmnoprstuvw
    paeiloprtuy qu racdegimnorstuvy sacehiopstuy taehioprstuy ubcelmnprst vaei waehinor xt yiopst ze
"""
_COMMON_PAIRS = {group[0] + follower for group in _FOLLOWERS.split() for follower in group[1:]}
# So much evidence in one stretch makes a key, however many words stand around it.
_CONVINCING_STRETCH = 28
_CLEARLY_TYPED = -8


@functools.lru_cache(4096)
def evidence(text: str) -> float:
    """Above 0, `text` is more likely random than typed. A random key gets about 1 a character."""
    text = text[:_JUDGED_LENGTH]
    typed = [_typed_bits(text, index) for index in range(len(text))]
    best = -math.inf
    for alphabet, bits, handicap in _ALPHABETS:
        if alphabet.issuperset(text):
            best = max(best, sum(typed) - bits * len(text) - handicap)
        stretch = 0.0
        for character, cost in zip(text, typed, strict=True):
            stretch = stretch + cost - bits if character in alphabet else 0
            if stretch < 0:
                stretch = 0
            elif stretch >= _CONVINCING_STRETCH:
                best = max(best, stretch)
    return best


def is_random(text: str) -> bool:
    return evidence(text) > 0


def is_made_up(text: str) -> bool:
    """Whether a person clearly typed it. Between this and `is_random` lies doubt."""
    return evidence(text) < _CLEARLY_TYPED


def _typed_bits(text: str, index: int) -> float:
    """What the character at `index` costs a person who has typed those before it."""
    character, previous = text[index], text[index - 1] if index else " "
    if _continues_a_pattern(text, index):
        return 1.5
    if character in _SEPARATORS:
        return 3.5
    if not character.isalnum():
        return 6.5 if character in _SIGNS_OF_CODE else 11
    if character.isdigit():
        return 3.8 if previous.isdigit() else 9.5 if previous.isalpha() else 6
    if not previous.isalpha():
        return 5 if previous in _SEPARATORS else 8.5 if previous.isdigit() else 6
    if previous.islower() and character.isupper():
        return 8
    pair = (previous + character).lower()
    is_syllable = (pair[0] in "aeiou") != (pair[1] in "aeiou")
    bits = 3.3 if pair in _COMMON_PAIRS else 5.5 if is_syllable else 8
    # After a capital, the letter before it tells the style: `Name` or `NAME`.
    earlier = text[index - 2] if index > 1 else " "
    breaks_style = character.isupper() != earlier.isupper() and earlier.isalpha()
    return bits + (0.3 if previous.islower() else 3 if breaks_style else 0.7)


def _continues_a_pattern(text: str, index: int) -> bool:
    """A run such as `aaa`, `7890` or `a1b2c3`, or a repeat of earlier text."""
    for stride in (1, 2):
        if index >= 2 * stride:
            run = text[index - 2 * stride : index + 1 : stride]
            first, second, third = map(ord, run)
            if second - first == third - second in (0, 1) or run == "890":
                return True
    return index > 4 and text.find(text[index - 4 : index + 1], 0, index) >= 0
