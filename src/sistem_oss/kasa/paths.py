"""How vault paths compare."""

import unicodedata


def key(path: str) -> str:
    """Equal for two spellings of one vault-relative path: NFC, no case, forward slashes."""
    path = path.strip().replace("\\", "/").removeprefix("./")
    if path.isascii():
        return path.lower()
    # Casefolding `İ` leaves a dot above the `i`, which nobody types.
    return unicodedata.normalize("NFC", path).casefold().replace("i\u0307", "i")


def stem(path: str) -> str:
    """A note's file name without `.md`."""
    return path.rpartition("/")[2][:-3]
