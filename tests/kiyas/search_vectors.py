"""`ara` against NumPy over a memory map and a flat FAISS index, as whole processes.

    python tests/kiyas/search_vectors.py [CHUNKSxDIMENSIONS ...]

All three ask the same loopback provider for the query's vector. The vectors are synthetic: a
shared direction, topics, and noise whose spectrum falls as that of real embeddings does. A note has
four chunks. Recall@10 is taken over 100 queries, against an exact scan.
"""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import faiss
import numpy as np

from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from timing import Command, Row, installed, measure, print_table

SIZES = ((2_000, 4096), (20_000, 4096), (100_000, 1536))
QUERIES = 100
PER_NOTE = 4
ASK = """
import base64, json, os, sys, urllib.request, numpy as np
body = json.dumps({"model": "m", "input": [sys.argv[2]], "encoding_format": "base64"}).encode()
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
reply = json.load(opener.open(os.environ["BEYIN_ANLAM_URL"] + "/embeddings", body))
query = np.frombuffer(base64.b64decode(reply["data"][0]["embedding"]), np.float32)
"""
NUMPY = f"""{ASK}
scores = np.load(sys.argv[1], mmap_mode="r") @ query
best = np.argpartition(-scores, 40)[:40]
print(best[np.argsort(-scores[best])])
"""
FAISS = f"""{ASK}
import faiss
print(faiss.read_index(sys.argv[1]).search(query[None], 40))
"""


def make_vectors(count, dimensions):
    rng = np.random.default_rng(1)

    def normal(*shape):
        return rng.standard_normal(shape, np.float32)

    rank = 512
    basis = normal(rank, dimensions) / np.sqrt(np.arange(5, rank + 5, dtype=np.float32))[:, None]
    topics = normal(count // 50, rank)
    latent = 0.7 * topics[rng.integers(len(topics), size=count)] + 0.7 * normal(count, rank)
    vectors = latent @ basis
    vectors += normal(count, dimensions) + 2 * normal(dimensions)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def serve(vectors):
    """A provider that answers the text `row N` with vector N."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            found = (vectors[int(re.search(r"row (\d+)", text)[1])] for text in texts)
            data = [{"embedding": base64.b64encode(vector.tobytes()).decode()} for vector in found]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def make_vault(root, chunks):
    filler = "Some words that stand for the text of a chunk. " * 15
    for note in range(chunks // PER_NOTE):
        path = root / f"d{note // 150}" / f"{note}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        numbers = range(note * PER_NOTE, (note + 1) * PER_NOTE)
        path.write_text("".join(f"## Part\n\nrow {n} {filler}\n\n" for n in numbers))


def recall(root, vectors, chunks):
    queries = [Query(f"row {chunks + n}") for n in range(QUERIES)]
    by_note = (vectors[chunks:] @ vectors[:chunks].T).reshape(QUERIES, -1, PER_NOTE).max(axis=2)
    with Searcher(Vault(root)) as searcher:
        found = [
            {int(Path(h.source).stem) for h in a.hits}
            for a in searcher.search(queries, "anlam", 10)
        ]
    return np.mean(
        [len(f & set(np.argsort(-s)[:10])) / 10 for f, s in zip(found, by_note, strict=True)]
    )


def compare(folder, chunks, dimensions):
    root, matrix, flat = folder / "vault", folder / "vectors.npy", folder / "flat.faiss"
    vectors = make_vectors(chunks + QUERIES, dimensions)
    make_vault(root, chunks)
    np.save(matrix, vectors[:chunks])
    index = faiss.IndexFlatIP(dimensions)
    index.add(vectors[:chunks])
    faiss.write_index(index, str(flat))
    server = serve(vectors)
    env = {
        "BEYIN_ANLAM_SAGLAYICI": "openai",
        "BEYIN_ANLAM_URL": f"http://127.0.0.1:{server.server_port}/v1",
        "BEYIN_ANLAM_MODEL": "m",
        "BEYIN_VAULT": str(root),
        "XDG_STATE_HOME": str(folder / "state"),
    }
    ours, query = installed("sistem-anlam"), f"row {chunks}"
    with mock.patch.dict(os.environ, env):
        subprocess.run([ours, "dizin"], check=True, stdout=subprocess.DEVNULL)
        peers = {
            "NumPy memory map": Command([sys.executable, "-c", NUMPY, matrix, query]),
            "FAISS flat": Command([sys.executable, "-c", FAISS, flat, query]),
        }
        alone = {"unchanged dizin": Command([ours, "dizin"]), "durum": Command([ours, "durum"])}
        times = measure({"avlu": Command([ours, "ara", query, "--json"]), **peers, **alone})
        work = f"`ara`, {chunks:,} x {dimensions:,}, recall@10 {recall(root, vectors, chunks):.3f}"
    server.shutdown()
    for name in alone:
        print(f"{name}, {chunks:,} chunks: {times[name].seconds * 1000:.0f} ms", file=sys.stderr)
    return [Row(work, peer, times["avlu"], times[peer], 0.5) for peer in peers]


def rows(sizes=SIZES):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            yield from compare(Path(folder), *size)


if __name__ == "__main__":
    print_table(rows([tuple(map(int, size.split("x"))) for size in sys.argv[1:]] or SIZES))
