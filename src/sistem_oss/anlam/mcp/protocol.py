"""The Model Context Protocol over stdio, for tools only, in both of its generations."""

import json
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, NamedTuple, TextIO

from sistem_oss import __version__
from sistem_oss.anlam.mcp.arguments import Json, checked
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError

MESSAGE_LIMIT = 4 * files.MB
_STATELESS = ("2026-07-28",)
_WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "avlu", "version": __version__}
_CACHING = {"ttlMs": 3_600_000, "cacheScope": "public"}
_ONLY_ADDS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}

_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_UNKNOWN_METHOD = -32601
_INVALID_PARAMS = -32602
_UNKNOWN_VERSION = -32022


class Tool(NamedTuple):
    name: str
    description: str
    arguments: Json
    """Each argument's JSON schema."""
    call: Callable[[Json], list[str]]
    """Takes the checked arguments, and returns the blocks of text."""
    required: tuple[str, ...] = ()
    is_read_only: bool = True


class _ProtocolError(Exception):
    def __init__(self, code: int, message: str, **more: object) -> None:
        self.error = {"code": code, "message": message, **more}


def serve(tools: Sequence[Tool], instructions: str, requests: BinaryIO, replies: TextIO) -> None:
    """Answer one message a line until the input ends."""
    server = _Server(tools, instructions)
    while line := requests.readline(MESSAGE_LIMIT):
        if len(line) == MESSAGE_LIMIT and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = requests.readline(MESSAGE_LIMIT)
            reply: object = _refusal(_INVALID_REQUEST, "the message is over the limit of 4 MB")
        else:
            reply = server.reply_to_line(line) if line.strip() else None
        if reply:
            print(json.dumps(reply), file=replies, flush=True)


def _refusal(code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}


class _Server:
    def __init__(self, tools: Sequence[Tool], instructions: str) -> None:
        self._offer = {"capabilities": {"tools": {}}, "instructions": instructions}
        self._tools = {tool.name: tool for tool in tools}
        self._shook_hands = False

    def reply_to_line(self, line: bytes) -> object:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _refusal(_PARSE_ERROR, "the line is not JSON")
        if isinstance(message, list) and message:
            # Version 2025-03-26 allows batches.
            return list(filter(None, map(self._reply, message)))
        return self._reply(message)

    def _reply(self, message: Any) -> Json | None:
        match message:
            case {"method": str(method), "id": str() | int() as number}:
                reply = {"jsonrpc": "2.0", "id": number}
                try:
                    return reply | {"result": self._result(method, message.get("params") or {})}
                except _ProtocolError as failure:
                    return reply | {"error": failure.error}
            case {"method": str()} if "id" not in message:
                return None
            case {"result": _} | {"error": _}:
                return None
        return _refusal(_INVALID_REQUEST, "the message is not a request")

    def _result(self, method: str, params: object) -> Json:
        if not isinstance(params, dict):
            raise _ProtocolError(_INVALID_PARAMS, "params must be an object")
        if method == "initialize":
            self._shook_hands = True
            asked = params.get("protocolVersion")
            version = asked if asked in _WITH_HANDSHAKE else _WITH_HANDSHAKE[0]
            return {"protocolVersion": version, "serverInfo": _SERVER, **self._offer}
        if method not in ("ping", "server/discover", "tools/list", "tools/call"):
            raise _ProtocolError(_UNKNOWN_METHOD, "unknown method")
        meta = params.get("_meta")
        meta = meta if isinstance(meta, dict) else {}
        is_older = method == "ping" or (self._shook_hands and method != "server/discover")
        if is_older and meta.get(f"{_META}protocolVersion", _WITH_HANDSHAKE[0]) in _WITH_HANDSHAKE:
            return self._answer(method, params)
        _check_stateless(meta)
        return {
            **self._answer(method, params),
            **({} if method == "tools/call" else _CACHING),
            "resultType": "complete",
            "_meta": {f"{_META}serverInfo": _SERVER},
        }

    def _answer(self, method: str, params: Json) -> Json:
        if method == "server/discover":
            return {"supportedVersions": [*_STATELESS, *_WITH_HANDSHAKE], **self._offer}
        if method == "tools/list":
            return {"tools": [_described(tool) for tool in self._tools.values()]}
        return self._call(params) if method == "tools/call" else {}

    def _call(self, params: Json) -> Json:
        tool, arguments = self._tools.get(str(params.get("name"))), params.get("arguments") or {}
        if not tool or not isinstance(arguments, dict):
            raise _ProtocolError(_INVALID_PARAMS, "unknown tool, or arguments that are no object")
        try:
            texts, failed = tool.call(checked(tool.arguments, tool.required, arguments)), False
        except AvluError as error:
            texts, failed = [str(error)], True
        except Exception as error:
            # One failed call must not end the session, and its cause may name a private file.
            cli.warn(cli.describe(error))
            texts, failed = ["the tool failed; the server's log has the cause"], True
        return {"content": [{"type": "text", "text": text} for text in texts], "isError": failed}


def _check_stateless(meta: Json) -> None:
    version = meta.get(f"{_META}protocolVersion")
    if isinstance(version, str) and version not in _STATELESS:
        data = {"supported": [*_STATELESS, *_WITH_HANDSHAKE], "requested": version}
        raise _ProtocolError(_UNKNOWN_VERSION, "unsupported protocol version", data=data)
    if not isinstance(version, str) or f"{_META}clientCapabilities" not in meta:
        message = "send initialize first, or protocolVersion and clientCapabilities in _meta"
        raise _ProtocolError(_INVALID_PARAMS, message)


def _described(tool: Tool) -> Json:
    schema = {"type": "object", "properties": tool.arguments, "required": tool.required}
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": schema | {"additionalProperties": False},
        "annotations": {"readOnlyHint": True} if tool.is_read_only else _ONLY_ADDS,
    }
