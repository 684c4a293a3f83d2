"""MRR@10 of word search against bm25s with Snowball, and of the other modes with --karma.

    python tests/kiyas/search_quality.py SET... [--karma]

A set is a folder with `sorular.jsonl` and either `notlar.jsonl` ({"yol", "metin"} a line) or a
vault named `kasa`. --karma embeds the sets through the provider that the environment names.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path

import bm25s
import Stemmer

from sistem_oss.anlam import cli
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def make_vault(source, root):
    if (source / "kasa").is_dir():
        shutil.copytree(source / "kasa", root, dirs_exist_ok=True)
        return
    for row in lines(source / "notlar.jsonl"):
        (root / row["yol"]).parent.mkdir(parents=True, exist_ok=True)
        (root / row["yol"]).write_text(row["metin"], encoding="utf-8")


def by_bm25s(root, queries):
    paths = sorted(root.rglob("*.md"))
    texts = [f"{path.stem}\n{path.read_text(encoding='utf-8')}" for path in paths]
    is_turkish = sum(text.count(" ve ") - text.count(" and ") for text in texts) > 0
    language = "turkish" if is_turkish else "english"
    options = {"stopwords": language, "stemmer": Stemmer.Stemmer(language), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    found, _ = index.retrieve(bm25s.tokenize(queries, **options), k=10, show_progress=False)
    return [[paths[n].relative_to(root).as_posix() for n in row] for row in found]


def by_avlu(root, queries, mode, fusion=None):
    with Searcher(Vault(root)) as searcher:
        answers = list(searcher.search([Query(text) for text in queries], mode, 10, fusion))
    if failure := next(filter(None, (a.error or a.degraded for a in answers)), None):
        raise SystemExit(failure)
    return [[hit.source for hit in answer.hits] for answer in answers]


def mrr(rankings, questions):
    return 100 * statistics.mean(
        next((1 / rank for rank, path in enumerate(found, 1) if path in question["beklenen"]), 0)
        for found, question in zip(rankings, questions, strict=True)
    )


def measure(source, with_vectors):
    questions = lines(source / "sorular.jsonl")
    queries = [question["soru"] for question in questions]
    with tempfile.TemporaryDirectory() as folder:
        make_vault(source, root := Path(folder))
        rankings = {"bm25s": by_bm25s(root, queries), "sozcuk": by_avlu(root, queries, "sozcuk")}
        if with_vectors:
            os.environ["XDG_STATE_HOME"] = str(root / ".state")
            if cli.main(["dizin", "--vault", folder]):
                raise SystemExit(2)
            rankings["anlam"] = by_avlu(root, queries, "anlam")
            for fusion in ("rrf", "toplam"):
                rankings[f"karma, {fusion}"] = by_avlu(root, queries, "karma", fusion)
    return {name: mrr(ranking, questions) for name, ranking in rankings.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--karma", action="store_true")
    args = parser.parse_args()
    table = {source.name: measure(source, args.karma) for source in args.sets}
    methods = list(next(iter(table.values())))
    table["mean"] = {m: statistics.mean(row[m] for row in table.values()) for m in methods}
    print(f"| Set | {' | '.join(methods)} |\n|---|{'---|' * len(methods)}")
    for name, row in table.items():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row.values())} |")
