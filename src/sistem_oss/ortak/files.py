"""Reading users' files within a size limit, and writing ours so that a crash loses nothing."""

from __future__ import annotations

import os

from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

StrPath = str | os.PathLike[str]
MB = 1 << 20


def package_data(name: str) -> str:
    """The path of a file in `veri/`."""
    return os.path.join(os.path.dirname(os.path.dirname(__file__)), "veri", name)


def is_inside(folder: str, path: str) -> bool:
    """Whether the absolute `path` is `folder` or lies below it."""
    folder, path = (os.path.normcase(os.path.join(each, "")) for each in (folder, path))
    return path.startswith(folder)


def read_bytes(path: StrPath, limit: int) -> bytes:
    """The file's content. Raises `OSError` if it is unreadable, `AvluError` past `limit`."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        # A pipe or a device reports no size, so its read is bounded instead.
        data = b"" if size > limit else file.read(-1 if size else limit + 1)
    if max(size, len(data)) > limit:
        raise AvluError(f"{path} is larger than the limit of {limit / MB:g} MB; make it smaller")
    return data


def read_text(path: StrPath, limit: int) -> str:
    """A UTF-8 file's text, without a BOM and with LF line ends."""
    data = read_bytes(path, limit)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AvluError(f"{path}:{line} is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: StrPath, limit: int) -> Any:
    return _parse_json(read_text(path, limit), path, 1)


def read_json_lines(path: StrPath, limit: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its line number. Blank lines are passed over."""
    for number, line in enumerate(read_text(path, limit).split("\n"), 1):
        if line.strip():
            row = _parse_json(line, path, number)
            if not isinstance(row, dict):
                raise AvluError(f"{path}:{number} is not a JSON object; put one object on a line")
            yield number, row


def _parse_json(text: str, path: StrPath, first_line: int) -> Any:
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise AvluError(f"{path}:{line} is not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise AvluError(f"{path}:{first_line} has JSON too deep or a number too long") from None


def write_atomic(path: StrPath, content: str | bytes, *, shared: bool = False) -> None:
    """Replace the file in one step. It keeps its permissions, and a symlink keeps its target.

    A new file is for its owner alone, unless it is `shared`, as one that users commit is.
    """
    from sistem_oss.ortak.system import temporary

    target = os.path.realpath(path)
    try:
        with temporary.name_in(os.path.dirname(target)) as draft:
            with open(draft, "xb", opener=None if shared else _open_privately) as file:
                if os.path.exists(target):
                    os.chmod(draft, os.stat(target).st_mode)
                file.write(_encode(content) if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(draft, target)
    except OSError as error:
        raise AvluError(f"cannot write {path}: {error.strerror}") from None


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_json(path: StrPath, document: object, *, shared: bool = False) -> None:
    import json

    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=2) + "\n"
    write_atomic(path, text, shared=shared)


def json_line(row: object) -> str:
    import json

    return json.dumps(row, ensure_ascii=False, allow_nan=False) + "\n"


def append_json_line(path: StrPath, row: object, limit: int | None = None) -> None:
    """Add one whole line, even with other writers at work. On a full disk, add nothing.

    Refuses a line that would take the file past `limit`, at which its readers refuse it.
    """
    from sistem_oss.ortak.system.lock import locked

    line = _encode(json_line(row))
    with locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        if file.read(1) not in (b"", b"\n"):
            line = b"\n" + line
        if limit is not None and size + len(line) > limit:
            raise AvluError(f"{path} has reached the limit of {limit / MB:g} MB; start a new file")
        try:
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            file.truncate(size)
            raise AvluError(f"cannot write {path}: {error.strerror}") from None


def make_private_folder(path: StrPath) -> None:
    """Create a folder of avlu's that only its owner can enter, or close one that is open."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    close_to_others(path)


def close_to_others(path: StrPath) -> None:
    """Some file systems have no permissions, and only the owner may change them."""
    try:
        if (mode := os.stat(path).st_mode) & 0o077:
            os.chmod(path, mode & 0o7700)
    except OSError:
        pass


def make_ignored_folder(path: StrPath) -> None:
    """Create a folder that git passes over without a line in anyone's `.gitignore`."""
    os.makedirs(path, exist_ok=True)
    marker = os.path.join(path, ".gitignore")
    if not os.path.exists(marker):
        write_atomic(marker, "*\n")


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
