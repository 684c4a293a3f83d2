"""Checks sistem-puanla's figures against ir_measures, through the --trec export.

python tests/kiyas/measurement_oracle.py SET...   (folders with notlar.jsonl and sorular.jsonl)
"""

import json
import sys
import tempfile
from pathlib import Path

import ir_measures
from ir_measures import RR, Success

from measurement_data import public_vault, run


def largest_gap(folder, k):
    measures = {"hit@1": Success @ 1, "hit@3": Success @ 3, "hit@k": Success @ k}
    measures["mrr"] = RR @ max(k, 10)
    with tempfile.TemporaryDirectory() as scratch:
        vault, trec = public_vault(folder, Path(scratch, "vault")), Path(scratch, "trec")
        flags = ("--sorular", folder / "sorular.jsonl", "--k", k, "--trec", trec, "--json")
        ours = json.loads(run("sistem-puanla", "--vault", vault, *flags))["ozet"]["genel"]
        theirs = ir_measures.calc_aggregate(
            measures.values(),
            ir_measures.read_trec_qrels(str(trec / "qrels.txt")),
            ir_measures.read_trec_run(str(trec / "run.txt")),
        )
    gap = max(abs(ours[name] - theirs[measure]) for name, measure in measures.items())
    figures = " | ".join(f"{ours[name]:.4f}" for name in measures)
    print(f"| {folder.name} | {k} | {figures} | {gap:.0e} |")
    return gap


if __name__ == "__main__":
    print("| Set | k | hit@1 | hit@3 | hit@k | MRR | Largest gap |\n|---|---|---|---|---|---|---|")
    sys.exit(max(largest_gap(Path(name), k) for name in sys.argv[1:] for k in (5, 20)) > 1e-9)
