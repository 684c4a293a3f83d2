"""Times sistem-puanla against one process a question, and four commands at ten times the size.

python tests/kiyas/measurement_speed.py [SET | --growth]
SET is a folder with notlar.jsonl and sorular.jsonl. Without it, notes and questions are synthetic.
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measurement_data import public_vault, read_rows, run, synthetic_notes, write_notes
from timing import Command, Row, Timing, installed, measure, print_table

QUESTIONS = 1500
SAMPLED = 30


def rows(public=None):
    with tempfile.TemporaryDirectory() as folder:
        if public:
            vault, questions = _padded(Path(folder), Path(public), 2000)
        else:
            vault, questions = _vault_and_questions(Path(folder), 2000, QUESTIONS)
        commands = {"ours": _puanla(vault, questions)}
        for row in random.Random(0).sample(read_rows(questions), SAMPLED):
            search = ["ara", row["soru"], "--vault", vault, "--sozcuk", "--json"]
            commands[row["id"]] = Command([installed("sistem-anlam"), *search])
        times = measure(commands, rounds=5)
    ours = times.pop("ours")
    theirs = Timing(
        sum(one.seconds for one in times.values()) * QUESTIONS / SAMPLED,
        max(one.megabytes for one in times.values()),
    )
    peer = f"one `ara` a question (scaled from {SAMPLED})"
    yield Row("`sistem-puanla`, 1,500 questions, 2,000 notes", peer, ours, theirs, 0.02)


def growth():
    print("| Work | Usual size | Ten times | Time grows |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_commands(Path(folder, str(scale)), scale) for scale in (1, 10))
        for work in small:
            times = measure({1: small[work], 10: large[work]}, rounds=2)
            cells = " | ".join(f"{t.seconds:.2f} s, {t.megabytes:.0f} MB" for t in times.values())
            print(f"| {work} | {cells} | {times[10].seconds / times[1].seconds:.1f}x |", flush=True)


def _commands(root, scale):
    vault, questions = _vault_and_questions(root, 6500 * scale, QUESTIONS * scale)
    _commit_history(vault, 100 * scale)
    # Any result of the right size will do, and a small vault gives one quickly.
    small = write_notes(root / "small", synthetic_notes(200))
    run("sistem-puanla", "--vault", small, "--sorular", questions, "--sonuclar", root / "first")
    [result] = (root / "first").glob("*.json")
    unsorted, copy = questions.read_bytes(), root / "copy.jsonl"
    few = root / "few.jsonl"
    few.write_bytes(b"".join(random.Random(0).sample(unsorted.splitlines(True), QUESTIONS)))
    return {
        "`sistem-puanla`, 1,500 questions, 6,500 notes (x10 notes)": _puanla(vault, few),
        "`sistem-karne`, 6,500 notes, 100 commits": Command(
            [installed("sistem-karne"), "--vault", vault, "--puan-sonucu", result]
        ),
        "`sistem-uret`, 6,500 notes": Command([installed("sistem-uret"), "--vault", vault]),
        "`sistem-ayir`, 1,500 questions": Command(
            [installed("sistem-ayir"), "--sorular", copy, "--sonuc", result],
            before=lambda: copy.write_bytes(unsorted),
        ),
    }


def _vault_and_questions(root, notes, count):
    vault, questions = write_notes(root / "vault", synthetic_notes(notes)), root / "q.jsonl"
    run("sistem-uret", "--vault", vault, "--adet", count, "--cikti", questions)
    return vault, questions


def _padded(root, public, notes):
    """A public set, filled up with notes of its own sentences in random order."""
    vault, questions = public_vault(public, root / "vault"), root / "q.jsonl"
    texts = [row["metin"] for row in read_rows(public / "notlar.jsonl")]
    sentences, rng = ". ".join(texts).split(". "), random.Random(0)
    numbers = range(notes - len(texts))
    write_notes(vault, ((f"notes/f{n}.md", ". ".join(rng.sample(sentences, 6))) for n in numbers))
    asked = itertools.islice(itertools.cycle(read_rows(public / "sorular.jsonl")), QUESTIONS)
    questions.write_text("".join(json.dumps(row | {"id": n}) + "\n" for n, row in enumerate(asked)))
    return vault, questions


def _commit_history(vault, commits):
    """The notes arrive in `commits` equal parts."""
    notes = sorted(vault.rglob("*.md"))
    random.Random(0).shuffle(notes)
    script = []
    for number in range(commits):
        when = 1_700_000_000 + number * 3600
        script.append(f"commit refs/heads/main\ncommitter t <t@t.invalid> {when} +0000\ndata 0\n")
        for path in notes[number::commits]:
            script.append(f"M 644 inline {path.relative_to(vault).as_posix()}\ndata 0\n")
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=vault, check=True)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=vault, input="".join(script).encode(), check=True
    )


def _puanla(vault, questions):
    return Command([installed("sistem-puanla"), "--vault", vault, "--sorular", questions])


if __name__ == "__main__":
    growth() if "--growth" in sys.argv else print_table(rows(*sys.argv[1:]))
