"""The copies of a note that sync tools, merges and file managers leave beside it."""

import functools
import re

_CONFLICT_WORDS = (
    r"conflicted|(?:case|sync|encoding|whitespace) conflict|sfconflict|conflict(?:ing)? copy"
    r"|conflict \d{4}-\d\d-\d\d|[cç]ak[iı][sş](?:an|ma) kopya|konflikt ?(?:stehende )?kopi"
    r"|copie en conflit|c[oó]pia (?:en|em|in) confli"
)
_CONFLICT = (
    # Syncthing, ownCloud, Resilio, git's merge tools, and a backup that kept its suffix.
    r"(?:\.sync-conflict-\d{8}[\w-]*+|_conflict-\d{8}-\d{6}|(?-i:\.Conflict\d*+"
    r"|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d++)|\.(?:bak|orig)(?=\.\w++$))(?=[./]|$)"
    # Dropbox, Nextcloud, Obsidian Sync, Seafile and pCloud.
    rf"| ?[(\[][^()\[\]/]{{0,99}}?(?:{_CONFLICT_WORDS})(?:[^()\[\]/]|\(\d++\))*+[)\]]"
)
_BY_HAND = r"(?:(?: -)? (?:copy|kopya|kopyas[iı])(?: \d++| \(\d++\))?| ?\((?:\d|copy)\))(?=\.\w++$)"
# Almost no path has any of these, and looking for them is quick.
_SIGNS = re.compile(r"\(|\[|conflict|_[blr]|\.bak|\.orig|copy|kopy")


def original(path: str) -> str:
    """The path of the note that a conflict copy was made from. Empty for any other file."""
    return _without(_CONFLICT, path)


def duplicated(path: str) -> str:
    """The same for `plan copy.md` or `plan (1).md`, which may also be a note in its own right."""
    return _without(_BY_HAND, path)


def _without(mark: str, path: str) -> str:
    bare = _compiled(mark).sub("", path) if _SIGNS.search(path.lower()) else path
    return "" if bare == path else bare


@functools.cache
def _compiled(mark: str) -> re.Pattern[str]:
    return re.compile(mark, re.IGNORECASE)
