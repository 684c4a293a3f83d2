"""Personal data: Turkish identity, bank and mobile numbers, and the user's home path."""

import functools
import os
import re
from collections.abc import Iterator

from sistem_oss.ortak.text import fold

HOME_PATH = "home path"
MOBILE = "mobile number"
IBAN = "IBAN"
IDENTITY = "T.C. kimlik number"
KINDS = (HOME_PATH, MOBILE, IBAN, IDENTITY)

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_LABEL_REACH = 120
_HEADER_LIMIT = 2000

_IDENTITY = re.compile(r"[1-9](?<!\w.)(?<!\d\..)\d{10}(?!\w|\.\d)", re.ASCII)
_IDENTITY_LABEL = re.compile(
    r"kimlik|tckn|vatandas|(?<![a-z0-9])t\.?\s?c\.?[ _-]?(?:no|num\w*)?(?![a-z0-9])"
    r"|(?:national|identity|citizen(?:ship)?)[ _-]?(?:id|no|number)"
)
_IBAN = re.compile(r"(?:TR|tr)(?<![^\W_]..)(?:[ -]?\d){8}(?:[ -]?[0-9A-Z]){16}(?![^\W_])", re.ASCII)
# It starts at the 5, since the engine can skip ahead to a literal.
_MOBILE = re.compile(r"5[0-69]\d\)?[ .-]?\d{3}[ .-]?\d\d[ .-]?\d\d(?![^\W_]|[.-]\d)", re.ASCII)
_TRUNK = re.compile(r"(?:\(?(?:\+|00)90\)?[ .-]?(?:\(?0\)?)?|\(?0)[ .-]?\(?\Z")
_LONGEST_TRUNK = 12
_PART_OF_SOMETHING_ELSE = re.compile(r"(?:[^\W_]|\d[.-]|\.)\Z")
_ROW_OF_NUMBERS = re.compile(r"(?:(?<![\w.])-?[\d.]+[ ,]+){2}\Z")

# Anyone's machine has these, so they tell nothing about a person.
_IMPERSONAL_HOME = re.compile(
    r"/?|/(?:root|tmp|app|home|work|workspace|nonexistent|github/home|var/root|var/www)"
    r"|(?:/home|/users|\w:/users)/(?:user|runner|runneradmin|ubuntu|node|vscode|vagrant|circleci"
    r"|travis|jenkins|ec2-user|admin|administrator|app|dev|docker|codespace|jovyan|agent|me)",
    re.IGNORECASE,
)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each piece of personal data in `text`."""
    home = home_pattern(os.path.expanduser("~"))
    for match in home.finditer(text) if home else ():
        yield HOME_PATH, *match.span()
    # Each kind of number has eight digits in a row, but for separators. Most files have none.
    digits = text.encode("ascii", "replace").translate(_DIGITS_AS_ZERO, b" .-()")
    if b"0" * 8 not in digits:
        return
    for match in _IBAN.finditer(text):
        if _is_iban(match[0]):
            yield IBAN, *match.span()
    for match in _MOBILE.finditer(text):
        if (start := _start_of_mobile(text, match.start())) is not None:
            yield MOBILE, start, match.end()
    for match in _IDENTITY.finditer(text) if b"0" * 11 in digits else ():
        if _is_identity(match[0]) and _is_labelled(text, *match.span()):
            yield IDENTITY, *match.span()


@functools.cache
def home_pattern(home: str) -> re.Pattern[str] | None:
    """Matches `home` with either slash, also escaped as in JSON. None if it is impersonal."""
    home = home.replace("\\", "/").rstrip("/")
    if home == "~" or _IMPERSONAL_HOME.fullmatch(home):
        return None
    first, *names = map(re.escape, home.removeprefix("/").split("/"))
    # In `example.com/home/ada` it is part of an address.
    start = rf"(?<=/{first})(?<![^\W_]/{first})" if home.startswith("/") else ""
    rest = "".join(rf"[\\/]{{1,2}}{name}" for name in names)
    flags = 0 if home.startswith("/") else re.IGNORECASE
    return re.compile(rf"{first}{start}{rest}(?![\w-]|\.\w)", flags)


def _is_identity(number: str) -> bool:
    digits = [int(digit) for digit in number]
    tenth = (7 * sum(digits[0:9:2]) - sum(digits[1:8:2])) % 10
    return digits[9] == tenth and digits[10] == sum(digits[:10]) % 10


def _is_labelled(text: str, start: int, end: int) -> bool:
    """A label close by, or in the first line, where a table has its column names."""
    header = text[:_HEADER_LIMIT].partition("\n")[0]
    nearby = text[max(0, start - _LABEL_REACH) : end + _LABEL_REACH]
    is_table = any(separator in header for separator in ",;|\t")
    return bool(_IDENTITY_LABEL.search(fold(f"{nearby}\n{header if is_table else ''}")))


def _is_iban(typed: str) -> bool:
    compact = re.sub("[ -]", "", typed)
    return int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4])) % 97 == 1


def _start_of_mobile(text: str, first_five: int) -> int | None:
    trunk = _TRUNK.search(text, max(0, first_five - _LONGEST_TRUNK), first_five)
    if not trunk:
        return None
    before = text[max(0, trunk.start() - 40) : trunk.start()]
    if trunk[0][0] == "0" and _PART_OF_SOMETHING_ELSE.search(before):
        return None
    # A decimal fraction, or a drawing's coordinates, can have the same digits.
    if trunk[0] == "0." or (trunk[0] in ("0 ", "0-") and _ROW_OF_NUMBERS.search(before)):
        return None
    return trunk.start()
