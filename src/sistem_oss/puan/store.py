"""The folder where every run leaves its result."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan import result

if TYPE_CHECKING:
    from sistem_oss.puan.schema import Result

_NAME = re.compile(r"puan-[\d-]+\.json")


def prepare(root: str) -> str:
    """A folder that holds other files already is the user's, and git goes on seeing it."""
    path = folder(root)
    if not os.environ.get("SISTEM_OSS_OLCUM") or not os.path.isdir(path) or not os.listdir(path):
        files.make_ignored_folder(path)
    return path


def folder(root: str) -> str:
    return os.path.join(root, os.environ.get("SISTEM_OSS_OLCUM") or "olcumler")


def save(root: str, measured: Result) -> None:
    name = f"puan-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{os.getpid()}.json"
    try:
        files.write_json(os.path.join(prepare(root), name), measured)
    except (AvluError, OSError) as error:
        advice = "set SISTEM_OSS_OLCUM to a folder that can be written"
        raise AvluError(f"the result was not saved ({cli.describe(error)}); {advice}") from None


def newest(root: str, count: int) -> list[Result]:
    """Oldest first. One that cannot be read is named on stderr and passed over."""
    names = os.listdir(folder(root)) if os.path.isdir(folder(root)) else []
    results = []
    for name in sorted(filter(_NAME.fullmatch, names))[-count:]:
        try:
            results.append(result.read(os.path.join(folder(root), name)))
        except (AvluError, OSError) as error:
            cli.warn(f"passed over: {cli.describe(error)}")
    return results
