"""Narrowing a search to some of the notes. No filter changes the index."""

from __future__ import annotations

from itertools import compress

from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.kasa import paths, states
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import date


class Filter:
    """A note must meet every condition. Of `folders` and of `globs`, any one will do."""

    def __init__(
        self,
        *,
        archive: bool = False,
        folders: Sequence[str] = (),
        globs: Sequence[str] = (),
        tags: Sequence[str] = (),
        after: date | None = None,
        before: date | None = None,
        phrases: Sequence[str] = (),
        without: Sequence[str] = (),
    ) -> None:
        self.archive = archive
        """Whether archived, retired and superseded notes are found too."""
        self.folders = tuple(folders)
        """As `Vault.folder` spells them. They may lie outside the folders that are chosen."""
        self.globs = globs
        self.tags = tags
        self.after = after
        self.before = before
        """This day and `after` both count as inside."""
        self.phrases = phrases
        self.without = without
        """Words, in any inflection, or phrases."""


def audience(table: NoteTable, wanted: Filter, *, for_model: bool) -> bytes:
    """By note: whether the search may know of it. A model only ever knows of open notes."""
    if for_model:
        members = table.sendable
    else:
        outside = bool(wanted.folders)
        members = table.where(lambda c: states.is_found(c, archive=wanted.archive, outside=outside))
    if not wanted.folders:
        return members
    pairs = zip(members, table.paths, strict=True)
    return bytes(is_member and path.startswith(wanted.folders) for is_member, path in pairs)


def narrowed(index: Index, members: bytes, wanted: Filter, project: str | None) -> set[int] | None:
    """Those of `members` that meet the conditions, or `None` if there are no conditions.

    Call inside `Index.fresh`.
    """
    by_words = project or wanted.tags or wanted.phrases or wanted.without
    if not (by_words or wanted.globs or wanted.after or wanted.before):
        return None
    # Few searches have conditions, and the others need not load these.
    from sistem_oss.anlam.index import containing, postings

    table = index.table
    notes = set(compress(range(len(members)), members))
    if project:
        notes &= containing.word(
            index, postings.filter_word(postings.PROJECT_MARK, fold(project.strip()))
        )
    for tag in wanted.tags:
        from sistem_oss.kasa.properties import tag_key

        notes &= containing.word(index, postings.filter_word(postings.TAG_MARK, tag_key(tag)))
    if wanted.after:
        notes = {note for note in notes if table.days[note] >= wanted.after.toordinal()}
    if wanted.before:
        notes = {note for note in notes if table.days[note] <= wanted.before.toordinal()}
    if wanted.globs:
        is_covered = paths.matcher(wanted.globs)
        notes = {note for note in notes if is_covered(table.paths[note])}
    for text in wanted.without:
        notes -= containing.word_or_phrase(index, text, notes)
    for text in wanted.phrases:
        notes = containing.phrase(index, text, notes)
    return notes
