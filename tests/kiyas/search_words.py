"""Word search and the first word index against bm25s and qmd, as whole processes.

    python tests/kiyas/search_words.py [--kasa DIR | --olcek]

--kasa times a copy of a real vault, such as obsidian-community/obsidian-hub, in place of made-up
notes. qmd is timed if it is on PATH. --olcek times avlu alone, at two sizes.
"""

import argparse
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
QUESTIONS = (
    "kanban board",
    "which plugin lets me sync my notes with a github repository automatically",
    "how can I use templates to create a daily note in Obsidian",
)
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


def rows(real=None):
    with tempfile.TemporaryDirectory() as folder:
        root, saved, home = (Path(folder, name) for name in ("vault", "bm25s", "home"))
        if real:
            shutil.copytree(real, root, ignore=shutil.ignore_patterns(".git", ".tmp"))
            queries = QUESTIONS
        else:
            queries = map(make_vault(root, NOTES).text, (3, 12, 30))
        notes = sorted(root.rglob("*.md"))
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
        sizes = f"{text / 1e6:.0f} MB; index {index / 1e6:.0f} MB"
        work = f"first word index, {len(notes):,} notes ({sizes})"
        for peer in list(builders)[1:]:
            yield Row(work, peer, times["avlu"], times[peer], 0.5)
        for query in queries:
            searches = {
                "avlu": anlam(root, "ara", query, "--sozcuk", "--json"),
                "bm25s": Command([sys.executable, "-c", BM25S_SEARCH, saved, query]),
                **({"qmd": Command([qmd, "search", query, "--json"], env=env)} if qmd else {}),
            }
            times = measure(searches, rounds=15)
            for peer in list(searches)[1:]:
                work = f"`ara --sozcuk`, {len(notes):,} notes, {len(query.split())} words"
                yield Row(work, peer, times["avlu"], times[peer], 0.25)
        yield after_an_edit(root, notes, query)


def after_an_edit(root, notes, query):
    """Each edit adds a sentence and a link to another note."""
    rng = random.Random(2)

    def edit():
        with rng.choice(notes).open("a", encoding="utf-8") as file:
            file.write(
                f"\nAdded on day {rng.randrange(99)}: [[{rng.choice(notes).stem}|see this]].\n"
            )
        time.sleep(0.1)

    search = ("ara", query, "--sozcuk", "--json")
    times = measure({"edit": anlam(root, *search, before=edit), "none": anlam(root, *search)}, 15)
    work = f"`ara --sozcuk` after an edit, {len(notes):,} notes"
    return Row(work, "the same with no edit", times["edit"], times["none"], 1.5)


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

        edited = after_an_edit(root, sorted(root.rglob("*.md")), queries[0])
        times |= {"`ara --sozcuk`": edited.theirs, "the same, after an edit": edited.ours}
        unchanged = {
            "unchanged `dizin --sozcuk`": anlam(root, "dizin", "--sozcuk"),
            "`durum`": anlam(root, "durum"),
            "`mcp`, start and 20 searches": anlam(root, "mcp", stdin=session.encode()),
        }
        return times | measure(unchanged, rounds=3)


def print_scaling():
    usual, large = timings_alone(NOTES), timings_alone(NOTES * 10)
    print(f"| Work | {NOTES:,} notes | {NOTES * 10:,} notes |\n|---|---|---|")
    for work in usual:
        cells = (
            f"{t.seconds * 1000:,.0f} ms, {t.megabytes:.0f} MB" for t in (usual[work], large[work])
        )
        print(f"| {work} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kasa", type=Path)
    parser.add_argument("--olcek", action="store_true")
    args = parser.parse_args()
    print_scaling() if args.olcek else print_table(rows(args.kasa))
