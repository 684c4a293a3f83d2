"""Where the gate keeps what it knows of a repository, outside every checkout."""

import hashlib
import os

from sistem_oss.ortak import state_folder
from sistem_oss.ortak.git import relatives


def repository_state(root: str) -> str:
    """The same for all worktrees of one repository. Nothing is created."""
    common = relatives.common_folder(root)
    name = os.path.basename(common.removesuffix(os.sep + ".git")).removesuffix(".git")
    digest = hashlib.sha256(os.fsencode(common)).hexdigest()[:10]
    return state_folder.locate("depolar", f"{name[:40]}-{digest}")
