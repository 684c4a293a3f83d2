"""Obsidian, whose way of writing links is everyone's default."""

import re
import unicodedata
from collections.abc import Sequence

from sistem_oss.kasa import states
from sistem_oss.kasa.kinds.kind import Kind


class Obsidian(Kind):
    name = "obsidian"
    marker = ".obsidian"
    settings_files = (".obsidian/app.json",)
    own_folders = (".obsidian", ".trash")

    def __init__(self, settings: Sequence[str | None]) -> None:
        self._excluded = _filters(settings[0])

    def reasons(self, path: str) -> states.Reasons:
        if self._excluded is None:
            return {states.IGNORED: "the excluded files in .obsidian/app.json cannot be read"}
        composed = unicodedata.normalize("NFC", path)
        if any(rule.search(composed) for rule in self._excluded):
            return {states.IGNORED: "Obsidian's excluded files name it"}
        return {}


def _filters(settings: str | None) -> list[re.Pattern[str]] | None:
    """Each filter is the start of a path, or a `/regular expression/`. `None` if unreadable."""
    # A search that finds nothing changed reads no settings, and need not load the parser.
    import json

    if settings is None:
        return None
    try:
        filters = json.loads(settings.strip() or "{}").get("userIgnoreFilters") or []
        return [
            re.compile(
                text[1:-1]
                if len(text) > 2 and text[0] == text[-1] == "/"
                else "^" + re.escape(text),
                re.IGNORECASE,
            )
            for written in filters
            if (text := unicodedata.normalize("NFC", written).strip())
        ]
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError, re.error):
        return None
