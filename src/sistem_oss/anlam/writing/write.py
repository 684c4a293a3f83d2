"""Writing one note, where the next search finds it and nothing else changes."""

import os
from datetime import datetime
from typing import NamedTuple

from sistem_oss.anlam import search, shown
from sistem_oss.anlam.index import links as linking
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.writing import compose, repeats
from sistem_oss.anlam.writing.compose import Draft
from sistem_oss.kasa import note as note_file
from sistem_oss.kasa import states
from sistem_oss.kasa.scope import settings
from sistem_oss.kasa.scope.listing import Listing
from sistem_oss.kasa.scope.policy import Policy
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system.lock import locked

_NOTES_COMPARED = 20
_QUERY_CHARACTERS = 600
_ADVICE = f"the user can name another folder with yazma_klasoru in {settings.FILE}"


class Written(NamedTuple):
    source: str
    is_new: bool
    supersedes: str = ""
    warning: str = ""

    def document(self) -> dict[str, object]:
        more = {"yerine": self.supersedes, "uyari": self.warning}
        said = {key: text for key, text in more.items() if text}
        return {"source": self.source, "yeni": self.is_new, **said}


def write(searcher: search.Searcher, draft: Draft, replaces: str = "") -> Written:
    """`searcher` must be one for a model, so that the answer tells only of open notes."""
    vault = searcher.index.vault
    try:
        vault.make_cache()
        # In turn, so that two writers neither add the same note nor correct the same one.
        with locked(os.path.join(vault.cache, "yaz.lock")):
            if not replaces.strip() and (twin := _twin(searcher, draft)):
                return Written(twin, False, warning="This note says the same, so none was added.")
            return _add(searcher.index, draft, replaces.strip())
    except OSError as error:
        raise AvluError(f"nothing is written: {cli.describe(error)}") from None


def _twin(searcher: search.Searcher, draft: Draft) -> str:
    query = search.Query(f"{draft.title} {draft.text[:_QUERY_CHARACTERS]}")
    (answer,) = searcher.search([query], search.WORDS, _NOTES_COMPARED)
    for hit in answer.hits:
        if (text := searcher.index.text(hit.note)) is not None:
            # Masked, or the answer would confirm a guess at a password.
            old = note_file.parse(hit.source, shown.for_model(text))
            if repeats.is_repeat(draft, old):
                return hit.source
    return ""


def _add(index: Index, draft: Draft, replaces: str) -> Written:
    vault, now = index.vault, datetime.now().astimezone()
    listing = vault.listing()
    old = replaces and _replaceable(index, replaces, listing.write_folder)
    path = _free_path(vault, listing, compose.names(draft.title, now))
    content = compose.content(draft, now, old)
    # A file's name tells its title.
    os.makedirs(os.path.join(vault.root, listing.write_folder), 0o700, exist_ok=True)
    files.write_atomic(os.path.join(vault.root, path), content)
    warning = ""
    if not note_file.parse(path, content).sendable:
        warning = "A tag marks it as private, so only the terminal finds it."
    elif compose.holds_properties(draft.text):
        warning = "Properties in the text do not count. The tag private keeps a note local."
    return Written(path, True, old, warning)


def _replaceable(index: Index, name: str, folder: str) -> str:
    def look_up() -> str:
        number = linking.asked_for(index.database, index.table, name)
        return index.table.paths[number] if number else ""

    # One answer for all cases, so that it does not tell which private notes exist.
    if not (path := index.fresh(look_up)).startswith(folder):
        raise AvluError(
            f"yerine must name a current note in {folder}; search for its source. "
            "Only the user can replace other notes"
        )
    return path


def _free_path(vault: Vault, listing: Listing, names: list[str]) -> str:
    """A path at which the note is open, and that changes no other note's state."""
    folder = listing.write_folder
    if not vault.reads_from(folder):
        raise AvluError(f"nothing is written, since notes in {folder} are not read; {_ADVICE}")
    cause = "a file of that name exists"
    for path in (folder + name for name in names):
        after = vault.listing(planned=path)
        policy = Policy(after.policy)
        if folder not in after.names:
            cause = "notes there are not read"
        elif after.policy != listing.policy and _states(listing, listing) != _states(
            listing, after
        ):
            cause = "it would change which other notes are searched or sent"
        elif reasons := policy.reasons(path) | note_file.parse(path, "").reasons:
            cause = f"it would be {states.MEANINGS[min(reasons)]}"
        elif not os.path.lexists(os.path.join(vault.root, path)):
            return path
    raise AvluError(f"no note is written in {folder}, since {cause}; {_ADVICE}")


def _states(notes: Listing, under: Listing) -> list[set[str] | None]:
    policy, listed = Policy(under.policy), set(under.paths())
    return [set(policy.reasons(path)) if path in listed else None for path in notes.paths()]
