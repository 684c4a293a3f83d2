"""A provider's settings, and OpenAI's wire format, which most providers speak."""

from __future__ import annotations

import binascii
import math
import os
import struct
from array import array

from sistem_oss.anlam import masking
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

MOST_DIMENSIONS = 16384
NAME = "BEYIN_ANLAM_SAGLAYICI"
ADDRESS = "BEYIN_ANLAM_URL"
MODEL = "BEYIN_ANLAM_MODEL"
CONTEXT = "BEYIN_ANLAM_BAGLAM"


class Provider:
    """Any server with OpenAI's `/embeddings`, and the base of the other two."""

    name = "openai"
    header_file = "vektorler-openai.json"
    own_base = ""
    own_model = ""
    batch_size = 16
    default_fusion = "toplam"
    writes_context = False

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.settings = settings
        self._key_variable = masking.KEY_VARIABLES[self.name]
        self.key = setting(self._key_variable)
        self.model = self.own_model or settings.get(MODEL, "")
        self.base = settings.get(ADDRESS, "").rstrip("/") or self.own_base
        self.is_local = False
        if self.base != self.own_base:
            self.is_local = _is_loopback(_host(self.base))
            if self.own_base and not self.is_local:
                raise AvluError(
                    f"BEYIN_ANLAM_URL must be a loopback address for {self.name}, so that its key "
                    "goes nowhere else; for another server set BEYIN_ANLAM_SAGLAYICI=openai"
                )

    def lacks(self) -> str:
        """Why the provider cannot be called, or nothing."""
        needed = {ADDRESS: self.base, MODEL: self.model}
        if self.own_base:
            needed[self._key_variable] = self.key
        if unset := [name for name, value in needed.items() if not value]:
            return f"{self.name} needs {' and '.join(unset)}; set it"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self._key_variable} holds a character that no key has; copy it again"
        return ""

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def as_document(self, title: str, text: str) -> str:
        return text if title in text[: len(title) + 10] else f"{title}\n\n{text}"

    def as_query(self, text: str) -> str:
        return text

    def post(self, route: str, body: object, patience: float) -> Any:
        """The parsed reply. Waits between tries add up to at most `patience` seconds."""
        from sistem_oss.anlam.providers import http

        server = http.Server(self.name, self.base, self.headers(), self.key, self.is_local)
        return http.post(server, route, body, patience)

    def embed(self, texts: Sequence[str], patience: float) -> list[array[float]]:
        """One unit vector for each text, in order."""
        reply = self.post(*self._request(texts), patience)
        try:
            vectors = [_unit(values) for values in self._embeddings(reply)]
        except ZeroDivisionError:
            from sistem_oss.anlam.providers.errors import CrashError

            raise CrashError(f"{self.name} sent a malformed vector: zero, or no number") from None
        except (LookupError, TypeError, ValueError, OverflowError, AttributeError, struct.error):
            raise AvluError(f"{self.name} sent a reply with malformed vectors") from None
        if len(vectors) != len(texts):
            raise AvluError(f"{self.name} sent {len(vectors)} vectors for {len(texts)} texts")
        if len(set(map(len, vectors))) > 1:
            raise AvluError(f"{self.name} sent vectors of different lengths")
        return vectors

    def _request(self, texts: Sequence[str]) -> tuple[str, object]:
        return "/embeddings", {"model": self.model, "input": texts, "encoding_format": "base64"}

    def _embeddings(self, reply: Any) -> list[Any]:
        by_index = {
            item.get("index", at): item["embedding"] for at, item in enumerate(reply["data"])
        }
        return [by_index[index] for index in range(len(reply["data"]))]


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _host(address: str) -> str:
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(address)
        is_plain = parts.port != 0 and not (parts.query or parts.fragment or "@" in parts.netloc)
        if parts.scheme in ("http", "https") and parts.hostname and is_plain:
            return parts.hostname
    except ValueError:
        pass
    raise AvluError(
        "BEYIN_ANLAM_URL must look like http://127.0.0.1:8080/v1, with no user, password or query"
    )


def _is_loopback(host: str) -> bool:
    import ipaddress

    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _unit(values: Any) -> array[float]:
    """Some servers send a list whatever was asked for, and not all of them normalise."""
    if isinstance(values, str):
        packed = binascii.a2b_base64(values, strict_mode=True)
        values = struct.unpack(f"<{len(packed) // 4}f", packed)
    length = math.hypot(*values)
    if not 0 < len(values) <= MOST_DIMENSIONS:
        raise ValueError("no vector")
    if not 0 < length < math.inf:
        raise ZeroDivisionError("no direction")
    return array("f", values if abs(length - 1) < 1e-6 else [value / length for value in values])
