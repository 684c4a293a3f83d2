"""Bakım: lint findings, invalid skills and stray temporary files."""

import json
import os
import re
import tempfile
from collections import Counter

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import process
from sistem_oss.puan.collectors import skills
from sistem_oss.puan.collectors.base import (
    OWN_SCRIPTS,
    Collector,
    Reading,
    Unmeasured,
    find_program,
    some_of,
)
from sistem_oss.puan.workspace import Workspace

# Pinned, so that neither a release of ruff nor the repository's settings move the count.
RUFF_RULES = "E4,E7,E9,F"
_RUFF_TIMEOUT_SECONDS = 300
_TEMPORARY = re.compile(
    r"(?:\.(?:tmp|temp|orig|rej|sw[op]|pyc)|\.(?:bak|log)(?:[._-]?\d[\d._-]*)?|~"
    r"|/\.ds_store|/thumbs\.db|/nohup\.out|/#[^/]*#)\Z"
)


def _lint(workspace: Workspace) -> list[Reading]:
    sources = workspace.present(
        path for path in workspace.tracked if path.endswith((".py", ".pyi"))
    )
    if not any(os.path.getsize(os.path.join(workspace.root, path)) for path in sources):
        raise Unmeasured("git tracks no Python code", "Add it, or lint by an [[olcut]] plugin.")
    ruff = find_program("ruff", os.environ.get("PATH", ""), OWN_SCRIPTS)
    if not ruff:
        raise AvluError("ruff was not found")
    flags = ["check", "--isolated", "--select", RUFF_RULES]
    with tempfile.TemporaryDirectory(prefix="avlu-ruff-") as folder:
        # A command line is too short for a large repository's files.
        listing = os.path.join(folder, "files")
        with open(listing, "wb") as file:
            file.writelines(os.fsencode(f"./{path}\n") for path in sources)
        result = process.run(
            [ruff, *flags, "--no-cache", "--output-format", "json", f"@{listing}"],
            cwd=workspace.root,
            env={name: value for name, value in os.environ.items() if name[:5] != "RUFF_"},
            timeout=_RUFF_TIMEOUT_SECONDS,
            limit=256 * files.MB,
        )
    try:
        codes = Counter(str(finding["code"]) for finding in json.loads(result.stdout))
    except (ValueError, LookupError, TypeError):
        codes = None
    if codes is None or result.code != bool(codes):
        raise AvluError(f"ruff failed with exit {result.code} {result.complaint()}".strip())
    commonest = sorted(codes, key=lambda code: (-codes[code], code))
    kinds = f": {some_of([f'{codes[code]} {code}' for code in commonest])}" if codes else ""
    note = f"{codes.total()} findings in {len(sources)} files{kinds}"
    return [Reading(codes.total(), note, f"Fix what `ruff {' '.join(flags)}` reports.")]


def _temporary_files(workspace: Workspace) -> list[Reading]:
    if not workspace.tracked:
        raise AvluError("git tracks no files")
    stray = [path for path in workspace.tracked if _TEMPORARY.search(f"/{path.lower()}")]
    note = f"{len(stray)} of {len(workspace.tracked)} tracked files are temporary"
    return [Reading(len(stray), note, f"Take {some_of(stray)} out of git.")]


COLLECTORS = (
    Collector(("bakim_lint",), _lint, "Install ruff: pip install ruff."),
    skills.COLLECTOR,
    Collector(("bakim_gecici",), _temporary_files, "Add the project's files to git."),
)
