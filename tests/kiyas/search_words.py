"""Word search and the first word index against bm25s and qmd, as whole processes.

    python tests/kiyas/search_words.py [--olcek]

qmd is timed if it is on PATH. --olcek times avlu alone, at the usual size and at ten times that.
"""

import itertools
import json
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing import Command, Row, installed, measure, print_table

NOTES = 6500
BM25S_INDEX = """
import pathlib, sys, bm25s, Stemmer
paths = sorted(pathlib.Path(sys.argv[1]).rglob("*.md"))
texts = [path.read_text(encoding="utf-8") for path in paths]
index = bm25s.BM25()
index.index(bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english")))
index.save(sys.argv[2], corpus=[str(path) for path in paths])
"""
BM25S_SEARCH = """
import sys, bm25s, Stemmer
index = bm25s.BM25.load(sys.argv[1], load_corpus=True, mmap=True)
words = bm25s.tokenize(sys.argv[2], stemmer=Stemmer.Stemmer("english"), show_progress=False)
print(index.retrieve(words, k=10, show_progress=False))
"""


class Prose:
    """Made-up text whose words follow Zipf's law, with English stop words and Turkish endings."""

    def __init__(self):
        self.rng = rng = random.Random(1)
        syllables = [
            c + v + e for c in "bcçdfgklmnprsştvyz" for v in "aeıioöuü" for e in ("", "n", "r")
        ]
        roots = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(40_000)]
        self.words = ["the", "of", "and", "to", "in", "is", "that", "for", "it", "with"]
        self.words += [
            rng.choice(roots) + rng.choice(["", "", "ler", "de", "nin"]) for _ in range(150_000)
        ]
        self.weights = list(
            itertools.accumulate(1 / rank for rank in range(2, len(self.words) + 2))
        )

    def text(self, count):
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=count))

    def note(self, number):
        head = f"---\nproject: p{number % 5}\ntags: [{self.text(1)}]\n---\n# {self.text(4)}\n\n"
        link = f"See [[n{self.rng.randrange(number + 1)}|{self.text(2)}]].\n\n"
        sections = (
            f"## {self.text(3)}\n\n{self.text(80)}.\n\n" for _ in range(self.rng.randint(1, 5))
        )
        return head + link + "".join(sections)


def make_vault(root, count):
    prose = Prose()
    for number in range(count):
        path = root / "notes" / f"d{number % (count // 150)}" / f"n{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(prose.note(number), encoding="utf-8")
    time.sleep(0.1)
    return prose


def anlam(root, *args, **options):
    return Command([installed("sistem-anlam"), *args, "--vault", root], **options)


def first_index(root):
    return anlam(root, "dizin", "--sozcuk", before=lambda: shutil.rmtree(root / ".tmp", True))


def rows():
    with tempfile.TemporaryDirectory() as folder:
        root, saved, home = (Path(folder, name) for name in ("vault", "bm25s", "home"))
        prose = make_vault(root, NOTES)
        qmd = shutil.which("qmd")
        env = {name: str(home) for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")}
        builders = {
            "avlu": first_index(root),
            "bm25s": Command([sys.executable, "-c", BM25S_INDEX, root, saved]),
        }
        if qmd:
            argv = [qmd, "collection", "add", root, "--name", "v"]
            builders["qmd"] = Command(argv, env=env, before=lambda: shutil.rmtree(home, True))
        times = measure(builders, rounds=3)
        text, index = (sum(p.stat().st_size for p in root.rglob(g)) for g in ("*.md", "*.sqlite"))
        work = (
            f"first word index, {NOTES:,} notes ({text / 1e6:.0f} MB; index {index / 1e6:.0f} MB)"
        )
        for peer in list(builders)[1:]:
            yield Row(work, peer, times["avlu"], times[peer], 0.5 if peer == "qmd" else None)
        for length in (3, 30):
            query = prose.text(length)
            searches = {
                "avlu": anlam(root, "ara", query, "--sozcuk", "--json"),
                "bm25s": Command([sys.executable, "-c", BM25S_SEARCH, saved, query]),
                **({"qmd": Command([qmd, "search", query, "--json"], env=env)} if qmd else {}),
            }
            times = measure(searches, rounds=15)
            for peer in list(searches)[1:]:
                work = f"`ara --sozcuk`, {NOTES:,} notes, {length} words"
                yield Row(work, peer, times["avlu"], times[peer], 0.33)


def timings_alone(count):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        prose = make_vault(root, count)
        times = measure({"first word index": first_index(root)}, rounds=1)
        queries = [prose.text(4) for _ in range(20)]
        messages = [{"method": "initialize"}] + [
            {"method": "tools/call", "params": {"name": "ara", "arguments": {"soru": query}}}
            for query in queries
        ]
        session = "".join(json.dumps({"jsonrpc": "2.0", "id": 1, **m}) + "\n" for m in messages)

        def edit():
            (root / "notes/d0/n0.md").write_text(prose.note(0), encoding="utf-8")
            time.sleep(0.1)

        commands = {
            "`ara --sozcuk`": anlam(root, "ara", queries[0], "--sozcuk"),
            "the same, after an edit": anlam(root, "ara", queries[0], "--sozcuk", before=edit),
        }
        unchanged = {
            "unchanged `dizin --sozcuk`": anlam(root, "dizin", "--sozcuk"),
            "`durum`": anlam(root, "durum"),
            "`mcp`, start and 20 searches": anlam(root, "mcp", stdin=session.encode()),
        }
        return times | measure(commands, rounds=5) | measure(unchanged, rounds=3)


def print_scaling():
    usual, large = timings_alone(NOTES), timings_alone(NOTES * 10)
    print(f"| Work | {NOTES:,} notes | {NOTES * 10:,} notes |\n|---|---|---|")
    for work in usual:
        cells = (
            f"{t.seconds * 1000:,.0f} ms, {t.megabytes:.0f} MB" for t in (usual[work], large[work])
        )
        print(f"| {work} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print_scaling() if "--olcek" in sys.argv else print_table(rows())
