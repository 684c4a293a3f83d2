"""Tells a string that a person typed from one that was drawn at random."""

import itertools
import re

from sistem_oss.ortak.secrets import secret_shapes

_JUDGED_LENGTH = 200
# However many words follow it, a random key stays one.
_MOST_UNEXPLAINED = 12
FILLER = re.compile(r"example|placeholder|redacted|changeme|x{6}|\*{4}|\.{3}|…", re.IGNORECASE)
_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Each letter, then those that commonly follow it in English: a third of all pairs.
_FOLLOWERS = """
    abcdgiklmnprstuvy baeilouy cacehiklortu dadeiosu eacdeflmnpqrstvwxy faefiloru gaehinoru haeiot
    iabcdefglmnoprstvz jeos kaeis ladeilostuy mabeimop nacdefgilnostuv obcdefklmnoprstuvw
    paeiloprtuy qu racdegimnorstuvy sacehiopstuy taehioprstuy ubcelmnprst vaei waehinor xt yiopst ze
"""
_COMMON_PAIRS = {group[0] + follower for group in _FOLLOWERS.split() for follower in group[1:]}
_PREFIX = re.compile(r"A[KSBC][IC]A|AIza|(?:[a-zA-Z0-9]{1,7}[-_.]){0,3}")


def is_made_up(token: str) -> bool:
    """Whether a person typed it, from words, runs such as `abc123`, and repeats."""
    if FILLER.search(token):
        # Filler excuses a piece of a key, but not a whole one that it was added to.
        pieces = filter(secret_shapes.contains, FILLER.split(token))
        return all(map(is_made_up, pieces))
    body = token[:_JUDGED_LENGTH]
    prefix = _PREFIX.match(body)
    if prefix and len(body) - prefix.end() >= 16:
        body = body[prefix.end() :]
    explained = _in_words(body) | _in_runs(body.lower())
    unexplained = sum(c.isalnum() and index not in explained for index, c in enumerate(body))
    # Four letters are enough for a DNA sequence.
    is_dull = len(set(body)) <= 4 or body.count(body[:8]) * 8 > max(8, len(body) * 0.9)
    return is_dull or unexplained <= min(len(body) * 0.15, _MOST_UNEXPLAINED)


def is_name(token: str) -> bool:
    """Made up, if a number or two are left out."""
    has_words = len(re.findall(r"\d+", token)) <= 2 and re.search("[g-zG-Z]", token)
    return is_made_up(token) or bool(has_words and is_made_up(re.sub(r"\d+", "_", token)))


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
