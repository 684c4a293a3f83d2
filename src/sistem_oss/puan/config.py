"""The one loader of `avlu.toml`. Everything is checked here, before anything runs."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import fold
from sistem_oss.puan import config_checks as checks
from sistem_oss.puan.result.document import built_in_metrics, definition_fault

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from sistem_oss.puan.config_checks import Check
    from sistem_oss.puan.result.schema import Metric

SIZE_LIMIT = files.MB
OWN_SCANNER = "yerlesik"
_DEFAULT_TIMEOUT = 60


class Plugin(NamedTuple):
    metric: Metric
    command: list[str]
    field: str
    timeout: float
    kept_variables: list[str]
    exit_codes: list[int]


class Config(NamedTuple):
    folder: str
    settings: dict[str, Any]
    """The adapters' values, by names such as `hafiza.vault`."""
    plugins: list[Plugin]
    definition_version: int
    excluded: list[str]
    """The ids of the metrics that the profile leaves out."""
    overrides_root: bool = False
    """Whether the repository's own `avlu.toml` defines other plugins or another profile."""

    @property
    def definition(self) -> tuple[list[Metric], list[str], int]:
        return [plugin.metric for plugin in self.plugins], self.excluded, self.definition_version

    def resolve(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))

    def path(self, name: str) -> str | None:
        return self.resolve(self.settings[name]) if name in self.settings else None


def empty(folder: str) -> Config:
    return Config(folder, {}, [], 1, [])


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
    plugins = document.get("olcut", [])
    metrics = [*built_in_metrics(), *(plugin.metric for plugin in plugins)]
    excluded = _excluded(document.get("profil", {}).get("disinda", []), metrics)
    return Config(folder, settings, plugins, document.get("tanim_surumu", 1), excluded)


def _excluded(names: list[str], metrics: list[Metric]) -> list[str]:
    """The ids of the metrics that `names` stand for. A name is a metric's id or an area."""
    known = {fold(name): name for metric in metrics for name in (metric["id"], metric["alan"])}
    for name in names:
        if fold(name) not in known:
            hint = _suggestion(fold(name), known)
            raise AvluError(f"profil.disinda: there is no area or metric {name}; {hint}")
    chosen = set(map(fold, names))
    excluded = [m["id"] for m in metrics if chosen & {fold(m["id"]), fold(m["alan"])}]
    if len(excluded) == len(metrics):
        raise AvluError("profil.disinda leaves no metric to score; keep at least one")
    return excluded


def _table(value: object, name: str, known: Mapping[str, Check]) -> dict[str, Any]:
    checks.require(isinstance(value, dict), name, f"a table, written [{name}]")
    assert isinstance(value, dict)
    prefix = f"{name}." if name else ""
    checked = {}
    for typed, item in value.items():
        key = fold(typed)
        if key not in known:
            raise AvluError(f"unknown key {prefix}{typed}; {_suggestion(key, known)}")
        if key in checked:
            raise AvluError(f"{prefix}{key} is set twice; keep one")
        checked[key] = known[key](item, prefix + key)
    return checked


def _suggestion(word: str, known: Iterable[str]) -> str:
    import difflib

    homes = [f"[{table}]" for table, keys in TABLES.items() if word in keys]
    if word == "tanim_surumu":
        return "it belongs at the top of the file, above every table"
    if nearest := difflib.get_close_matches(word, list(known), 1):
        return f"did you mean {nearest[0]}?"
    return f"it belongs under {' or '.join(homes)}" if homes else f"use {', '.join(known)}"


def _known_table(value: Any, name: str) -> dict[str, Any]:
    return _table(value, name, TABLES[name])


def _plugins(value: Any, name: str) -> list[Plugin]:
    is_array = isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
    checks.require(is_array, name, "written [[olcut]], with two brackets")
    built_in = built_in_metrics()
    owners = {metric["id"]: "a built-in metric" for metric in built_in}
    areas = {fold(metric["alan"]): metric["alan"] for metric in built_in}
    plugins = []
    for number, entry in enumerate(value, 1):
        place = f"olcut[{entry['id'] if checks.is_text(entry.get('id')) else number}]"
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
    if fault := definition_fault(metric):
        raise AvluError(f"{place}.{fault}")
    timeout = entry.get("zaman_asimi", _DEFAULT_TIMEOUT)
    kept, codes = entry.get("izin", []), entry.get("cikis_kodlari", [0])
    return Plugin(metric, entry["komut"], entry["alan_yolu"], timeout, kept, codes)


ADAPTERS: dict[str, dict[str, Check]] = {
    "hafiza": {
        "vault": checks.text,
        "sorular": checks.text,
        "sonuclar": checks.text,
        "yontem": checks.one_of("beyin", "anlam", "karma", "rerank", "sozcuk", "komut"),
        "ara": checks.command,
    },
    "guvenlik": {
        "kapi": checks.command,
        "test": checks.project_command,
        "saldiri": checks.text,
        # The guard of sistem-kapi reads this one.
        "dosya": checks.texts,
    },
    "orkestrasyon": {
        "test": checks.project_command,
        "kos": checks.command,
        "izin": checks.texts,
        "vakalar": checks.text,
        "defter": checks.text,
    },
    "teslim": {"urun": checks.texts, "altyapi": checks.texts},
    "bakim": {"skill": checks.texts, "lint": checks.project_command},
    "oss": {"kapsam": checks.text, "test": checks.project_command},
    "kapi": {"tarayici": checks.one_of("gitleaks", OWN_SCANNER), "izin": checks.texts},
}
TABLES: dict[str, dict[str, Check]] = {
    **ADAPTERS,
    "profil": {"disinda": checks.texts},
    # sistem-kapi reads this table, and checks its values.
    "akis": dict.fromkeys(("bitti", "hazirlik", "kip", "muaf"), lambda value, _: value),
}
PLUGIN_KEYS: dict[str, Check] = {
    **dict.fromkeys(("id", "ad", "alan", "alan_yolu"), checks.text),
    **dict.fromkeys(("agirlik", "taban", "hedef"), checks.number),
    "komut": checks.command,
    "zaman_asimi": checks.timeout,
    "cikis_kodlari": checks.exit_codes,
    "izin": checks.texts,
}
_KEYS: dict[str, Check] = {
    **dict.fromkeys(TABLES, _known_table),
    "olcut": _plugins,
    "tanim_surumu": checks.version,
}
