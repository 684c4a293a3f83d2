"""Keeps the result of every run, for the trend."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sistem_oss.ortak import cli, files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.result import document

if TYPE_CHECKING:
    from sistem_oss.puan.result.schema import Result

_NAME = re.compile(r"puan-[\d-]+\.json")


def save(root: str, measured: Result) -> None:
    name = f"puan-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{os.getpid()}.json"
    try:
        files.write_json(os.path.join(results_folder.prepare(root), name), measured)
    except (AvluError, OSError) as error:
        advice = f"set {results_folder.VARIABLE} to a folder that can be written"
        raise AvluError(f"the result was not saved ({cli.describe(error)}); {advice}") from None


def newest(root: str, count: int) -> list[Result]:
    """Oldest first. One that cannot be read is named on stderr and passed over."""
    folder = results_folder.locate(root)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    results = []
    for name in sorted(filter(_NAME.fullmatch, names))[-count:]:
        try:
            results.append(document.read(os.path.join(folder, name)))
        except (AvluError, OSError) as error:
            cli.warn(f"passed over: {cli.describe(error)}")
    return results
