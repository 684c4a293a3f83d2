"""The settings that the repository and the home folder suggest. Nothing is run."""

import os
import posixpath
import re
from collections.abc import Iterator

from sistem_oss.kasa.kinds import registry
from sistem_oss.puan.collectors import toolchain
from sistem_oss.puan.collectors.memory import default_vault
from sistem_oss.puan.collectors.open_source.coverage_run import USUAL_REPORTS
from sistem_oss.puan.collectors.survey import Survey
from sistem_oss.puan.starter import secret_hook

Setting = tuple[str, object]

_FILES = {
    "hafiza.sorular": "sorular.jsonl",
    "guvenlik.saldiri": "saldiri.jsonl",
    "orkestrasyon.defter": "defter.jsonl",
}
# These hold what the project ships or tests with, not what its owner works with.
_SAMPLES = re.compile(r"(?:\A|/)(?:tests?|examples?|ornek|fixtures|testdata|node_modules|vendor)/")
_FEWEST_NOTES = 20
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills")


def settings(survey: Survey) -> Iterator[Setting]:
    own = survey._replace(paths=[path for path in survey.paths if not _SAMPLES.search(path)])
    if vault := _vault(own):
        yield "hafiza.vault", survey.name(vault)
    for name, file_name in _FILES.items():
        if path := own.first(rf"(?:\A|/){re.escape(file_name)}\Z"):
            yield name, survey.name(path)
    yield from secret_hook.settings(survey)
    if skills := _skills(own):
        yield "bakim.skill", sorted(map(survey.name, skills))
    yield from toolchain.settings(survey)
    if report := next((n for n in USUAL_REPORTS if os.path.isfile(survey.absolute(n))), None):
        yield "oss.kapsam", survey.name(report)


def _vault(survey: Survey) -> str | None:
    notes = [path for path in survey.paths if path.endswith(".md")]
    # Git may ignore a whole vault.
    below: dict[str, set[str]] = {name: set() for name in (".", *os.listdir(survey.root))}
    for folder in {posixpath.dirname(path) for path in notes}:
        while folder:
            folder, name = posixpath.split(folder)
            below.setdefault(folder or ".", set()).add(name + "/")
    for folder in sorted(below, key=lambda folder: (folder != ".", folder.count("/"), folder)):
        if folder.isprintable() and registry.is_vault(survey.absolute(folder), below[folder]):
            return folder
    if len(notes) >= max(_FEWEST_NOTES, 0.8 * len(survey.paths)):
        return "."
    if os.path.isdir(vault := default_vault()):
        return os.path.abspath(vault)
    return "notes" if survey.first(r"\Anotes/.*\.md\Z") else None


def _skills(survey: Survey) -> set[str]:
    """The repository's skills or, if it has none, the user's."""
    skills = (path for path in survey.paths if path.endswith("/SKILL.md"))
    found = {posixpath.dirname(posixpath.dirname(path)) or "." for path in skills}
    found |= {folder for folder in _SKILL_FOLDERS if _holds_skills(survey.absolute(folder))}
    in_home = (f"~/{folder}" for folder in _SKILL_FOLDERS)
    return found or {folder for folder in in_home if _holds_skills(survey.absolute(folder))}


def _holds_skills(folder: str) -> bool:
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return any(os.path.isfile(os.path.join(folder, name, "SKILL.md")) for name in names)
