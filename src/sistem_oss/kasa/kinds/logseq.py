"""Logseq: page names encoded in file names, journals, and blocks with ids."""

import re
from collections.abc import Iterator, Sequence

from sistem_oss.kasa import paths, states
from sistem_oss.kasa.kinds.kind import Kind

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_USUAL_JOURNAL_TITLE = "MMM do, yyyy"
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


class Logseq(Kind):
    name = "logseq"
    marker = "logseq/config.edn"
    settings_files = (marker,)
    own_folders = ("logseq/bak", "logseq/version-files", "logseq/.recycle")

    def __init__(self, settings: Sequence[str | None]) -> None:
        config = re.sub(rf"({_STRING})|;.*", r"\1", settings[0] or "")
        lists = re.findall(rf'(?<![^\s{{,\]}}"]):hidden[\s,]*+\[((?:{_STRING}|[\s,])*+)\]', config)
        self._hidden = tuple(
            paths.key(path[1:-1]).lstrip("/") for path in re.findall(_STRING, " ".join(lists))
        )
        if settings[0] is None or len(lists) < len(re.findall(r':hidden[\s,]*+[\[("#]', config)):
            self._hidden = ("",)
        title = re.search(r':(?:journal/page-title-format|date-formatter)\s++"([^"]++)"', config)
        self.spelling = self._journal_title = title[1] if title else _USUAL_JOURNAL_TITLE

    def reasons(self, path: str) -> states.Reasons:
        if paths.key(path).startswith(self._hidden):
            return {states.IGNORED: ":hidden in logseq/config.edn names it, or cannot be read"}
        return {}

    def spells(self, path: str) -> bool:
        return True

    def title(self, path: str) -> str:
        # Listing a vault loads this module, and has no use for the one below.
        from urllib.parse import unquote

        return unquote(paths.stem(path).replace("___", "/"))

    def names(self, path: str, text: str) -> list[str]:
        title = self.title(path)
        # Older graphs write the page `a/b` as `a.b.md`.
        names = [title, title.replace(".", "/"), *re.findall(rf"id:: ({_UUID})", text)]
        if path.endswith(".org"):
            names += re.findall(r"(?im)^#\+(?:title|alias): *+(.++)", text)
        if day := re.fullmatch(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)", title):
            forms = {self._journal_title, _USUAL_JOURNAL_TITLE, "yyyy-MM-dd"}
            names += (_journal_title(form, *map(int, day.groups())) for form in sorted(forms))
        return names

    @staticmethod
    def split_link(written: str) -> tuple[str, str, str]:
        # A page may be called `C#` or `Issue #12`. Other forms come from a shared Obsidian vault.
        if re.search(r"\S\||\S#[\w^]", written):
            return Kind.split_link(written)
        return written, "", ""

    @staticmethod
    def block_references(text: str) -> Iterator[tuple[str, str, int, int]]:
        if "((" not in text or not re.search(r"\(\([0-9a-f]{8}-", text):
            return
        # In `[label](((id)))` the label is what a reader sees.
        for found in re.finditer(
            rf"(\{{\{{embed )?(?<!\]\()\(\(({_UUID})\)\)(?(1) *+\}}\}})", text
        ):
            yield found[2], found[2], *found.span()

    @staticmethod
    def block(text: str, block_id: str) -> str:
        if (at := text.find(f"id:: {block_id}")) < 0:
            return ""
        lines = re.split(r"(?m)^[ \t]*+-(?: |$)", text[:at])[-1]
        return re.sub(r"(?m)^[ \t]*+[\w-]++:: .*", "", lines)


def _journal_title(form: str, year: int, month: int, day: int) -> str:
    """The day as a pattern such as `EEE, dd.MM.yyyy` writes it. Empty if there is no such day."""
    from datetime import date

    try:
        weekday = _WEEKDAYS.split()[date(year, month, day).weekday()]
    except ValueError:
        return ""
    name = _MONTHS.split()[month - 1]
    ending = "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    parts = {"yyyy": year, "MMMM": name, "MMM": name[:3], "MM": f"{month:02}", "M": month}
    parts |= {"do": f"{day}{ending}", "dd": f"{day:02}", "d": day}
    parts |= {"EEEE": weekday, "EEE": weekday[:3], "EE": weekday[:3], "E": weekday[:3]}
    return re.sub("|".join(parts), lambda token: str(parts[token[0]]), form)
