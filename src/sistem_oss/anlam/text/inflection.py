"""The other forms of a word that its first four letters would miss: `tag` and `tags`."""

import functools

from sistem_oss.anlam.text.terms import ALSO_TURKISH, STEM_LENGTH, STOP_WORDS

_NO_ROOTS = STOP_WORDS - ALSO_TURKISH
_VOWELS = "aeiou"
# Folded, so one spelling stands for `ı` and `i`, or `ü` and `u`.
_ENDINGS = """
    i u in un da de ta te dan den tan ten ya ye yi yu yla yle la le si su nin nun ini unu ina ine
    una une inda inde unda unde inin unun sinin sunun daki deki dir dur tir tur im um lar ler lari
    leri larin lerin lara lere larda lerde lardan lerden larini lerini larinin lerinin larinda
    lerinde
    """
_TURKISH_ENDINGS = frozenset(_ENDINGS.split())
# "The", "and", "in" and their kin are written joined to the next word. `terms` has already taken
# off the Arabic article, which is seldom part of a root. These letters often are.
_HEBREW_PREFIXES = ["", *"הובלמשכ", "וה", "וב", "ול", "ומ", "שה", "שב", "מה", "כש"]
_ARABIC_PREFIXES = ["", *"وبلفك", "وب", "ول"]
# English words whose forms follow no rule, each with its plain form first.
_IRREGULAR = """
    arise,arose,arisen become,became begin,began,begun break,broke,broken bring,brought build,built
    buy,bought catch,caught choose,chose,chosen come,came deal,dealt die,dying draw,drew,drawn
    drink,drank,drunk drive,drove,driven eat,ate,eaten fall,fell,fallen feed,fed feel,felt
    fight,fought find,found flee,fled fly,flew,flown forget,forgot,forgotten freeze,froze,frozen
    get,got,gotten give,gave,given go,goes,going,went,gone grow,grew,grown hang,hung hide,hid,hidden
    hold,held keep,kept know,knew,known lay,laid lead,led leave,left lend,lent lose,lost make,made
    mean,meant meet,met pay,paid ride,rode,ridden rise,rose,risen run,ran say,said see,saw,seen
    seek,sought sell,sold send,sent shake,shook shoot,shot sing,sang,sung sink,sank,sunk sit,sat
    sleep,slept speak,spoke,spoken spend,spent stand,stood steal,stole,stolen stick,stuck
    strike,struck swim,swam take,took,taken teach,taught tell,told think,thought throw,threw,thrown
    wake,woke wear,wore,worn win,won write,wrote,written
    child,children foot,feet half,halves knife,knives man,men mouse,mice person,people tooth,teeth
    wife,wives woman,women
    """
_IRREGULAR_FORMS = {
    form: line.split(",") for line in _IRREGULAR.split() for form in line.split(",")
}
_SOFTENED = {"k": "g", "p": "b", "t": "d"}
_HARDENED = {soft: hard for hard, soft in _SOFTENED.items()}


@functools.lru_cache(maxsize=4096)
def forms(word: str) -> set[str]:
    """What `word` may be an inflection of, and the other inflections of that. Most do not exist."""
    if "\u05d0" <= word[0] <= "\u06ff":
        return _with_any_prefix(word, _HEBREW_PREFIXES if word[0] < "\u0600" else _ARABIC_PREFIXES)
    if not word.isascii() or not word.isalpha():
        return {word}
    found = {word}
    for root in _english_roots(word):
        if word in (inflected := _english_forms(root)):
            found |= inflected
    for irregular in [_IRREGULAR_FORMS[form] for form in found & _IRREGULAR_FORMS.keys()]:
        found.update(irregular, _english_forms(irregular[0]))
    for root in _turkish_roots(word):
        if word in (inflected := _turkish_forms(root)):
            found |= inflected
    return found - _NO_ROOTS | {word}


def _with_any_prefix(word: str, prefixes: list[str]) -> set[str]:
    roots = {word.removeprefix(prefix) for prefix in prefixes}
    return {p + root for root in roots if len(root) > 2 or root == word for p in prefixes}


def _english_roots(word: str) -> set[str]:
    roots = {word}
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending):
            base = word.removesuffix(ending)
            roots |= {base, base + "e", base[:-1], base[:-1] + "y"}
    return {root for root in roots if len(root) > 2 and root not in STOP_WORDS}


def _english_forms(root: str) -> set[str]:
    last = root[-1]
    if last == "e":
        return {root, root + "s", root + "d", root[:-1] + "ing"}
    if last == "y" and root[-2] not in _VOWELS:
        return {root, root[:-1] + "ies", root[:-1] + "ied", root + "ing"}
    found = {root, root + ("es" if last in "sxzho" else "s"), root + "s"}
    # `hop` doubles its last letter, and so is no kin of `hoping`.
    may_double = root[-2] in _VOWELS and root[-3] not in _VOWELS and last not in "aeiouwxy"
    if may_double:
        found |= {root + last + "ed", root + last + "ing"}
    if not may_double or sum(letter in _VOWELS for letter in root) > 1:
        found |= {root + "ed", root + "ing"}
    return found


def _turkish_roots(word: str) -> set[str]:
    starts = {word[:length] for length in range(2, STEM_LENGTH + 1)}
    starts = {start for start in starts if start == word or word[len(start) :] in _TURKISH_ENDINGS}
    return (
        starts | {start[:-1] + _HARDENED.get(start[-1], start[-1]) for start in starts}
    ) - _NO_ROOTS


def _turkish_forms(root: str) -> set[str]:
    vowel = next((letter for letter in reversed(root) if letter in _VOWELS), "")
    endings = _fitting_endings(vowel, root[-1] in _VOWELS)
    found = {root, *map(root.__add__, endings)}
    if root[-1] in _SOFTENED:
        soft = root[:-1] + _SOFTENED[root[-1]]
        found.update(soft + ending for ending in endings if ending[0] in _VOWELS)
    return found


@functools.cache
def _fitting_endings(last_vowel: str, ends_in_vowel: bool) -> list[str]:
    # Vowel harmony rules out most English words that only look like Turkish forms.
    vowels = {"a": "ai", "e": "ei", "i": "aei", "o": "aeu", "u": "aeu"}.get(last_vowel, "")
    beginnings = "ldysn" if ends_in_vowel else "ldt" + _VOWELS
    return [
        ending
        for ending in _TURKISH_ENDINGS
        if ending[0] in beginnings and ending.lstrip("dlnsty")[0] in vowels
    ]
