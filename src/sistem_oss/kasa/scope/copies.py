"""The copies of a note that sync tools, merges and file managers leave beside it."""

import binascii
import functools
import re
from itertools import pairwise

_CONFLICT_WORDS = (
    r"conflicted|(?:case|sync|encoding|whitespace) conflict|sfconflict|conflict(?:ing)? copy"
    r"|conflict \d{4}-\d\d-\d\d|[cç]ak[iı][sş](?:an|ma) kopya|konflikt ?(?:stehende )?kopi"
    r"|copie en conflit|c[oó]pia (?:en|em|in) confli"
)
_CONFLICT = (
    # Syncthing, ownCloud, Resilio, git's merge tools, and a backup that kept its suffix.
    r"(?:\.sync-conflict-\d{8}[\w-]*+|(?:_conflict-|~)\d{8}-\d{6}|(?-i:\.Conflict\d*+"
    r"|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d++)|\.(?:bak|orig)(?=\.\w++$))(?=[./]|$)"
    # Dropbox, Nextcloud, Obsidian Sync, Seafile and pCloud.
    rf"| ?[(\[][^()\[\]/]{{0,99}}?(?:{_CONFLICT_WORDS})(?:[^()\[\]/]|\(\d++\))*+[)\]]"
)
_BY_HAND = r"(?:(?: -)? (?:copy|kopya|kopyas[iı])(?: \d++| \(\d++\))?| ?\((?:\d|copy)\))(?=\.\w++$)"
# Many notes of their own have such names, so their texts decide.
_SPARE_WORD = r"(?:back[ -]?ups?|bak|old|orig(?:inal)?|copy|copie|kopie|kopya|yedek(?:ler)?|eski)"
_SPARE_NAME = (
    rf"^(?:copy of|{_SPARE_WORD})[ _-]++"
    # A number is what iCloud and Obsidian add, and a computer's name what OneDrive does.
    rf"|(?: [1-9]| ?\(\d\d\)|~|[ _.(-]++{_SPARE_WORD}[\d _-]*+\)?"
    r"|-(?:desktop|laptop)-\w++|-[^-]{0,40}macbook[^.]*+)(?=\.\w++$)"
)
_SPARE_FOLDER = rf"(?<![^\W_]){_SPARE_WORD}(?![^\W_\d])"
_SKETCHED_CHARACTERS = 600
# Almost no path has any of these, and looking for them is quick.
_SIGNS = re.compile(r"\(|\[|~|conflict|_[blr]|\.bak|\.orig|copy|kopy")


def original(path: str) -> str:
    """The path of the note that a conflict copy was made from. Empty for any other file."""
    return _without(_CONFLICT, path)


def duplicated(path: str) -> str:
    """The same for `plan copy.md` or `plan (1).md`, which may also be a note in its own right."""
    return _without(_BY_HAND, path)


def suspected(path: str) -> str:
    """The file name of the note that one such as `plan 2.md` or `Backup/plan.md` may copy."""
    folder, _, name = path.rpartition("/")
    bare = _compiled(_SPARE_NAME).sub("", name)
    return bare if bare != name or _is_spare(folder) else ""


def sketch(body: str) -> tuple[int, ...]:
    """Stands for the pairs of words that open a text, in too few bits to give them away."""
    words = re.findall(r"(?<![#\w])\w++", body[:_SKETCHED_CHARACTERS].lower())
    return tuple({binascii.crc_hqx(f"{a} {b}".encode(), 0) for a, b in pairwise(["", *words])})


def are_alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return 2 * len(set(one).intersection(other)) > min(len(one), len(other))


@functools.lru_cache(maxsize=1024)
def _is_spare(folder: str) -> bool:
    return bool(_compiled(_SPARE_FOLDER).search(folder))


def _without(mark: str, path: str) -> str:
    bare = _compiled(mark).sub("", path) if _SIGNS.search(path.lower()) else path
    return "" if bare == path else bare


@functools.cache
def _compiled(mark: str) -> re.Pattern[str]:
    return re.compile(mark, re.IGNORECASE)
