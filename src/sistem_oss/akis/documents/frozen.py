"""`kabul.sha256`: the frozen files, in the format of `sha256sum`."""

import codecs
import posixpath
import re

from sistem_oss.akis.model.paths import decode, encode
from sistem_oss.ortak.errors import AvluError

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}


def parse(data: bytes, source: str) -> dict[str, str]:
    """Takes bytes, since a file's name need not be UTF-8. A path's last line counts."""
    unescapes = {escaped: letter for letter, escaped in _ESCAPES.items()}
    hashes = {}
    for number, line in enumerate(decode(data.removeprefix(codecs.BOM_UTF8)).split("\n"), 1):
        if line.strip()[:1] in ("", "#"):
            continue
        match = re.fullmatch(r"(\\?)([0-9a-fA-F]{64})\s++\*?(.+)", line.strip())
        if not match:
            raise AvluError(
                f"{source}:{number} is not a `sha256sum` line; freeze the file again with `kabul`"
            )
        if match[1]:
            path = re.sub(r"\\[\\nr]", lambda escape: unescapes[escape[0]], match[3])
        else:
            path = match[3].replace("\\", "/")
        path = posixpath.normpath(path)
        if path.startswith(("/", "../")):
            raise AvluError(
                f"{source}:{number}: the path must be relative to the worktree, and in it"
            )
        hashes[path] = match[2].lower()
    return hashes


def render(hashes: dict[str, str]) -> bytes:
    lines = []
    for path, digest in sorted(hashes.items()):
        escaped = path.translate(str.maketrans(_ESCAPES))
        lines.append(("\\" if escaped != path else "") + f"{digest}  {escaped}\n")
    return encode("".join(lines))
