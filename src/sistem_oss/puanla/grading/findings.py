"""What the owner of any vault can mend: broken links, orphans, copies and notes that get lost."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from sistem_oss.anlam import search
from sistem_oss.anlam.text import terms
from sistem_oss.kasa import contents, links, paths, properties, states
from sistem_oss.kasa.contents import Contents
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.scope.listing import FILE_TYPE
from sistem_oss.kasa.scope.policy import Policy
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.formats import fences, markup
from sistem_oss.puanla.backlinks import Backlinks
from sistem_oss.puanla.grading import duplicates
from sistem_oss.puanla.methods import built_in
from sistem_oss.puanla.questions.question_set import BY_WORD, Question
from sistem_oss.puanla.results.outcome import DEFAULT_K

BROKEN = "kirik_baglantilar"
DUPLICATES = "benzerler"
LOST = "bulunamayanlar"
ORPHANS = "yetimler"

_TEMPLATE_FOLDERS = ("template", "templates", "sablon", "sablonlar")
_ENTRY_POINTS = ("readme", "index", "home")

Finding = dict[str, Any]
"""Its `yol` is the note to mend."""


def collect(
    vault: Vault, found: Contents, graded: Sequence[Note], linked: Backlinks
) -> dict[str, list[Finding]]:
    """The findings by kind, the most pressing kind first. Retired notes and templates have none."""
    current = [
        note
        for note in graded
        if states.ARCHIVE_CODES.isdisjoint(note.reasons) and not _is_template(note)
    ]
    return {
        BROKEN: list(_broken_links(vault, found, current, linked)),
        DUPLICATES: [
            {"yol": path, "benzeri": twin, "oran": round(share, 2)}
            for path, twin, share in duplicates.find(current)
        ],
        LOST: [*_unreadable(found), *_not_found_by_title(vault, current)],
        # Where nothing links to anything, an orphan is nothing special.
        ORPHANS: [
            {"yol": note.path}
            for note in current
            if linked and note.path not in linked and not _is_entry_point(note)
        ],
    }


def advice(kind: str, finding: Finding) -> str:
    if kind == BROKEN:
        return f"Mend the link to {finding['hedef']} on line {finding['satir']}"
    if kind == DUPLICATES:
        return f"Merge it with {finding['benzeri']}, which has {finding['oran']:.0%} of its text"
    return str(finding["neden"]) if kind == LOST else "Link to it from a related note"


def _is_template(note: Note) -> bool:
    return any(properties.letters(name) in _TEMPLATE_FOLDERS for name in note.path.split("/")[:-1])


def _is_entry_point(note: Note) -> bool:
    return "/" not in note.path and paths.stem(note.path).lower() in _ENTRY_POINTS


def _broken_links(
    vault: Vault, found: Contents, notes: Sequence[Note], linked: Backlinks
) -> Iterator[Finding]:
    file_names, unread_pages = _file_names(vault), _names_of_unread_pages(vault, found)
    sound = {(path, link.start) for by in linked.values() for path in by for link in by[path]}
    for note in notes:
        itself = links.Resolver([note])
        missing = [
            link
            for link in links.find(note.text, note.kind)
            if (note.path, link.start) not in sound
            and _is_checkable(note.text, link)
            and not found.resolver.candidates(link.target, note.path, strict=False)
            and not itself.resolve(link.target)
            and paths.key(link.target) not in unread_pages
            and not _is_a_file(link.target, note, vault, file_names)
        ]
        shown = _as_links_are_shown(note.text) if missing else ""
        line, position = 1, 0
        for link in missing:
            if shown[link.start : link.end].strip(markup.BLANK):
                line, position = line + note.text.count("\n", position, link.start), link.start
                yield {"yol": note.path, "satir": line, "hedef": link.target}


def _is_checkable(text: str, link: links.Link) -> bool:
    """A template fills in its links later, and a site's own addresses are not file names."""
    is_wiki = text.startswith("[[", link.start)
    is_filled_in = any(mark in link.target for mark in ("{{", "<%", "${"))
    return not is_filled_in and (is_wiki or link.target.lower().endswith(".md"))


def _is_a_file(target: str, note: Note, vault: Vault, file_names: set[str]) -> bool:
    """Whether it names the note itself, an attachment, or a file that is not read."""
    key = paths.key(target)
    if "/" not in key:
        return key in file_names or f"{key}.md" in file_names
    places = (posixpath.join(folder, target.lstrip("/")) for folder in ("", note.path + "/.."))
    return (posixpath.basename(key) in file_names and not key.endswith(".md")) or any(
        os.path.exists(os.path.normpath(os.path.join(vault.root, place + suffix)))
        for place in places
        for suffix in ("", ".md")
    )


def _file_names(vault: Vault) -> set[str]:
    found: set[str] = set()
    for _, folders, names in os.walk(vault.root):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        found.update(map(paths.key, names))
    return found


def _names_of_unread_pages(vault: Vault, found: Contents) -> set[str]:
    """A vault's own app may open what is no note here, such as a generated page or an Org file."""
    listing = vault.listing()
    kinds = Policy(listing.policy).kinds
    others = [path for reason, path in listing.passed_over if reason == FILE_TYPE]
    pages = [contents.read(vault, p, kinds=kinds) for p in others if kinds.speller(p)[0].name]
    pages += found.skipped.values()
    return {paths.key(name) for page in pages for name in (*page.other_names, *page.aliases)}


def _as_links_are_shown(text: str) -> str:
    """`text` blank in comments and in code, where a link is only an example."""
    shown = list(markup.visible(text))
    spans = [(start, end) for start, end, _ in fences.spans(text)]
    for start, end in [*spans, *(span.span() for span in fences.CODE_SPAN.finditer(text))]:
        shown[start:end] = markup.BLANK * (end - start)
    return "".join(shown)


def _unreadable(found: Contents) -> Iterator[Finding]:
    for path, note in sorted(found.skipped.items()):
        if states.OUTSIDE not in note.reasons and (cause := contents.why_unread(note)):
            yield {"yol": path, "neden": f"It is {cause}"}


def _not_found_by_title(vault: Vault, notes: Sequence[Note]) -> Iterator[Finding]:
    """Only a title that fits many notes can lose its own, so only those are searched for."""
    titles = {n.path: paths.stem(n.path) if "{{" in n.title else n.title for n in notes if n.live}
    words = {path: set(terms.split(title)) for path, title in titles.items()}
    holders: dict[str, set[str]] = defaultdict(set)
    for path, own in words.items():
        for word in own:
            holders[word].add(path)

    def is_at_risk(own: set[str]) -> bool:
        rarest, *others = sorted((holders[word] for word in own), key=len)
        fitting = (path for path in rarest if all(path in other for other in others))
        return next(islice(fitting, DEFAULT_K, None), None) is not None

    asked = [
        Question(path, titles[path], None, [path], [], BY_WORD)
        for path, own in words.items()
        if not own or is_at_risk(own)
    ]
    with built_in.opened(vault, search.WORDS, DEFAULT_K, None, is_quiet=True) as ask:
        for question, answer in zip(asked, ask(asked), strict=True):
            if question.id not in answer.sources:
                yield {"yol": question.id, "neden": "Give it a more telling title or an alias"}
