"""Posting JSON to a provider: no redirects, retries that honour its delay, no key in any error."""

from __future__ import annotations

import http.client
import json
import time
from urllib.parse import SplitResult, unquote, urlsplit

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import secret_shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sistem_oss.anlam.providers import Provider

TIMEOUT_SECONDS = 300
FIRST_DELAY_SECONDS = 0.5
_REPLY_LIMIT = 64 * files.MB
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


class _PassingError(AvluError):
    def __init__(self, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.delay = delay


def post(provider: Provider, route: str, body: object, patience: float) -> Any:
    """The parsed reply. Waits between tries add up to at most `patience` seconds."""
    payload = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    backoff = FIRST_DELAY_SECONDS
    # A server that names its delay is working, and is given more tries than one that fails.
    tries_left = 5.0
    while True:
        try:
            return _exchange(provider, route, payload)
        except _PassingError as error:
            delay = backoff if error.delay is None else error.delay
            tries_left -= 1 if error.delay is None else 0.5
            if delay > patience or tries_left <= 0:
                asked = f" (it asks to wait {delay:.0f} s)" if error.delay else ""
                raise AvluError(f"{error}{asked}; try again later") from None
        time.sleep(delay)
        patience -= delay
        backoff *= 2


def _exchange(provider: Provider, route: str, payload: bytes) -> Any:
    address = urlsplit(provider.base + route)
    connection = _connection(address, provider.is_local)
    headers = {"Content-Type": "application/json", "User-Agent": "avlu", **provider.headers()}
    try:
        connection.request("POST", address.path, payload, headers)
        response = connection.getresponse()
        content = response.read(_REPLY_LIMIT + 1)
        if response.length and len(content) <= _REPLY_LIMIT:
            raise http.client.IncompleteRead(b"")
    except (ConnectionResetError, BrokenPipeError, http.client.IncompleteRead):
        raise _PassingError(f"{provider.name} dropped the connection") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = _scrubbed(provider, getattr(error, "strerror", None) or str(error))
        raise AvluError(f"cannot reach {provider.name} at {address.netloc}: {cause}") from None
    finally:
        connection.close()
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        reply = None
    if response.status != 200 or (isinstance(reply, dict) and reply.get("error")):
        raise _failure(provider, response, reply, content.decode(errors="replace"))
    if reply is None:
        raise AvluError(f"{provider.name} sent a reply that is not JSON, or is over 64 MB")
    return reply


def _connection(address: SplitResult, is_local: bool) -> http.client.HTTPConnection:
    host = address.hostname or ""
    if address.scheme == "http":
        return http.client.HTTPConnection(host, address.port or 80, timeout=TIMEOUT_SECONDS)
    import base64
    from urllib.request import getproxies, proxy_bypass

    through = None if is_local or proxy_bypass(host) else getproxies().get("https")
    if not through:
        return http.client.HTTPSConnection(host, address.port or 443, timeout=TIMEOUT_SECONDS)
    proxy = urlsplit(through if "://" in through else f"http://{through}")
    tunnel = http.client.HTTPSConnection(
        proxy.hostname or "", proxy.port or 80, timeout=TIMEOUT_SECONDS
    )
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password}").encode()).decode()
    tunnel.set_tunnel(
        host,
        address.port or 443,
        {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {},
    )
    return tunnel


def _failure(
    provider: Provider, response: http.client.HTTPResponse, reply: Any, text: str
) -> AvluError:
    status = response.status
    match reply:
        case {"error": {"message": said}} | {"error": said} | {"detail": said} | {"message": said}:
            pass
        case _:
            said = text
    message = (
        f"{provider.name} answered {status}: {_scrubbed(provider, str(said)) or response.reason}"
    )
    if 300 <= status < 400:
        return AvluError(f"{provider.name} answered {status}, and redirects are not followed")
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
        return _PassingError(message, _delay(response.getheader("Retry-After"), reply))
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


def _scrubbed(provider: Provider, text: str) -> str:
    """Servers quote the key that they refuse."""
    if provider.key:
        text = text.replace(provider.key, secret_shapes.MASK)
    return " ".join(secret_shapes.mask(text).split())[:300]
