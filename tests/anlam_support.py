"""What the search tests share: vaults, and a loopback server that plays all three providers."""

import base64
import json
import re
import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from sistem_oss.anlam import cli
from sistem_oss.anlam.providers import http
from support import call, random_text, spawn

KEY = "test" + random_text(24, seed=7)


def note(body, **fields):
    head = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{head}---\n{body}\n" if fields else f"{body}\n"


def anlam(command, vault, *args):
    return call(cli.main, command, *args, "--vault", vault)


def on_a_full_disk(size, *args):
    """Run the command as a process in which no file can grow past `size` bytes."""
    import resource

    return spawn(
        "sistem_oss.anlam",
        *args,
        # The limit would tear bytecode and coverage files too.
        env={"PYTHONDONTWRITEBYTECODE": "1", "COVERAGE_PROCESS_CONFIG": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


def records(vault, query, *flags):
    outcome = anlam("ara", vault, query, "--json", *flags)
    assert outcome.code == 0, outcome.err
    return outcome.json["records"]


def found(vault, query, *flags):
    return [record["source"] for record in records(vault, query, *flags)]


def by_words(vault, query, *flags):
    return found(vault, query, "--sozcuk", *flags)


def embedding(text, dimensions):
    """A bag of words, not normalised. To this model a `car` is an `automobile`."""
    vector = [0.01] + [0.0] * (dimensions - 1)
    text = re.sub(r"(?s)^Instruct:.*?Query:|^task:.*?query:", "", text)
    for word in re.findall(r"\w+", text.lower().replace("automobile", "car")):
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    return vector


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def texts(self):
        if "input" in self.body:
            return self.body["input"]
        return [item["content"]["parts"][0]["text"] for item in self.body.get("requests", ())]


class Reply(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


class FakeProvider(ThreadingHTTPServer):
    """Records all that it receives. `script(request)` may return a `Reply` in place of its own."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.dimensions = 96
        self.script = lambda request: None

    @property
    def texts(self):
        return [text for request in self.requests for text in request.texts]

    @property
    def everything(self):
        return json.dumps([(r.path, r.body) for r in self.requests], ensure_ascii=False)

    def first(self, *replies):
        """Give these replies, and then the usual ones."""
        pending = list(replies)
        self.script = lambda request: pending.pop(0) if pending else None

    def usual(self, request):
        if request.path.endswith(":generateContent"):
            parts = [{"text": "pondering", "thought": True}, {"text": "It is "}, {"text": "apt."}]
            return {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}
        vectors = [embedding(text, self.dimensions) for text in request.texts]
        if request.path.endswith(":batchEmbedContents"):
            return {"embeddings": [{"values": vector} for vector in vectors]}
        packed = (base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors)
        return {"data": [{"index": n, "embedding": v} for n, v in enumerate(packed)][::-1]}

    def settings(self, name):
        version, key = {
            "nebius": ("v1", "NEBIUS_API_KEY"),
            "gemini": ("v1beta", "GEMINI_API_KEY"),
            "openai": ("v1", "BEYIN_ANLAM_ANAHTAR"),
        }[name]
        url = f"{self.address}/{version}"
        return {"BEYIN_ANLAM_SAGLAYICI": name, "BEYIN_ANLAM_URL": url, key: KEY}

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body)
        self.server.requests.append(request)
        reply = self.server.script(request) or Reply(200, self.server.usual(request))
        if not reply.status:
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **dict(reply.headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(name="provider")
def provider_fixture(monkeypatch):
    """A running fake, set up as `nebius`. `provider.use(name)` makes it another."""
    server = FakeProvider()
    thread = threading.Thread(target=server.serve_forever, args=(0.005,))
    thread.start()

    def use(name):
        for variable, value in server.settings(name).items():
            monkeypatch.setenv(variable, value)

    server.use = use
    use("nebius")
    monkeypatch.setenv("BEYIN_ANLAM_MODEL", "small")
    monkeypatch.setattr(http, "FIRST_DELAY_SECONDS", 0.001)
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


def many_notes(count):
    return {f"n{n}.md": f"Entry word{n} about topic{n % 7}.\n" for n in range(count)}
