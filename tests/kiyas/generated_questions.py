"""Whether generated questions rank the word search above weakened ones, as written ones do.

python tests/kiyas/generated_questions.py FOLDER...
A folder is a vault, or a set with notlar.jsonl and sorular.jsonl. The figures are MRR@10, and a
star marks a difference from sozcuk that the paired test puts beyond noise.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from measurement_data import PlainSearch, exact_words, public_vault, read_rows, run
from sistem_oss.anlam.text import terms
from sistem_oss.kasa import contents
from sistem_oss.kasa.vault import Vault
from sistem_oss.puanla.results import confidence, metrics, outcome


def weakened_searches(vault):
    notes = [note for note in contents.load(Vault(vault)).notes.values() if note.live]
    titles = {note.path: f"{note.title} {Path(note.path).stem}" for note in notes}
    texts = {note.path: f"{titles[note.path]} {note.body}" for note in notes}
    return [
        PlainSearch(texts, exact_words),
        PlainSearch(titles, lambda text: list(map(terms.stem, terms.split(text)))),
    ]


def compare(name, vault, questions, searches, kinds):
    result = json.loads(run("sistem-puanla", "--vault", vault, "--sorular", questions, "--json"))
    pairs = [
        p for p in zip(read_rows(questions), result["sorular"], strict=True) if p[0]["beklenen"]
    ]
    for kind in kinds:
        if not (chosen := [pair for pair in pairs if kind in ("all", pair[0]["tur"])]):
            continue
        ours = [1 / got["sira"] if got["sira"] else 0 for _, got in chosen]
        cells = [f"{metrics.mean(ours):.3f}"]
        for search in searches:
            ranks = (outcome.first_rank(row["beklenen"], search(row["soru"])) for row, _ in chosen)
            theirs = [1 / rank if rank else 0 for rank in ranks]
            p_value = confidence.paired_p_value([a - b for a, b in zip(ours, theirs, strict=True)])
            cells.append(f"{metrics.mean(theirs):.3f}{'*' * (p_value < confidence.SIGNIFICANCE)}")
        print(f"| {name}, {kind} | {len(chosen)} | {' | '.join(cells)} |", flush=True)


def main(folders):
    print(
        "| Questions | n | sozcuk | No folding or stemming | Titles only |\n|---|---|---|---|---|"
    )
    for folder in map(Path, folders):
        with tempfile.TemporaryDirectory() as scratch:
            vault, generated = Path(scratch, "vault"), Path(scratch, "q.jsonl")
            is_set = (folder / "notlar.jsonl").exists()
            (public_vault if is_set else shutil.copytree)(folder, vault)
            searches = weakened_searches(vault)
            if is_set:
                compare(
                    f"{folder.name} written", vault, folder / "sorular.jsonl", searches, ["all"]
                )
            run("sistem-uret", "--vault", vault, "--cikti", generated)
            kinds = ["all"] if is_set else ["all", "kelime", "anlam"]
            compare(f"{folder.name} generated", vault, generated, searches, kinds)


if __name__ == "__main__":
    main(sys.argv[1:])
