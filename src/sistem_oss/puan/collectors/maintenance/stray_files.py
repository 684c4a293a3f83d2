"""`bakim_gecici`: temporary files that git tracks."""

import re

from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors.base import Collector, Reading, some_of
from sistem_oss.puan.workspace import Workspace

_TEMPORARY = re.compile(
    r"(?:\.(?:tmp|temp|orig|rej|sw[op]|pyc)|\.(?:bak|log)(?:[._-]?\d[\d._-]*)?|~"
    r"|/\.ds_store|/thumbs\.db|/nohup\.out|/#[^/]*#)\Z"
)


def _temporary_files(workspace: Workspace) -> list[Reading]:
    if not workspace.tracked:
        raise AvluError("git tracks no files")
    stray = [path for path in workspace.tracked if _TEMPORARY.search(f"/{path.lower()}")]
    note = f"{len(stray)} of {len(workspace.tracked)} tracked files are temporary"
    return [Reading(len(stray), note, f"Take {some_of(stray)} out of git.")]


COLLECTOR = Collector(("bakim_gecici",), _temporary_files, "Add the project's files to git.")
