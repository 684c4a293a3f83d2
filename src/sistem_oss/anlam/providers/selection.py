"""Choosing the provider that the environment names."""

from sistem_oss.anlam.providers.base import Provider, setting
from sistem_oss.anlam.providers.gemini import Gemini
from sistem_oss.anlam.providers.nebius import Nebius
from sistem_oss.ortak.errors import AvluError


def is_named() -> bool:
    return bool(setting("BEYIN_ANLAM_SAGLAYICI"))


def from_environment() -> Provider:
    name = setting("BEYIN_ANLAM_SAGLAYICI").lower() or Nebius.name
    for kind in (Nebius, Gemini, Provider):
        if kind.name == name:
            return kind()
    raise AvluError("BEYIN_ANLAM_SAGLAYICI must be nebius, gemini or openai")
