"""Turning text into the words that are indexed and searched."""

from __future__ import annotations

import re

from sistem_oss.ortak.text import fold

STEM_LENGTH = 4
LONGEST_WORD = 64
# More parts than this make an id or a key, not a name.
_MOST_PARTS = 6

_ENGLISH = """
    a about am an and any are as at be been being but by can could did do does for from had has
    have he her his how i if in into is it its many me much my of on or our s she should so some
    t than that the their them then there these they this those to was we were what when where
    which who whom whose why will with would you your
    """
_TURKISH = """
    acaba ama bir bu cok da daha de diye en gibi hangi hangileridir hangisi hangisidir icin ile
    ise kac kactir kadar ki kim kimdi kimdir kime kimi kimin kimler kimlerdir mi midir miyim mu
    mudur nasil ne neden nedir neler nelerdir nerede nereden neresi neresidir nereye neydi neye
    neyi neyin nicin nin niye nun o olan olarak ve veya ya
    """
STOP_WORDS = frozenset(_ENGLISH.split() + _TURKISH.split())
ALSO_TURKISH = frozenset(("an", "as", "at", "can", "is", "it", "on"))
"""English stop words that are, once folded, Turkish words with a meaning: `iş` is work."""
_VAGUE = """
    able actually after again all also already always another anybody anyone anything anyway
    anywhere around ask back became become before besides best better both called cannot come
    consider considered currently describe different doesn doing don done during each easily else
    even ever every example explain find first get gets getting give given go going good got
    happen happened happens help here idea instead isn just keep kind know known let like likely
    ll look looking lot made main make makes making may maybe mean means might more most must name
    named need needed needs never no not now often one only other out over own part people person
    please possible put re really refer referred result said same say see seem show simple since
    someone somehow something sometimes sort still such sure take tell term thing things think
    through time too try trying type up us use used uses using usually very want wanted way ways
    well whether while within without won work year yet
    adi adli ait arasinda ayni bagli baska bazi bulunan bulunmaktadir denir edilen edilir
    edilmistir etmistir etti gore hakkinda hem her ilgili isim ismi olabilir oldu oldugu olmustur
    olur sahip sahiptir sekilde sey sonra tarafindan tarihte tur uzere uzerine var vardir verilen
    verilir yapan yapilan yapilir yapmistir yer yil yilda yilinda zaman
    """
VAGUE_WORDS = frozenset(_VAGUE.split())
"""Words that frame a question more often than they name its subject."""

# ASCII punctuation becomes a space at the speed of C; `of_token` deals with what is left.
_SPACED = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
# The punctuation that belongs to a word, as in `2.7.4`, `C++` and `C#`, is hidden from that step
# behind bytes that UTF-8 never uses.
_IN_A_WORD = re.compile(rb"\.(?<=\d\.)(?=\d)|\+(?<=[A-Za-z]\+)\+|#(?<=\b[A-Za-z]#)\B")
_HIDDEN = {b".": b"\xfd", b"++": b"\xfe\xfe", b"#": b"\xff"}
_RESTORED = bytes.maketrans(b"\xfd\xfe\xff", b".+#")
_MARKED = r"((?<!\d)\d++(?:\.\d++)++|(?<![A-Za-z])[A-Za-z]++(?:\+\+|#))"
_ARABIC_ARTICLE = "^(?:[وف]?[بك]?ال|[وف]?لل)(?=..)"
# Arabic letters that people type for one another, and Hebrew's forms for the end of a word.
_ALIKE = str.maketrans("ةىךםןףץ", "هيכמנפצ", "ـ")
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def split(text: str) -> list[str]:
    """The folded words of `text`, in order."""
    return [word for token in tokens(text) for word in of_token(token)]


def stem(word: str) -> str:
    """Turkish piles up suffixes, so a word's first letters find its kin better than a stemmer."""
    return word[:STEM_LENGTH]


def tokens(text: str) -> list[bytes]:
    data = _IN_A_WORD.sub(lambda found: _HIDDEN[found[0]], text.encode(errors="replace"))
    return data.translate(_SPACED).split()


def of_token(token: bytes) -> list[str]:
    """The words in one token: `useState` is itself and its parts, and CJK is character pairs."""
    if token.isalpha() and (token.islower() or token.istitle()):
        return [token[:LONGEST_WORD].lower().decode()]
    text = token.translate(_RESTORED).decode()
    if text.isalpha() and (text.islower() or text.istitle()) and max(text) < "\u0250":
        return [fold(text)[:LONGEST_WORD]]
    if "." in text or "+" in text or "#" in text:
        return _words_with_marks(text)
    if token.isascii():
        parts = [] if text.isupper() else re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", text)
        is_name = len(parts) > 1 and not text.islower() and len(parts) <= _MOST_PARTS
        words = [text, *parts] if is_name else [text]
        return [word[:LONGEST_WORD].lower() for word in words]
    return [word for run in _runs(text) for word in _words_of_run(run)]


def is_unspaced(word: str) -> bool:
    """Whether it is written in a script that puts no spaces between words."""
    return word >= "\u0e00" and bool(re.match(f"[{_UNSPACED_SCRIPTS}\u1100-\u11ff]", word))


def _words_with_marks(text: str) -> list[str]:
    """`v2.7.4` is `2.7.4`, `2.7`, `2`, `7` and `4`. `C++` is only itself."""
    words: list[str] = []
    for index, part in enumerate(re.split(_MARKED, text, flags=re.ASCII)):
        if not index % 2:
            plain = [] if part in ("v", "V") else re.findall(r"[^.+#]+", part)
            words += (word for piece in plain for word in of_token(piece.encode()))
        elif len(numbers := part.split(".")) > 1:
            words += dict.fromkeys([part[:LONGEST_WORD], ".".join(numbers[:2])[:LONGEST_WORD]])
            words += (number[:LONGEST_WORD] for number in numbers)
        else:
            words.append(part[-LONGEST_WORD:].lower())
    return words


def _runs(text: str) -> list[str]:
    import unicodedata

    # Folding takes Hangul apart, and `\w` would cut Indic words at their vowel signs.
    folded = unicodedata.normalize("NFC", fold(text))
    kept = (c if unicodedata.category(c)[0] in "LNM" else _outside_words(c) for c in folded)
    return "".join(kept).replace("\ufe0f", "").split()


def _outside_words(character: str) -> str:
    if character in "\u00ad\u200c\u200d\u2060":
        return ""
    is_emoji = character >= "\U0001f300" or "\u2600" <= character <= "\u27bf"
    return f" {character} " if is_emoji else " "


def _words_of_run(run: str) -> list[str]:
    if "\u05d0" <= run[0] <= "\u06ff":
        run = re.sub(_ARABIC_ARTICLE, "", run).translate(_ALIKE) or run
    if len(run) == 1 or max(run) < "\u0e00":
        return [run[:LONGEST_WORD]]
    words = []
    for index, part in enumerate(re.split(f"([{_UNSPACED_SCRIPTS}]+)", run)):
        if index % 2:
            # The last character stands alone, so that every character begins a word.
            words += [part[at : at + 2] for at in range(len(part))]
        elif part:
            words.append(part[:LONGEST_WORD])
    return words
