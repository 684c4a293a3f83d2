"""What gitleaks passes over under its default rules, and a copy of it that gitleaks does read."""

import os
import re
from collections.abc import Iterable, Iterator

from sistem_oss.puan.secret_gate import content

MARK = b"gitleaks:allow"
# Wider than the lists of gitleaks 8.16 and 8.30, which no setting can take out of its defaults.
_SKIPPED_PATH = re.compile(
    r"gitleaks.toml|vendor|node_modules|bower_components|dist-info|package-lock|verification-meta"
    r"|(?:\A|/)(?:\.mvn/|gradlew|mvnw|(?:v?env|virtualenv)/lib|lib(?:64)?/python|python/[23])"
    r"|(?:angular|bootstrap|jquery|plotly|swagger)[^/]*\.js(?:\.map)?\Z|refactorlog"
    r"|(?:(?:bun|deno|pipfile|poetry|yarn|gradle)\.lock\w*|shrinkwrap\.json|lock\.yaml"
    r"|javascript\.json|go.(?:mod|sum|work|work\.sum)|jpg|gif|docx?|xlsx?|zip|pdf|bin|svg|socket"
    r"|\.(?:bmp|jpeg|png|tiff?|eot|[ot]tf|woff2?|vsidx|v2|w?suo|.?dll|pdb|exe|gltf|gem))\Z"
)
# Git looks this far for a NUL to call a file binary.
_SNIFFED = 8000


def hides(path: str, start: bytes) -> bool:
    """Whether gitleaks would miss text that begins with `start`, for its path or its encoding."""
    if start.startswith(content.UTF16_MARKS):
        return True
    return _is_skipped(path) and b"\0" not in start[:_SNIFFED]


def copy_name(path: str) -> str:
    """The file's own name where that is safe, since some of the rules go by it."""
    name = re.sub(r"[^\w.-]", "_", os.path.basename(path), flags=re.ASCII)[-100:]
    return "file" if _is_skipped(name) else name


class Copier:
    """Makes versions of files readable for gitleaks. Every line keeps its number."""

    def __init__(self) -> None:
        self._path = ""
        self._copied: set[bytes] = set()

    def copy(self, path: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """A lock file has hundreds of versions, so lines that were just copied are left empty."""
        if path != self._path:
            self._path, self._copied = path, set()
        # gitleaks skips a file that begins as a document or an archive does.
        yield b" "
        for text in content.decoded(chunks):
            lines = text.encode().replace(MARK, b"").split(b"\n")
            whole_lines = lines[1:-1]
            lines[1:-1] = [b"" if line in self._copied else line for line in whole_lines]
            self._copied = set(whole_lines)
            yield b"\n".join(lines)


def _is_skipped(path: str) -> bool:
    return bool(_SKIPPED_PATH.search(path.lower()))
