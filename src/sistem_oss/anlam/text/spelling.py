"""The words that lie one slip of the finger away from a word."""

from sistem_oss.ortak.text import fold

_SHORTEST = 3
# In a shorter word, a wrong or an extra letter too often gives another real word.
_SHORTEST_WITH_WRONG_LETTER = 5
_LONGEST = 30
_LATIN = "abcdefghijklmnopqrstuvwxyz"


def neighbours(word: str) -> set[str]:
    """What was meant, if a letter was left out, added, mistyped or swapped. Digits are trusted."""
    if not _SHORTEST <= len(word) <= _LONGEST or not (letters := _alphabet(word)):
        return set()
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    found = {head + letter + tail for head, tail in cuts for letter in letters}
    for head, tail in cuts:
        if len(tail) > 1 and not tail[:2].isdigit():
            found.add(head + tail[1] + tail[0] + tail[2:])
        if len(word) >= _SHORTEST_WITH_WRONG_LETTER and tail[:1].isalpha():
            found.update(head + letter + tail[1:] for letter in ("", *letters))
    return found - {word}


def _alphabet(word: str) -> str:
    """The folded letters of the word's script. Scripts without an alphabet have none."""
    highest = ord(max(word))
    if sum(map(str.isalpha, word)) < 2 or highest >= 0x0E00:
        return ""
    if highest < 0x0250:
        return _LATIN
    block = map(chr, range(highest & ~0x7F, (highest | 0x7F) + 1))
    return "".join(letter for letter in block if letter.isalpha() and fold(letter) == letter)
