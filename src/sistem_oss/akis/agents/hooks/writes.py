"""Judges writes before they happen, at a cost that does not grow with the repository."""

import contextlib
import os

from sistem_oss.akis.agents.hooks.edits import Unpredictable, Write
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.languages.registry import loaded_from
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.manifest.gitignore import Ignores, is_report
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import decode, encode, folder_of
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules import table
from sistem_oss.ortak import files

_TEXT_LIMIT = 64 * files.MB


def violations(lane: Lane, writes: list[Write]) -> list[Violation]:
    terms = lane.job.terms
    found = []
    planned: dict[str, Write] = {}
    for write in writes:
        real = os.path.realpath(write.path)
        if files.is_inside(lane.root, real):
            path = decode(os.fsencode(os.path.relpath(real, lane.root))).replace(os.sep, "/")
            if path.lower().partition("/")[0] == ".git":
                found.append(Violation("sahiplik", path, "Git's own files are not yours to edit."))
            elif not is_report(encode(path)):
                planned[path] = write
        elif files.is_inside(os.path.realpath(lane.job.folder), real):
            remedy = "The job directory is the orchestrator's. Write your report to .akis/rapor.md."
            found.append(Violation("sahiplik", write.path, remedy))
    base, manifest = _base(lane, list(planned))
    ignores = Ignores(manifest)

    def is_seen(path: str) -> bool:
        folder = encode(folder_of(path))
        if base.has(path) or not ignores.covers(folder):
            return True
        at_its_top = not ignores.covers(encode(folder_of(folder_of(path))))
        return at_its_top and encode(path).removeprefix(folder) in loaded_from(folder)

    def change(path: str) -> Change:
        ignored = not manifest.tracked.get(encode(path)) and ignores.covers(encode(path))
        return Change(
            path, base.has(path), lambda: _results(planned[path]), "Leave it as it is.", ignored
        )

    for path in planned:
        if path in terms.frozen and not _restores_frozen(planned[path], terms.frozen[path]):
            found.append(Violation("kabul", path, "This file is frozen. Fix the code instead."))
    context = RuleContext(terms, base, list(map(change, filter(is_seen, planned))))
    for violation in table.before_a_write(context):
        # Putting a file back as the base has it, or removing a new one, is how a writer recovers.
        path = violation.path
        original = base.text(path).encode() if base.has(path) else None
        if _results(planned[path]) != [original]:
            found.append(violation)
    return found


def _base(lane: Lane, paths: list[str]) -> tuple[Base, Manifest]:
    manifest = lane.stored_manifest()
    if manifest is not None:
        return ManifestBase(lane.root, manifest, lane.job.approved), manifest
    from sistem_oss.akis.agents.hooks.partial_base import Sketch

    sketch = Sketch(lane.root, lane.job.base or "HEAD", paths)
    return sketch, sketch.manifest


def _results(write: Write) -> list[bytes | None]:
    """What the file would hold, as a list that is empty if that cannot be told."""
    before = files.read_bytes(write.source, _TEXT_LIMIT) if os.path.isfile(write.source) else b""
    with contextlib.suppress(Unpredictable):
        after = write.result(before.decode(errors="replace"))
        return [None if after is None else after.encode(errors="replace")]
    return []


def _restores_frozen(write: Write, frozen_hash: str) -> bool:
    import hashlib

    return any(
        r is not None and hashlib.sha256(r).hexdigest() == frozen_hash for r in _results(write)
    )
