"""Posting JSON to a provider: no redirects, retries that honour its delay, no key in any error."""

from __future__ import annotations

import http.client
import json
import time
from urllib.parse import SplitResult, unquote, urlsplit

from sistem_oss.anlam.providers import errors
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TIMEOUT_SECONDS = 300
FIRST_DELAY_SECONDS = 0.5
_REPLY_LIMIT = 64 * files.MB


class Server:
    def __init__(
        self, name: str, base: str, headers: dict[str, str], key: str, is_local: bool
    ) -> None:
        self.name = name
        self.base = base
        self.headers = headers
        self.key = key
        self.is_local = is_local


def post(server: Server, route: str, body: object, patience: float) -> Any:
    """The parsed reply. Waits between tries add up to at most `patience` seconds."""
    payload = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    backoff = FIRST_DELAY_SECONDS
    # A server that names its delay is working, and is given more tries than one that fails.
    tries_left = 5.0
    while True:
        try:
            return _exchange(server, route, payload)
        except errors.TransientError as error:
            delay = backoff if error.delay is None else error.delay
            # Ollama answers 500 whenever one text makes the model yield NaN.
            is_crash = error.status == 500 and error.delay is None
            tries_left -= 2 if is_crash else 1 if error.delay is None else 0.5
            if delay > patience or tries_left <= 0:
                if is_crash:
                    raise errors.CrashError(str(error)) from None
                asked = f" (it asks to wait {delay:.0f} s)" if error.delay else ""
                raise AvluError(f"{error}{asked}; try again later") from None
        time.sleep(delay)
        patience -= delay
        backoff *= 2


def _exchange(server: Server, route: str, payload: bytes) -> Any:
    address = urlsplit(server.base + route)
    connection = _connection(address, server.is_local)
    headers = {"Content-Type": "application/json", "User-Agent": "avlu", **server.headers}
    try:
        connection.request("POST", address.path, payload, headers)
        response = connection.getresponse()
        content = response.read(_REPLY_LIMIT + 1)
        if response.length and len(content) <= _REPLY_LIMIT:
            raise http.client.IncompleteRead(b"")
    except (ConnectionResetError, BrokenPipeError, http.client.IncompleteRead):
        raise errors.TransientError(f"{server.name} dropped the connection") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = errors.scrubbed(server.key, getattr(error, "strerror", None) or str(error))
        raise AvluError(f"cannot reach {server.name} at {address.netloc}: {cause}") from None
    finally:
        connection.close()
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        reply = None
    if response.status != 200 or (isinstance(reply, dict) and reply.get("error")):
        raise errors.from_reply(
            server.name, server.key, response, reply, content.decode(errors="replace")
        )
    if reply is None:
        raise AvluError(f"{server.name} sent a reply that is not JSON, or is over 64 MB")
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
