"""One note, as its own file describes it."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from sistem_oss.kasa import marks, paths, properties, states
from sistem_oss.kasa.kinds import registry
from sistem_oss.kasa.properties import Pairs, plain_key, texts
from sistem_oss.kasa.scope import copies
from sistem_oss.ortak.formats import front_matter

WRITER_KEY = "yazan"
_TOP_HEADING = re.compile(r"\s*+(?:# ++([^\n]{1,300}+)(?:\n|\Z)|([^\n]{1,300}+)\n={3,}+ *+\n)")
_TAG_KEYS = ("tags", "tag", "etiket", "etiketler")
_LIST_KEYS = (*_TAG_KEYS, "alias", "aliases", "project")
_DATE_KEYS = (
    *("date", "tarih", "created", "createdat", "createdon", "createddate", "createdtime"),
    *("datecreated", "creationdate", "published", "publishdate", "pubdate"),
)


class Note(NamedTuple):
    path: str
    """Vault-relative, with forward slashes, spelled as on disk."""
    text: str
    body_start: int
    fields: dict[str, Any]
    """Its front matter and its own `key:: value` fields. `values` takes a key in any spelling."""
    heading: str
    """The title in its front matter or first line, if any."""
    id: str
    aliases: list[str]
    projects: list[str]
    supersedes: list[str]
    tags: list[str]
    """As `properties.tag_key` spells them."""
    date: str
    """The day in its fields or its path, as YYYY-MM-DD. Empty if it has none."""
    reasons: states.Reasons
    was_read: bool = True
    """False if it has never been opened, so that nobody knows what it supersedes."""
    page_name: str = ""
    """A title that a field or the vault's kind gives it, if any."""
    other_names: tuple[str, ...] = ()
    """What the vault's kind lets a link call it."""
    kind: str = ""
    """The name of the kind in whose way its links are written."""
    copy_of: str = ""
    """The path of the note that its name makes it a copy of, if any."""
    may_copy: str = ""
    """As `copies.suspected` gives it."""
    sketch: tuple[int, ...] | None = None
    """Of its text, if it may be a copy or holds itself back."""

    @property
    def title(self) -> str:
        return self.page_name or self.heading or paths.stem(self.path)

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def live(self) -> bool:
        """Whether a plain search at the terminal finds it: it is open or local."""
        return states.is_found(self.reasons)

    @property
    def sendable(self) -> bool:
        """Whether it is open, so that its text may reach a provider or a model."""
        return not self.reasons

    def values(self, *names: str) -> list[str]:
        """The scalars under these front matter keys, as text."""
        found = _under(self.fields, *names)
        return [text for value in found for text in texts(value)]

    def properties(self) -> Iterator[tuple[str, str]]:
        """Each key and value at any depth and in any field, as `property_key` and `value_key`."""
        pairs = list(self.fields.items())
        if ":: " in self.text:
            own, of_parts = properties.field_lines(self.body)
            pairs += [(key, [value, *properties.items(value)]) for key, value in own + of_parts]
            pairs += properties.inline_fields(self.body)
        for key, value in properties.nested_pairs(pairs):
            for text in texts(value):
                yield properties.property_key(key), properties.value_key(text)

    def facts(self, name: str) -> list[str]:
        """The scalars under `facts.<name>`, as text."""
        found = _under(self.fields, f"facts.{name}")
        for facts in _under(self.fields, "facts"):
            for entry in facts if isinstance(facts, list) else [facts]:
                found += _under(entry, name)
        flat = (list(value.values()) if isinstance(value, dict) else value for value in found)
        return [text for value in flat for text in texts(value)]


def parse(path: str, text: str, kinds: registry.Kinds = registry.NONE) -> Note:
    """The note on its own. `Contents` adds the reasons that come from the rest of the vault."""
    front = front_matter.parse(text)
    said = _by_key(front.pairs)
    heading = _title(said)
    if not heading and (top := _TOP_HEADING.match(text, front.body_start)):
        heading = " ".join((top[1] or top[2]).strip().removesuffix(" #").split())
    page_name = ""
    of_parts: Pairs = []
    if inline := properties.inline_fields(text):
        own, of_parts = properties.field_lines(text[front.body_start :])
        own = [(k, properties.items(v) if plain_key(k) in _LIST_KEYS else v) for k, v in own]
        # Front matter comes last, so that it wins in `fields`, and first in `said`.
        page_name = "" if _title(said) else _title(_by_key(own))
        said = _by_key(front.pairs + own)
        front = front._replace(pairs=own + front.pairs)
    kind, own_path = kinds.speller(path)
    other_names = kind.names(own_path, text)
    # The title that an agent chose must not take a link or a `supersedes` from another note.
    if other_names and WRITER_KEY not in said:
        other_names.append(_title(said))
    page_name = page_name or ("" if heading else kind.title(own_path))
    loose = properties.loose_pairs(front.leftover) if front.leftover else []
    loose += [] if front.body_start else properties.header_pairs(text)
    listed = (value for key, value in front.pairs + inline + loose if plain_key(key) in _TAG_KEYS)
    tags = properties.tags(listed, text)
    reasons = marks.own_reasons(path, front, inline, loose, tags)
    if any(value.lower() in marks.TRUE for value in said.get("generated", ())):
        reasons = {states.GENERATED: "it is generated"}
    original = copies.original(path)
    day = _day(original or path, said, of_parts + inline)
    may_copy = copies.suspected(path)
    note = Note(
        path=path,
        text=text,
        body_start=front.body_start,
        fields=front.fields,
        heading=heading,
        id=next(iter(said.get("id", ())), ""),
        aliases=said.get("aliases", []) + said.get("alias", []),
        projects=[name.strip("[]") for name in said.get("project", ())],
        supersedes=said.get("supersedes", [])
        + sorted({value for key, value in loose if value and plain_key(key) == "supersedes"}),
        tags=tags,
        date=day.isoformat() if day else "",
        reasons=reasons,
        page_name=page_name,
        other_names=tuple(dict.fromkeys(filter(None, other_names))),
        kind=kind.name,
        copy_of=copies.duplicated(path),
        may_copy=may_copy,
        sketch=copies.sketch(text[front.body_start :]) if may_copy or reasons else None,
    )
    if original:
        # The names belong to the note. A copy that shared them would make each one ambiguous.
        return note._replace(id="", aliases=[], other_names=(), copy_of=original)
    return note


def _by_key(pairs: Pairs) -> dict[str, list[str]]:
    said: dict[str, list[str]] = {}
    for key, value in pairs:
        said.setdefault(plain_key(key), []).extend(texts(value))
    return said


def _title(said: dict[str, list[str]]) -> str:
    for title in said.get("title", ()):
        if "{{" not in title:
            return " ".join(title.split())[:300]
    return ""


def _day(path: str, said: dict[str, list[str]], fields: Pairs) -> date | None:
    """The surest first. An app's timestamp may be from long after the day that a name gives."""
    written = [value for key in _DATE_KEYS if key in said for value in said[key]]
    days = [*map(properties.day, written), properties.day(paths.stem(path))]
    days += [properties.day_in_folders(path), *map(properties.day_of_timestamp, written)]
    days += [properties.day(",".join(texts(v))) for k, v in fields if plain_key(k) in _DATE_KEYS]
    return next(filter(None, days), None)


def _under(fields: object, *names: str) -> list[Any]:
    wanted = set(map(plain_key, names))
    items = fields.items() if isinstance(fields, dict) else ()
    return [value for key, value in items if plain_key(key) in wanted]
