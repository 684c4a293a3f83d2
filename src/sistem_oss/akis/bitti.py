"""The evidence that the done command passed: `bitti.log`. Nothing here runs a command."""

import hashlib
import os
from typing import NamedTuple

from sistem_oss.akis.documents.contract import command_hash
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold, printable

_HEADER_LIMIT = 1 << 16


class Evidence(NamedTuple):
    command_hash: str
    digest: str
    exit_code: int
    census_hash: str = ""
    """Names the census that the run was held against."""
    fault: str = ""
    """Why the run does not count, whatever its exit code."""


def census_hash(path: str, exempt: list[str]) -> str:
    """Covers the exemptions too, since they decide which tests of the census count."""
    with open(path, "rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update("\n".join(exempt).encode())
    return digest.hexdigest()


def write(path: str, evidence: Evidence, output: str) -> None:
    keys = {
        "komut_sha256": evidence.command_hash,
        "agac_ozeti": evidence.digest,
        "cikis": str(evidence.exit_code),
        "surum": "1",
        "sayim_sha256": evidence.census_hash,
        "gecersiz": printable(evidence.fault[:4000]),
    }
    header = "".join(f"{key}={value}\n" for key, value in keys.items() if value)
    files.write_atomic(path, f"{header}\n{output}")


def read(path: str) -> Evidence | None:
    """None if there is no log. Only the header is read, so the output may be anything."""
    if not os.path.lexists(path):
        return None
    with open(path, "rb") as file:
        header = file.read(_HEADER_LIMIT).decode("utf-8-sig", "replace")
    keys: dict[str, str] = {}
    try:
        for line in header.lstrip().split("\n"):
            if not line.strip():
                break
            key, value = (part.strip() for part in line.split("=", 1))
            if keys.setdefault(fold(key), value) != value:
                raise ValueError
        if keys.get("surum", "1") != "1":
            raise AvluError(f"{path} has format {keys['surum']}; upgrade avlu to read it")
        hashes = (keys["komut_sha256"].lower(), keys["agac_ozeti"].lower())
        return Evidence(
            *hashes, int(keys["cikis"]), keys.get("sayim_sha256", ""), keys.get("gecersiz", "")
        )
    except (KeyError, ValueError):
        raise AvluError(
            f"{path} must start with the lines komut_sha256=, agac_ozeti= and cikis=, once each, "
            "then a blank line; run `sistem-kapi bitti-kos` to write it again"
        ) from None


def staleness(evidence: Evidence, command: str, digest: str, census: str) -> str | None:
    """Why the evidence is not about this command, tree and census."""
    if evidence.command_hash != command_hash(command):
        return "The evidence is of another done command."
    if evidence.digest != digest:
        return "The files have changed since the done command ran."
    if census and evidence.census_hash != census:
        return "The evidence was not held against this lane's census."
    return None


def failure(evidence: Evidence) -> str | None:
    """Why current evidence is not green."""
    if evidence.fault:
        return evidence.fault
    if evidence.exit_code:
        return f"The done command exited {evidence.exit_code}. Fix the code until it passes."
    return None
