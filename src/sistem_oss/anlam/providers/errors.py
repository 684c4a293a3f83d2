"""Reading a provider's error reply.

The quirks of every vendor apply to every provider, since `openai` may point at any of them.
"""

from __future__ import annotations

import time

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from http.client import HTTPResponse
    from typing import Any

_TRY_AGAIN = (408, 409, 429, 500, 502, 503, 504, 529)
_ABOUT_THE_TEXT = (400, 413, 422)
_ADVICE = {
    401: "check the key",
    402: "the account has no budget left",
    403: "check the key",
    404: "check the address and the model's name",
}


class RefusedError(AvluError):
    """The server will not take these texts, though it might take others."""


class CrashError(AvluError):
    """The server fails on these texts. Either one of them upsets it, or it fails on all."""


class TransientError(AvluError):
    def __init__(self, message: str, delay: float | None = None, status: int = 0) -> None:
        super().__init__(message)
        self.delay = delay
        self.status = status


def from_reply(name: str, key: str, response: HTTPResponse, reply: Any, text: str) -> AvluError:
    status = response.status
    match reply:
        case {"error": {"message": said}} | {"error": said} | {"detail": said} | {"message": said}:
            pass
        case _:
            said = text
    message = f"{name} answered {status}: {scrubbed(key, str(said)) or response.reason}"
    if 300 <= status < 400:
        return AvluError(f"{name} answered {status}, and redirects are not followed")
    # Gemini answers a wrong key with 400, and llama.cpp a long text with 500.
    if status in _ADVICE or (status == 400 and ("API_KEY_" in text or "API key" in text)):
        return AvluError(f"{message}; {_ADVICE.get(status, _ADVICE[401])}")
    # Gemini also answers 400 to an unserved country, or to an account with no billing.
    if "FAILED_PRECONDITION" in text:
        return AvluError(message)
    if status in _ABOUT_THE_TEXT or (status == 500 and "too large" in text):
        return RefusedError(message)
    if status == 429 and "PerDay" in text:
        return AvluError(f"{message}; the daily quota is used up, so try again tomorrow")
    if status in _TRY_AGAIN:
        return TransientError(message, _delay(response.getheader("Retry-After"), reply), status)
    return AvluError(message)


def _delay(header: str | None, reply: Any) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    match reply:
        case {"error": {"details": [*details]}}:
            named = (item.get("retryDelay") for item in details if isinstance(item, dict))
            header = header or str(next(filter(None, named), ""))
    if date := parsedate_tz(header):
        return max(mktime_tz(date) - time.time(), 0)
    seconds = (header or "").strip().removesuffix("s")
    return float(seconds) if seconds.replace(".", "", 1).isdecimal() else None


def scrubbed(key: str, text: str) -> str:
    """Servers quote the key that they refuse."""
    if key:
        text = text.replace(key, secret_shapes.MASK)
    return " ".join(secret_shapes.mask(text).split())[:300]
