"""Narrowing a search to some of the notes. No filter changes the index."""

from __future__ import annotations

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.index.note_table import NoteTable
from sistem_oss.anlam.index.reader import Reader
from sistem_oss.kasa import paths, states
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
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
        properties: Sequence[tuple[str, str]] = (),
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
        self.properties = properties
        """Keys and values as typed. An empty value stands for any."""
        self.after = after
        self.before = before
        """This day and `after` both count as inside."""
        self.phrases = phrases
        self.without = without
        """Words, in any inflection, or phrases."""

    def with_archive(self) -> Filter:
        return Filter(**{**vars(self), "archive": True})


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


def narrowed(reader: Reader, wanted: Filter, project: str | None) -> set[int] | None:
    """Those of the reader's notes that meet the conditions, or `None` if there are no conditions.

    Call inside `Index.fresh`.
    """
    by_words = project or wanted.tags or wanted.properties or wanted.phrases or wanted.without
    if not (by_words or wanted.globs or wanted.after or wanted.before):
        return None
    # Few searches have conditions, and the others need not load these.
    from sistem_oss.anlam.index import containing

    table = reader.index.table
    notes = set(reader.known)
    for word in _filter_words(wanted, project):
        notes &= reader.notes(word)
    if wanted.after:
        notes = {note for note in notes if table.days[note] >= wanted.after.toordinal()}
    if wanted.before:
        notes = {note for note in notes if table.days[note] <= wanted.before.toordinal()}
    if wanted.globs:
        is_covered, masked = paths.matcher(wanted.globs), table.masked_paths
        known = masked if reader.for_model else {}
        notes = {note for note in notes if is_covered(known.get(note, table.paths[note]))}
    for text in wanted.without:
        notes -= containing.word_or_phrase(reader, text, notes)
    for text in wanted.phrases:
        notes = containing.phrase(reader, text, notes)
    return notes


def _filter_words(wanted: Filter, project: str | None) -> Iterator[str]:
    from sistem_oss.kasa import properties

    if project:
        yield postings.filter_word(postings.PROJECT, fold(project.strip()))
    for tag in wanted.tags:
        yield postings.filter_word(postings.TAGGED, properties.tag_key(tag))
    for key, value in wanted.properties:
        yield postings.filter_word(
            postings.HAS, properties.property_key(key), properties.value_key(value)
        )
