"""The one loader of `avlu.toml`. Everything is checked here, before anything runs."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.numbers import is_number
from sistem_oss.ortak.text import fold
from sistem_oss.puan.result import document

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from sistem_oss.puan.result.schema import Metric

    Check = Callable[[Any, str], Any]

SIZE_LIMIT = files.MB
OWN_SCANNER = "yerlesik"
_DEFAULT_TIMEOUT = 60
_LONGEST_TIMEOUT = 86_400


class Plugin(NamedTuple):
    metric: Metric
    command: list[str]
    field: str
    timeout: float
    kept_variables: list[str]


class Config(NamedTuple):
    folder: str
    settings: dict[str, Any]
    """The adapters' values, by names such as `hafiza.vault`."""
    plugins: list[Plugin]
    definition_version: int
    overrides_root: bool = False
    """Whether the repository's own `avlu.toml` defines other plugins."""

    @property
    def definition(self) -> tuple[list[Metric], int]:
        return [plugin.metric for plugin in self.plugins], self.definition_version

    def resolve(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))

    def path(self, name: str) -> str | None:
        return self.resolve(self.settings[name]) if name in self.settings else None


def empty(folder: str) -> Config:
    return Config(folder, {}, [], 1)


def load(path: str) -> Config:
    import tomllib

    text = files.read_text(path, SIZE_LIMIT)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise AvluError(
            f"{path} is not valid TOML: {error}. Keys take no Turkish letters, "
            "text takes straight quotes, and paths take forward slashes"
        ) from None
    try:
        return _config(_table(document, "", _KEYS), os.path.dirname(os.path.abspath(path)))
    except AvluError as error:
        raise AvluError(f"{path}: {error}") from None


def in_place_of(usual_path: str, chosen: Config) -> Config:
    """`chosen`, marked if its result must not be held against the file at `usual_path`."""
    try:
        differs = os.path.lexists(usual_path) and load(usual_path).definition != chosen.definition
    except (AvluError, OSError):
        differs = True
    return chosen._replace(overrides_root=differs)


def _config(document: dict[str, Any], folder: str) -> Config:
    settings = {
        f"{table}.{key}": value
        for table in ADAPTERS
        for key, value in document.get(table, {}).items()
    }
    if "hafiza.ara" in settings:
        if settings.setdefault("hafiza.yontem", "komut") != "komut":
            raise AvluError("hafiza.yontem and hafiza.ara both name the search; keep one")
        if not any("{soru}" in word for word in settings["hafiza.ara"]):
            raise AvluError('hafiza.ara must pass the question, as in ["my-search", "{soru}"]')
    elif settings.get("hafiza.yontem") == "komut" and "hafiza.sorular" in settings:
        raise AvluError('hafiza.yontem = "komut" needs hafiza.ara, the command to measure')
    return Config(folder, settings, document.get("olcut", []), document.get("tanim_surumu", 1))


def _table(value: object, name: str, checks: Mapping[str, Check]) -> dict[str, Any]:
    _require(isinstance(value, dict), name, f"a table, written [{name}]")
    assert isinstance(value, dict)
    prefix = f"{name}." if name else ""
    checked = {}
    for typed, item in value.items():
        key = fold(typed)
        if key not in checks:
            raise AvluError(f"unknown key {prefix}{typed}; {_suggestion(key, checks)}")
        if key in checked:
            raise AvluError(f"{prefix}{key} is set twice; keep one")
        checked[key] = checks[key](item, prefix + key)
    return checked


def _suggestion(word: str, known: Iterable[str]) -> str:
    import difflib

    homes = [f"[{table}]" for table, keys in ADAPTERS.items() if word in keys]
    if word == "tanim_surumu":
        return "it belongs at the top of the file, above every table"
    if nearest := difflib.get_close_matches(word, list(known), 1):
        return f"did you mean {nearest[0]}?"
    return f"it belongs under {' or '.join(homes)}" if homes else f"use {', '.join(known)}"


def _require(condition: object, name: str, expected: str) -> None:
    if not condition:
        raise AvluError(f"{name} must be {expected}")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _text(value: Any, name: str) -> str:
    _require(_is_text(value) and value.strip(), name, "text in quotes, and not empty")
    return str(value.strip())


def _texts(value: Any, name: str) -> list[str]:
    _require(isinstance(value, list), name, 'a list, such as ["a", "b"]')
    return [_text(item, f"each item of {name}") for item in value]


def _command(value: Any, name: str) -> list[str]:
    _require(
        isinstance(value, list) and all(map(_is_text, value)) and value and value[0].strip(),
        name,
        'a list of words, such as ["{python}", "script.py"]; no shell splits it',
    )
    return [word.replace("{python}", sys.executable) for word in value]


def _number(value: Any, name: str) -> Any:
    _require(is_number(value), name, "a finite number, without quotes")
    return value


def _timeout(value: Any, name: str) -> Any:
    in_range = 0 < _number(value, name) <= _LONGEST_TIMEOUT
    _require(in_range, name, f"seconds, above 0 and at most {_LONGEST_TIMEOUT}")
    return value


def _version(value: Any, name: str) -> Any:
    whole = is_number(value) and isinstance(value, int)
    _require(whole and value >= 1, name, "a whole number, 1 or more")
    return value


def _one_of(*choices: str) -> Check:
    def check(value: Any, name: str) -> str:
        choice = fold(_text(value, name))
        _require(choice in choices, name, f"one of {', '.join(choices)}")
        return choice

    return check


def _adapter(value: Any, name: str) -> dict[str, Any]:
    return _table(value, name, ADAPTERS[name])


def _plugins(value: Any, name: str) -> list[Plugin]:
    is_array = isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
    _require(is_array, name, "written [[olcut]], with two brackets")
    built_in = document.built_in_metrics()
    owners = {metric["id"]: "a built-in metric" for metric in built_in}
    areas = {fold(metric["alan"]): metric["alan"] for metric in built_in}
    plugins = []
    for number, entry in enumerate(value, 1):
        place = f"olcut[{entry['id'] if _is_text(entry.get('id')) else number}]"
        plugin = _plugin(_table(entry, place, PLUGIN_KEYS), place)
        metric = plugin.metric
        if owner := owners.get(fold(metric["id"])):
            raise AvluError(f"{place}.id is taken by {owner}; choose another")
        owners[fold(metric["id"])] = "an earlier [[olcut]]"
        metric["alan"] = areas.setdefault(fold(metric["alan"]), metric["alan"])
        plugins.append(plugin)
    return plugins


def _plugin(entry: dict[str, Any], place: str) -> Plugin:
    for key in ("id", "alan", "agirlik", "taban", "hedef", "komut", "alan_yolu"):
        if key not in entry:
            raise AvluError(f"{place}.{key} is missing; every [[olcut]] needs it")
    metric: Metric = {
        "id": entry["id"],
        "ad": entry.get("ad", entry["id"]),
        "alan": entry["alan"],
        "agirlik": entry["agirlik"],
        "taban": entry["taban"],
        "hedef": entry["hedef"],
    }
    if fault := document.definition_fault(metric):
        raise AvluError(f"{place}.{fault}")
    timeout = entry.get("zaman_asimi", _DEFAULT_TIMEOUT)
    return Plugin(metric, entry["komut"], entry["alan_yolu"], timeout, entry.get("izin", []))


ADAPTERS: dict[str, dict[str, Check]] = {
    "hafiza": {
        "vault": _text,
        "sorular": _text,
        "sonuclar": _text,
        "yontem": _one_of("beyin", "anlam", "karma", "rerank", "sozcuk", "komut"),
        "ara": _command,
    },
    "guvenlik": {"kapi": _command, "test": _command, "saldiri": _text},
    "orkestrasyon": {
        "test": _command,
        "kos": _command,
        "izin": _texts,
        "vakalar": _text,
        "defter": _text,
    },
    "teslim": {"urun": _texts, "altyapi": _texts},
    "bakim": {"skill": _texts},
    "oss": {"kapsam": _text},
    "kapi": {"tarayici": _one_of("gitleaks", OWN_SCANNER), "izin": _texts},
}
PLUGIN_KEYS: dict[str, Check] = {
    **dict.fromkeys(("id", "ad", "alan", "alan_yolu"), _text),
    **dict.fromkeys(("agirlik", "taban", "hedef"), _number),
    "komut": _command,
    "zaman_asimi": _timeout,
    "izin": _texts,
}
_KEYS: dict[str, Check] = {
    **dict.fromkeys(ADAPTERS, _adapter),
    "olcut": _plugins,
    "tanim_surumu": _version,
}
