"""The links in a note, and the notes that links and names point to."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from sistem_oss.kasa import paths
from sistem_oss.kasa.kinds.registry import BY_NAME
from sistem_oss.kasa.note import Note
from sistem_oss.ortak import patterns
from sistem_oss.ortak.formats import fences

_LINK = patterns.lazy(
    r"\[(?:\[([^\[\]\n]{1,500}+)\]\]"
    r"|([^\[\]]{0,500}+)\]\((?!https?:)(?:\[\[([^\[\]\n]{1,500}+)\]\]"
    r"|<([^<>\n]{1,500}+)>|((?:[^()\s]|\([^()\s]{0,99}+\)){1,500}+))"
    r"(?: \"[^\"\n]{0,200}+\")?\))"
)
_PATH = patterns.lazy(r"(?<![\w./:-])[\w.-]++(?:/[\w.-]++)++")
_MOST_BLOCKS = 200
_LONGEST_BLOCK = 2000
_EXTERNAL = patterns.lazy(r"[A-Za-z][A-Za-z+.-]*+:|#|//")


class Link(NamedTuple):
    target: str
    """As written, without the `#heading`."""
    text: str
    """The words that the link shows in place of its target, if any."""
    start: int
    end: int
    place: str = ""
    """The `#heading`."""


def find(text: str, kind: str = "") -> Iterator[Link]:
    """The `[[wiki]]` and `[markdown](links)` that might point to a note. `kind` is `Note.kind`."""
    split = BY_NAME[kind].split_link
    for match in _LINK.finditer(text):
        wiki, label, labelled_wiki, bracketed, address = match.groups()
        if wiki or labelled_wiki:
            # Inside a table the bar is escaped.
            target, place, shown = split((wiki or labelled_wiki).replace("\\|", "|"))
        elif _EXTERNAL.match(bracketed or address):
            continue
        else:
            target, _, place = unquote(bracketed or address).partition("#")
        if target := target.strip():
            yield Link(target, (shown if wiki else label).strip(), *match.span(), place)


def with_blocks(text: str, kind: str, text_of: Callable[[str], str | None]) -> str:
    """`text` with each block reference as the words that it refers to, on the same line.

    `text_of` gives the text of the note with some name, if that may be shown.
    """
    speller = BY_NAME[kind]
    prose = fences.CODE_SPAN.sub(
        lambda code: " " * len(code[0]), fences.without_code(text, filler=" ")
    )
    pieces: list[str] = []
    position = 0
    for name, block, start, end in islice(speller.block_references(prose), _MOST_BLOCKS):
        if words := speller.block((text_of(name) or "") if name else text, block).split():
            pieces += text[position:start], " ".join(words)[:_LONGEST_BLOCK]
            position = end
    return "".join([*pieces, text[position:]])


def mentions(text: str, kind: str = "") -> Iterator[Link]:
    """The links, and the bare paths such as `notes/plan.md`."""
    position = 0
    for link in [*find(text, kind), Link("", "", len(text), len(text))]:
        for match in _PATH.finditer(text, position, link.start):
            if (path := match[0].rstrip(".")).lower().endswith(".md"):
                yield Link(path, "", match.start(), match.start() + len(path))
        position = link.end
        if link.target:
            yield link


class Resolver:
    """Finds the note that a path, id, file name, alias or `[[link]]` names."""

    def __init__(self, notes: Iterable[Note]) -> None:
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        self._by_id: dict[str, list[str]] = defaultdict(list)
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        self._by_other_name: dict[str, list[str]] = defaultdict(list)
        for note in notes:
            key = paths.key(note.path)
            # A link may leave out the suffix. `.md` is taken off a link before it is looked up.
            for name in {key.rpartition(".")[0] or key, key.removesuffix(".md")}:
                self._by_path[name].append(note.path)
                while "/" in name:
                    name = name.partition("/")[2]
                    self._by_ending[name].append(note.path)
            if note.id:
                self._by_id[paths.key(note.id)].append(note.path)
            for alias in {paths.key(alias) for alias in note.aliases}:
                self._by_alias[alias].append(note.path)
            for other in {paths.key(other) for other in note.other_names}:
                self._by_other_name[other].append(note.path)

    def resolve(self, name: str, source: str = "", *, strict: bool = False) -> str | None:
        """The path of the one note that `name` means in the note `source`, else `None`."""
        found = self.candidates(name, source, strict=strict)
        return found[0] if len(found) == 1 else None

    def candidates(self, name: str, source: str, *, strict: bool) -> list[str]:
        """The notes that `name` may mean in the note `source`.

        Of several notes with one file name, the one beside `source` is meant, unless `strict`.
        """
        if name.startswith("[["):
            name = next((link.target for link in find(name)), "")
        key = paths.key(name)
        bare = key.removesuffix(".md")
        folder, slash, _ = paths.key(source).rpartition("/")
        beside = posixpath.normpath(bare if bare[:1] == "/" else folder + slash + bare)
        for found in (
            self._by_id.get(key),
            None if strict or "/" in bare else self._by_path.get(beside),
            self._by_path.get(bare.strip("/")),
            self._by_path.get(beside) if "/" in name else None,
            self._by_ending.get(bare.strip("/")),
            self._by_other_name.get(bare),
            self._by_alias.get(key),
        ):
            # A new note often keeps the name, id or alias of the one that it replaces.
            if found and (others := [path for path in found if path != source]):
                return [name] if name in others else others
        # An address may name a vault that has since been renamed.
        return (
            self.candidates(key.rpartition("/")[2], source, strict=strict) if "://" in key else []
        )
