"""What both scanners report: a place and a kind, and never the value."""

from __future__ import annotations

import hashlib
import os
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sistem_oss.puan.result.schema import Finding

FIREBASE_KEY = "Firebase web key"


def finding(path: str, line: int, kind: str, value: str, commit: str | None) -> Finding:
    """The fingerprint follows one value in one file, to any line or commit."""
    # The scanners disagree on where a private key ends.
    letters = re.sub(r"\W+", "", value.partition("-----END")[0])
    digest = hashlib.sha256(os.fsencode(path) + b"\0" + letters.encode()).hexdigest()
    return {"dosya": path, "satir": line, "tur": kind, "commit": commit, "parmak_izi": digest[:16]}
