"""Reading the settings of other tools."""

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError


def optional_text(path: str) -> str | None:
    """Empty if there is no such file, and `None` if it cannot be read or is UTF-16."""
    try:
        content = files.read_bytes(path, files.MB)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, AvluError):
        return None
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    # Git does not mind a comment in another encoding.
    return None if b"\0" in content else content.decode("utf-8-sig", "surrogateescape")
