"""Choosing a vault's provider: the one that the environment names, else the one `dizin` last used.

That one is kept in the user's state folder, so no file in a vault can say where its notes go.
"""

import binascii
import os

from sistem_oss.anlam.providers.base import ADDRESS, CONTEXT, MODEL, NAME, Provider, setting
from sistem_oss.anlam.providers.gemini import Gemini
from sistem_oss.anlam.providers.nebius import Nebius
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import files, state_folder
from sistem_oss.ortak.errors import AvluError

_VERSION = 1
_FOLDER = "saglayicilar"
_VARIABLES = (NAME, ADDRESS, MODEL, CONTEXT)
"""What is remembered. A key never is."""


def is_chosen(vault: Vault) -> bool:
    return NAME in _settings(vault)


def for_vault(vault: Vault) -> Provider:
    settings = _settings(vault)
    for kind in (Nebius, Gemini, Provider):
        if kind.name == settings.get(NAME, Nebius.name).lower():
            return kind(settings)
    raise AvluError(f"{NAME} must be nebius, gemini or openai")


def remember(vault: Vault, provider: Provider) -> None:
    settings = {**provider.settings, NAME: provider.name}
    if settings != _remembered(vault):
        state_folder.make(_FOLDER)
        document = {"surum": _VERSION, "kasa": _place(vault), "ayarlar": settings}
        files.write_json(_file(vault), document)


def _settings(vault: Vault) -> dict[str, str]:
    given = {name: value for name in _VARIABLES if (value := setting(name))}
    return given if NAME in given else _remembered(vault) | given


def _remembered(vault: Vault) -> dict[str, str]:
    if not os.path.exists(path := _file(vault)):
        return {}
    match files.read_json(path, files.MB):
        case {"surum": version, "kasa": place, "ayarlar": dict(saved)} if version == _VERSION:
            # Two vaults can share a file name.
            is_ours = place == _place(vault)
            return {name: str(saved[name]) for name in _VARIABLES if is_ours and name in saved}
    raise AvluError(f"{path} has an unknown format (surum); update avlu, or delete the file")


def _place(vault: Vault) -> str:
    return os.path.normcase(os.path.realpath(vault.root))


def _file(vault: Vault) -> str:
    return state_folder.locate(_FOLDER, f"{binascii.crc32(os.fsencode(_place(vault))):08x}.json")
