"""A vault's notes taken together, each with all its reasons."""

import codecs
import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Sequence

from sistem_oss.kasa import note as note_file
from sistem_oss.kasa import paths, states, supersession
from sistem_oss.kasa.kinds import registry
from sistem_oss.kasa.links import Resolver
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.scope import copies, settings
from sistem_oss.kasa.scope.policy import Policy
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import front_matter
from sistem_oss.ortak.terminal import Progress

# A note that is not UTF-8 is never indexed, but what it supersedes must stay hidden.
_LIKELY_ENCODINGS = ("utf-8", "cp1254", "utf-16-le", "utf-16-be")
_KEPT_BACK = frozenset((states.PRIVATE, states.UNTRUSTED, states.LOCAL, states.IGNORED))


class Contents:
    def __init__(self, notes: Iterable[Note], policy: bytes) -> None:
        """`notes` are as `read` gives them, and `policy` is `Listing.policy`."""
        places = Policy(policy)
        placed = {note.path: _with(note, places.reasons(note.path)) for note in notes}
        self.skipped = {
            path: note
            for path, note in placed.items()
            if note.reasons.keys() & states.SKIPPED_CODES
        }
        """The files that are generated or could not be read."""
        readable = self._readable = [
            note for path, note in placed.items() if path not in self.skipped
        ]
        successors = (n for n in placed.values() if states.GENERATED not in n.reasons)
        replaced = supersession.Replaced(successors, readable, places.is_usual)
        self.superseded_by = replaced.by
        self.notes = {n.path: _with(n, replaced.reasons.get(n.path, {})) for n in readable}
        """All the others, in any state, and outside the chosen folders too."""
        self._close_suspected_copies()
        # A copy's name is longer than its original's, which may be a copy too.
        for copy in sorted((n for n in readable if n.copy_of), key=lambda n: len(n.path)):
            self.notes[copy.path] = self._as_closed_as_original(copy)
        self.chosen = {p: n for p, n in self.notes.items() if states.OUTSIDE not in n.reasons}
        """Those of `notes` that lie in the chosen folders."""

        skipped = [n for _, n in sorted(self.skipped.items()) if states.OUTSIDE not in n.reasons]
        self.unopened = [n.path for n in skipped if states.UNOPENED in n.reasons]
        """The notes and folders that could not be opened. They might supersede any note."""
        self.unopened += places.unopened_folders
        known = [note.path for note in placed.values() if note.was_read]
        self.never_read = [note.path for note in skipped if not note.was_read]
        """Those of `unopened` of which no earlier reading says what they supersede."""
        self.never_read += (
            f for f in places.unopened_folders if not any(path.startswith(f) for path in known)
        )
        self.problems = [*filter(None, map(why_unread, skipped)), *replaced.problems]
        """Lines for stderr."""
        self._by_key: dict[str, Note] = {}

    @functools.cached_property
    def resolver(self) -> Resolver:
        return Resolver(self._readable)

    def _close_suspected_copies(self) -> None:
        kept_back: dict[str, list[Note]] = {}
        for note in self.notes.values():
            if not _KEPT_BACK.isdisjoint(note.reasons):
                kept_back.setdefault(paths.key(note.path.rpartition("/")[2]), []).append(note)
        for copy in [note for note in self.notes.values() if note.may_copy and note.sendable]:
            namesakes = kept_back.get(paths.key(copy.may_copy), ())
            if originals := [note.path for note in namesakes if _looks_copied(copy, note)]:
                reason = f"it looks like a copy of {min(originals)}; if it is none, rename it"
                self.notes[copy.path] = _with(copy, {states.LOCAL: reason})

    def _as_closed_as_original(self, copy: Note) -> Note:
        """An old copy lacks the marks that its note got later."""
        original = self.notes.get(copy.copy_of) or self.skipped.get(copy.copy_of)
        # A copy was read and indexed on its own, which the codes of such notes would deny.
        instead = dict.fromkeys(states.SKIPPED_CODES, states.LOCAL)
        instead |= dict.fromkeys((states.PRIVATE, states.UNTRUSTED), states.COPY)
        codes = [instead.get(code, code) for code in (original.reasons if original else ())]
        reasons = dict.fromkeys(codes, f"it is a copy of {copy.copy_of}")
        if copy.path in self.superseded_by.get(copy.copy_of, ()):
            reasons = {c: why for c, why in reasons.items() if c not in states.ARCHIVE_CODES}
        return _with(self.notes[copy.path], reasons)

    def find(self, path: str) -> Note | None:
        """The note at this vault-relative path, in any spelling."""
        self._by_key = self._by_key or {paths.key(p): note for p, note in self.notes.items()}
        return self.notes.get(path) or self._by_key.get(paths.key(path))


def load(vault: Vault) -> Contents:
    """Read every note afresh. Nothing is written."""
    listing = vault.listing()
    kinds = Policy(listing.policy).kinds
    with Progress("reading", len(listed := sorted(listing.paths()))) as progress:
        notes = [read(vault, path, kinds=kinds) for path in progress.over(listed)]
    found = Contents(notes, listing.policy)
    found.problems[:0] = listing.problems
    return found


def read(
    vault: Vault,
    path: str,
    supersedes_before: Sequence[str] | None = None,
    kinds: registry.Kinds = registry.NONE,
) -> Note:
    """The note. One that cannot be read has no text, and keeps only what it supersedes.

    `supersedes_before` is what it superseded when it could last be read, if it ever was.
    """
    names = set(supersedes_before or ())
    try:
        return note_file.parse(path, vault.read(path), kinds)
    except OSError as error:
        reasons = {states.UNOPENED: f"skipped: {cli.describe(error)}"}
    except AvluError as error:
        reasons = {states.UNREADABLE: f"skipped: {error}"}
        with contextlib.suppress(OSError), open(os.path.join(vault.root, path), "rb") as file:
            head = file.read(front_matter.LIMIT).removeprefix(codecs.BOM_UTF8)
            for encoding in _LIKELY_ENCODINGS:
                text = head.decode(encoding, "replace").replace("\r\n", "\n")
                names.update(note_file.parse(path, text).supersedes)
    was_read = supersedes_before is not None or states.UNOPENED not in reasons
    empty = note_file.parse(path, "", kinds)
    return empty._replace(supersedes=sorted(names), reasons=reasons, was_read=was_read)


def is_always_judged(note: Note) -> bool:
    """Whether it must be among the notes of a `Contents` that is made of only some."""
    return bool(note.supersedes or note.copy_of or note.may_copy or why_unread(note))


def possible_names(note: Note) -> Iterator[str]:
    """The notes with these names must be judged together with this one."""
    yield from supersession.possible_names(note)
    yield from filter(None, [note.copy_of, note.may_copy])


def unopened_cause(unopened: Sequence[str]) -> str:
    """Why these notes and folders hold all the others back, and what to do."""
    more = f" and {len(unopened) - 1} more" if len(unopened) > 1 else ""
    return (
        f"{unopened[0] or '.'}{more} cannot be opened and might supersede any note; "
        f"fix the permissions, or name it under haric in {settings.FILE}"
    )


def why_unread(note: Note) -> str | None:
    """The line for stderr, if the note could not be read."""
    return note.reasons.get(states.UNREADABLE) or note.reasons.get(states.UNOPENED)


def _looks_copied(copy: Note, original: Note) -> bool:
    if original.sketch is not None:
        return copies.are_alike(copy.sketch or (), original.sketch)
    # Only a rule holds the original back, so nothing is known of its text.
    folder, _, name = copy.path.rpartition("/")
    return name == copy.may_copy or folder == original.path.rpartition("/")[0]


def _with(note: Note, reasons: states.Reasons) -> Note:
    return note._replace(reasons=reasons | note.reasons) if reasons else note
