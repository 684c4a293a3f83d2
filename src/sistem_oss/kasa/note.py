"""One note, as its own file describes it."""

import re
from typing import Any, NamedTuple

from sistem_oss.kasa import marks, paths, properties, states
from sistem_oss.kasa.properties import plain_key, texts
from sistem_oss.ortak.formats import front_matter

_OUTCOMES = "knowledge/v3/outcomes.md"
_TOP_HEADING = re.compile(r"\s*+(?:# ++([^\n]{1,300}+)(?:\n|\Z)|([^\n]{1,300}+)\n={3,}+ *+\n)")
_TAG_KEYS = ("tags", "tag", "etiket", "etiketler")
_DATE_KEYS = ("date", "tarih", "created", "createdat", "datecreated", "creationdate", "published")


class Note(NamedTuple):
    path: str
    """Vault-relative, with forward slashes, spelled as on disk."""
    text: str
    body_start: int
    fields: dict[str, Any]
    """The front matter as written. `values` looks a key up in any spelling."""
    heading: str
    """The title that the note gives itself, if any."""
    id: str
    aliases: list[str]
    projects: list[str]
    supersedes: list[str]
    tags: list[str]
    """As `properties.tag_key` spells them."""
    date: str
    """The day in its front matter or file name, as YYYY-MM-DD. Empty if it has none."""
    reasons: states.Reasons
    was_read: bool = True
    """False if it has never been opened, so that nobody knows what it supersedes."""

    @property
    def title(self) -> str:
        return self.heading or paths.stem(self.path)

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

    def facts(self, name: str) -> list[str]:
        """The scalars under `facts.<name>`, as text. There beyin keeps a user's own fields."""
        found = _under(self.fields, f"facts.{name}")
        for facts in _under(self.fields, "facts"):
            for entry in facts if isinstance(facts, list) else [facts]:
                found += _under(entry, name)
        flat = (list(value.values()) if isinstance(value, dict) else value for value in found)
        return [text for value in flat for text in texts(value)]


def parse(path: str, text: str) -> Note:
    """The note on its own. `Contents` adds the reasons that come from the rest of the vault."""
    front = front_matter.parse(text)
    said: dict[str, list[str]] = {}
    for key, value in front.pairs:
        said.setdefault(plain_key(key), []).extend(texts(value))
    titles = [title for title in said.get("title", ()) if "{{" not in title]
    if not titles and (top := _TOP_HEADING.match(text, front.body_start)):
        titles = [(top[1] or top[2]).strip().removesuffix(" #")]
    inline = properties.inline_fields(text)
    loose = properties.loose_pairs(front.leftover)
    loose += [] if front.body_start else properties.header_pairs(text)
    listed = (value for key, value in front.pairs + inline + loose if plain_key(key) in _TAG_KEYS)
    tags = properties.tags(listed, text)
    dates = [written for key in _DATE_KEYS for written in said.get(key, ())]
    day = next(filter(None, map(properties.day, [*dates, paths.stem(path)])), None)
    reasons = marks.own_reasons(path, front, inline, loose, tags)
    if paths.key(path) == _OUTCOMES or any(
        value.lower() in marks.TRUE for value in said.get("generated", ())
    ):
        reasons = {states.GENERATED: "it is generated"}
    return Note(
        path=path,
        text=text,
        body_start=front.body_start,
        fields=front.fields,
        heading=" ".join(titles[0].split())[:300] if titles else "",
        id=next(iter(said.get("id", ())), ""),
        aliases=said.get("aliases", []) + said.get("alias", []),
        projects=[name.strip("[]") for name in said.get("project", ())],
        supersedes=said.get("supersedes", [])
        + sorted({value for key, value in loose if value and plain_key(key) == "supersedes"}),
        tags=tags,
        date=day.isoformat() if day else "",
        reasons=reasons,
    )


def _under(fields: object, *names: str) -> list[Any]:
    wanted = set(map(plain_key, names))
    items = fields.items() if isinstance(fields, dict) else ()
    return [value for key, value in items if plain_key(key) in wanted]
