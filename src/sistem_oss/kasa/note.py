"""One note, as its own file describes it."""

import re
from typing import Any, NamedTuple

from sistem_oss.kasa import paths, rules
from sistem_oss.ortak.formats import front_matter

_OUTCOMES = "knowledge/v3/outcomes.md"
_TOP_HEADING = re.compile(r"\s*+(?:# ++([^\n]{1,300}+)(?:\n|\Z)|([^\n]{1,300}+)\n={3,}+ *+\n)")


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
    generated: bool
    reasons: rules.Reasons

    @property
    def title(self) -> str:
        return self.heading or paths.stem(self.path)

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def live(self) -> bool:
        """Whether it may be a search result."""
        return rules.is_live(self.reasons)

    @property
    def sendable(self) -> bool:
        """Whether its text may reach a provider or a model."""
        return not self.reasons

    def values(self, *names: str) -> list[str]:
        """The scalars under these front matter keys, as text."""
        found = _under(self.fields, *names)
        return [text for value in found for text in rules.texts(value)]

    def facts(self, name: str) -> list[str]:
        """The scalars under `facts.<name>`, as text. There beyin keeps a user's own fields."""
        found = _under(self.fields, f"facts.{name}")
        for facts in _under(self.fields, "facts"):
            for entry in facts if isinstance(facts, list) else [facts]:
                found += _under(entry, name)
        flat = (list(value.values()) if isinstance(value, dict) else value for value in found)
        return [text for value in flat for text in rules.texts(value)]


def parse(path: str, text: str) -> Note:
    """The note without regard to the others: `supersession.apply` completes its reasons."""
    front = front_matter.parse(text)
    said: dict[str, list[str]] = {}
    for key, value in front.pairs:
        said.setdefault(rules.plain_key(key), []).extend(rules.texts(value))
    titles = [title for title in said.get("title", ()) if "{{" not in title]
    if not titles and (top := _TOP_HEADING.match(text, front.body_start)):
        titles = [(top[1] or top[2]).strip().removesuffix(" #")]
    return Note(
        path=path,
        text=text,
        body_start=front.body_start,
        fields=front.fields,
        heading=" ".join(titles[0].split())[:300] if titles else "",
        id=next(iter(said.get("id", ())), ""),
        aliases=said.get("aliases", []) + said.get("alias", []),
        projects=[name.strip("[]") for name in said.get("project", ())],
        supersedes=said.get("supersedes", []),
        generated=paths.key(path) == _OUTCOMES
        or any(value.lower() in rules.TRUE for value in said.get("generated", ())),
        reasons=rules.own_reasons(path, front),
    )


def _under(fields: object, *names: str) -> list[Any]:
    wanted = set(map(rules.plain_key, names))
    items = fields.items() if isinstance(fields, dict) else ()
    return [value for key, value in items if rules.plain_key(key) in wanted]
