"""How vault paths compare."""

import functools
import unicodedata
from collections.abc import Callable, Iterable


@functools.lru_cache(maxsize=1 << 15)
def key(path: str) -> str:
    """Equal for two spellings of one vault-relative path: NFC, no case, forward slashes."""
    path = path.strip().replace("\\", "/").removeprefix("./")
    if path.isascii():
        return path.lower()
    # Casefolding `İ` leaves a dot above the `i`, which nobody types.
    return unicodedata.normalize("NFC", path).casefold().replace("i\u0307", "i")


def stem(path: str) -> str:
    """A note's file name without its suffix."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether the globs cover a path, in any spelling."""
    from sistem_oss.ortak.globs import Globs

    folded = Globs(map(key, globs))
    return lambda path: key(path) in folded
