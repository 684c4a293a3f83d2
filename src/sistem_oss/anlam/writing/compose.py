"""The text and the file name of a new note. Whatever the writer gives stays text."""

import json
import random
import re
from datetime import datetime
from typing import NamedTuple

from sistem_oss.anlam import masking
from sistem_oss.kasa import note as note_file
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import markup
from sistem_oss.ortak.text import fold

TEXT_LIMIT = 200_000
_TITLE_LIMIT = 300
_MOST_TAGS = 20
_TAG = re.compile(r"[\w/-]{1,60}")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_LONGEST_SLUG = 48


class Draft(NamedTuple):
    title: str
    text: str
    tags: list[str]


def draft(title: str, text: str, tags: list[str]) -> Draft:
    """What the writer gave, checked and with its secrets masked."""
    if len(title) > _TITLE_LIMIT or len(text) > TEXT_LIMIT or len(tags) > _MOST_TAGS:
        raise AvluError(
            f"a note may have a title of {_TITLE_LIMIT} characters, a text of {TEXT_LIMIT:,} "
            f"and {_MOST_TAGS} tags; split it"
        )
    title = masking.mask(_CONTROL.sub("", " ".join(title.split()))).strip()
    text = masking.mask(_CONTROL.sub("", re.sub(r"\r\n?", "\n", text))).strip("\n").rstrip()
    if not title or not text:
        raise AvluError(f"the {'text' if title else 'title'} is empty, so nothing is written")
    named = ("-".join(tag.strip(" #").split()) for listed in tags for tag in listed.split(","))
    tags = list(dict.fromkeys(filter(None, named)))
    if not all(_TAG.fullmatch(tag) and masking.mask(tag) == tag for tag in tags):
        raise AvluError("a tag may have up to 60 letters, digits, -, _ and /, and no secret")
    return Draft(title, text, tags)


def names(title: str, now: datetime) -> list[str]:
    """File names, the most telling first.

    The random letters keep a name from meaning anything: another note's, `private`, or `NUL`.
    """
    slug = "-".join(re.findall(r"[^\W_]+", fold(title)))[:_LONGEST_SLUG].strip("-")
    letters = "".join(random.SystemRandom().choices("bdfghjkmnqrstvwxz", k=5))
    return [f"{now:%Y-%m-%d}-{words}{letters}.md" for words in (f"{slug}-" if slug else "", "")]


def content(note: Draft, now: datetime, supersedes: str) -> str:
    lines = [f"title: {_quoted(note.title)}", f"created: {now.isoformat(timespec='seconds')}"]
    lines += [f"{note_file.WRITER_KEY}: ajan"]
    lines += [f"tags: [{', '.join(map(_quoted, note.tags))}]"] if note.tags else []
    lines += [f"supersedes: {_quoted(supersedes)}"] if supersedes else []
    head = "---\n" + "\n".join(lines) + "\n---\n\n"
    hides_its_end = not markup.without_asides(f"{note.text}\n.").endswith("\n.")
    if not (holds_properties(note.text) or hides_its_end):
        return f"{head}{note.text}\n"
    # No reader takes code for properties or an aside, and the text needs no change to become code.
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", note.text)), default=0))
    return f"{head}{fence}text\n{note.text}\n{fence}\n"


def holds_properties(text: str) -> bool:
    """Whether it would give its note a property or a mark. Its `#tags` are welcome to count."""
    head = "---\ntitle: New\n---\n\n"
    whole = note_file.parse("new.md", f"{head}{text}\n")
    bare = note_file.parse("new.md", head)
    tags = " ".join(f"#{tag}" for tag in whole.tags if f"#{tag}" in fold(text))
    reasons = note_file.parse("new.md", head + tags).reasons
    whole, bare = (note._replace(text="", tags=[], sketch=None) for note in (whole, bare))
    return whole != bare._replace(reasons=reasons)


def _quoted(value: str) -> str:
    """Valid YAML, in which no tool sees a tag, a field or a template's placeholder."""
    quoted = json.dumps(value.replace("{{", "{\u2060{"), ensure_ascii=False)
    return quoted.replace("#", r"\u0023").replace("::", r":\u003a")
