"""Fills the detected settings into the commented `avlu.toml` that ships with avlu."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sistem_oss.akis.reach import projects
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors import commands
from sistem_oss.puan.collectors.survey import Survey
from sistem_oss.puan.starter import detect, profile, secret_hook

_SETTING = re.compile(r"\[(\w+)\]|# (\w+) = ")


def write(root: str, path: str) -> tuple[dict[str, Any], list[str]]:
    """Returns the settings that it filled in, and what the profile leaves out."""
    if os.path.lexists(path):
        raise AvluError(f"{path} exists already and stays as it is; edit it, or remove it first")
    survey = Survey.of(root, os.path.dirname(os.path.abspath(path)))
    settings = dict(detect.settings(survey))
    excluded = profile.left_out(survey, settings)
    # These stay comments. A file's name is no reason to run it, and a virtual environment's path
    # is wrong on another machine.
    suggested: dict[str, Any] = {"guvenlik.kapi": secret_hook.by_file_name(survey)}
    if found := commands.test_suites(root):
        is_portable = all(_is_portable(suite.launcher) for suite in found)
        (settings if is_portable else suggested)["akis.bitti"] = projects.done_command(found)
    lines = _filled({**settings, "profil.disinda": excluded}, suggested)
    files.write_atomic(path, "\n".join(lines), shared=True)
    return settings, excluded


def summary(path: str, settings: Mapping[str, Any], excluded: Sequence[str]) -> Iterator[str]:
    yield f"Wrote {path}" + (", with:" if settings else ".")
    for name, value in settings.items():
        table, _, key = name.partition(".")
        yield f"  [{table}] {key} = {_toml(value)}"
    if excluded:
        yield f"Nothing was found for these, so the profile leaves them out: {', '.join(excluded)}."
    flag = " --yenile" if "hafiza.vault" in settings else ""
    yield f"Check the file, then run sistem-puani{flag}."


def _is_portable(launcher: str) -> bool:
    """Whether it is found on PATH, or is a script of the project such as `./gradlew`."""
    return "/" not in launcher.removeprefix("./")


def _filled(values: Mapping[str, Any], suggested: Mapping[str, Any]) -> Iterator[str]:
    table = ""
    for line in files.read_text(files.package_data("baslangic.toml"), files.MB).split("\n"):
        match = _SETTING.match(line)
        table = (match and match[1]) or table
        name = f"{table}.{match[2]}" if match else ""
        if match and (value := values.get(name) or suggested.get(name)):
            yield f"{'' if name in values else '# '}{match[2]} = {_toml(value)}"
        else:
            yield line


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
