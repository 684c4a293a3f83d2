"""The tool `oku`: one page of an open note, with its links and backlinks."""

import json
import re
from typing import Any, NamedTuple

from sistem_oss.anlam import masking, shown
from sistem_oss.anlam.index import links as linking
from sistem_oss.anlam.index.catalogue import Catalogue
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.kasa import links, paths
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import fences
from sistem_oss.ortak.text import fold

MOST_CHARACTERS = 20_000
"""Of the page and what is said about it, together."""
_LIST_CHARACTERS = 1500
_MOST_LINKS_FOLLOWED = 200
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_PLACE = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", re.DOTALL)


class _Note(NamedTuple):
    path: str
    kind: str
    text: str
    """As it may be shown."""
    links: list[str]
    backlinks: list[str]


def read(index: Index, source: str, first: int | None, last: int | None, column: int) -> list[str]:
    """The page. Then, if there is more to say, a JSON object with the links and the next call."""
    place = _PLACE.fullmatch(source.strip())
    # A second look finds a note that changed just after the first.
    note = place and (_find(index, place[1]) or _find(index, place[1]))
    if not place or not note:
        # One answer for all cases, so that it does not tell which private notes exist.
        raise AvluError("no such note is available; use a source that ara returned")
    lines = note.text.removesuffix("\n").split("\n")
    first = first or int(place[2] or 0) or _heading_line(place[1], note)
    last = last or int(place[3] or 0) or None
    if first > min(last or first, len(lines)):
        raise AvluError(f"the range is empty; the note has {len(lines)} line(s)")
    ending = "\n" if note.text.endswith("\n") or (last or len(lines)) < len(lines) else ""
    wanted = ("\n".join(lines[first - 1 : last]) + ending)[column - 1 :]

    about: dict[str, Any] = {"source": masking.mask(note.path), "satir_sayisi": len(lines)}
    about |= _listed("baglantilar", note.links) | _listed("geri_baglantilar", note.backlinks)
    # The rest of the room is for the path once more, and a few numbers.
    page = _cut(wanted, MOST_CHARACTERS - len(_json(about)) - len(_json(about["source"])) - 200)
    breaks = page.count("\n")
    about |= {"baslangic": first, "bitis": first + breaks - page.endswith("\n")}
    if len(page) < len(wanted):
        about["devam"] = {"source": about["source"], "baslangic": first + breaks}
        about["devam"] |= {"bitis": last} if last else {}
        about["devam"] |= {} if breaks else {"sutun": column + len(page)}
    is_whole = (first, column, last) == (1, 1, None) and "devam" not in about
    is_whole &= paths.key(place[1]) == paths.key(note.path)
    return [page] if is_whole and not (note.links or note.backlinks) else [page, _json(about)]


def _find(index: Index, name: str) -> _Note | None:
    """Only a path that the index itself listed is ever opened."""

    def look_up() -> _Note | None:
        database, table = index.database, index.table
        number = linking.asked_for(database, table, name)
        if not number or (text := index.text(number)) is None:
            return None
        path, kind = table.paths[number], Catalogue(database)[number].note.kind
        text = shown.for_model(text)
        names = list(dict.fromkeys(link.target for link in links.find(text, kind)))
        targets = (linking.resolve(database, table, n, path) for n in names[:_MOST_LINKS_FOLLOWED])
        return _Note(
            path,
            kind,
            linking.with_blocks(database, table, index.text, number, text),
            list(dict.fromkeys(table.paths[target] for target in targets if target)),
            [table.paths[other] for other in linking.sources(database, table, number)],
        )

    return index.fresh(look_up)


def _heading_line(name: str, note: _Note) -> int:
    """The line of the heading in `[[note#heading]]`, else the first."""
    if (link := next(links.find(name, note.kind), None)) and link.place:
        text, wanted = note.text, _words(link.place.rpartition("#")[2])
        prose = fences.without_code(text, filler=" ")
        for heading in _HEADING.finditer(prose):
            if _words(heading[0]) == wanted:
                return text.count("\n", 0, heading.start()) + 1
    return 1


def _words(heading: str) -> list[str]:
    """A link leaves out a heading's emphasis and punctuation."""
    return re.findall(r"[^\W_]+", fold(heading))


def _cut(text: str, room: int) -> str:
    """Whole lines, unless the first alone is too long."""
    return text if len(text) <= room else text[: text.rfind("\n", 0, room) + 1 or room]


def _listed(key: str, linked: list[str]) -> dict[str, Any]:
    listed: list[str] = []
    room = _LIST_CHARACTERS
    for path in linked:
        if (room := room - len(path) - 4) < 0:
            return {key: listed, f"{key}_sayisi": len(linked)}
        listed.append(masking.mask(path))
    return {key: listed}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
