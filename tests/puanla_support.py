"""A small vault, a scripted search tool, and result files made without running anything."""

import json
import shlex
import sys
from pathlib import Path

from sistem_oss.puanla import cli
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results import outcome, result_file
from support import call, write

NOTES = {
    "notes/a.md": "# Backups\nThe nightly backup goes to cold storage.\n",
    "notes/b.md": "# Deploys\nRoll a release back with the previous image.\n",
    "notes/Çay.md": "# Çay\nDemlik yirmi dakika bekler.\n",
    "notes/old.md": "---\nstatus: retired\n---\nThe nightly backup goes to tape.\n",
}

# Each question's text is a key of replies.json. Its list has one reply a call, the last for ever.
TOOL = """
import json, os, sys, time
here = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(here, "calls.jsonl"), "a+", encoding="utf-8") as log:
    log.write(json.dumps(sys.argv[1:]) + "\\n")
    log.seek(0)
    turn = log.readlines().count(json.dumps(sys.argv[1:]) + "\\n")
with open(os.path.join(here, "replies.json"), encoding="utf-8") as file:
    scripted = json.load(file)
replies = next((scripted[word] for word in sys.argv[1:] if word in scripted), [[]])
reply = replies[min(turn, len(replies)) - 1]
if isinstance(reply, list):
    reply = {"records": [{"source": path} for path in reply]}
if "sleep" in reply:
    time.sleep(reply["sleep"])
if "fail" in reply:
    sys.exit(reply["fail"])
print(reply["raw"] if "raw" in reply else json.dumps(reply))
"""


def question(id, expected=("notes/a.md",), **fields):
    return {"id": id, "soru": id, "beklenen": list(expected), "tur": "kelime", **fields}


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def at_rank(rank, path="notes/a.md"):
    """Sources with `path` at `rank`, or without it for `None`."""
    return [f"notes/x{n}.md" for n in range((rank or 3) - 1)] + ([path] if rank else [])


def judged(sources=(), expected=("notes/a.md",), forbidden=(), k=5, id="q", kind="kelime", **more):
    asked = Question(id, id, None, list(expected), list(forbidden), kind)
    return outcome.judge(asked, outcome.Answer(sources, **more), k)


def write_result(path, outcomes, k=5, **keys):
    rows = [result_file.row(one, k) for one in outcomes]
    document = {"surum": 1, "zaman": "2026-11-07T09:30:00+03:00", "yontem": "sozcuk", "k": k}
    write(path.parent, {path.name: json.dumps({**document, "sorular": rows, **keys})})
    return path


class Bench:
    """A vault, a question file and a results folder, under a path with a space and an accent."""

    def __init__(self, root, notes=NOTES):
        self.root = root / "iş yeri"
        self.vault = write(self.root / "kasa", notes)
        self.questions = self.root / "sorular.jsonl"
        self.folder = self.root / "sonuclar"
        self._tool_folder = self.root

    def ask(self, *rows):
        write(self.root, {"sorular.jsonl": json_lines(rows)})

    def tool(self, replies, path="tool.py", arguments="{soru}"):
        """Install the scripted tool, and return the flags that measure it as a command."""
        script = self.root / path
        self._tool_folder = script.parent
        write(script.parent, {script.name: TOOL, "replies.json": json.dumps(replies)})
        return "--komut", f"{shlex.join([sys.executable, '-S', str(script)])} {arguments}"

    def calls(self):
        log = self._tool_folder / "calls.jsonl"
        return read_rows(log) if log.exists() else []

    def arguments(self, *flags):
        return "--vault", self.vault, "--sorular", self.questions, "--sonuclar", self.folder, *flags

    def run(self, *flags):
        return call(cli.main, *self.arguments(*flags))

    def saved(self):
        return sorted(self.folder.glob("*.json"))
