"""The smallest orchestrator: it opens a lane, lets a writer work, and asks the gate.

Run it to add one verdict to defter.jsonl. A real writer would be an agent.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON = shlex.quote(Path(sys.executable).as_posix())
PROJECT = {
    "price.py": "def total(amounts):\n    return max(amounts)\n",
    "test_price.py": (
        "from price import total\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
    ),
}
CONTRACT = f"""\
## Maddeler
1. `total` adds the amounts up.
   komut: {PYTHON} -c "from price import total; assert total([1, 1]) == 2"

```bitti
{PYTHON} -m pytest -q
```
"""


def fix_the_source(worktree):
    (worktree / "price.py").write_text("def total(amounts):\n    return sum(amounts)\n")


def run_lane(writer, ledger):
    """The gate's exit code: 0 to accept the work, 1 to reject it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job, worktree, contract = (Path(folder, name) for name in ("job", "work", "contract.md"))
        worktree.mkdir()
        contract.write_text(CONTRACT, encoding="utf-8")
        for name, text in PROJECT.items():
            (worktree / name).write_text(text)
        git = ["git", "-c", "user.name=lane", "-c", "user.email=lane@example.invalid"]
        for args in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start", "--no-gpg-sign"]):
            subprocess.run([*git, *args], cwd=worktree, check=True)

        gate = [sys.executable, "-m", "sistem_oss.akis.kapi"]
        options = ["--sahiplik", "*.py", "--sozlesme", contract]
        subprocess.run([*gate, "ac", job, worktree, *options], check=True)
        writer(worktree)
        return subprocess.run([*gate, "hukum", job, worktree, "--defter", ledger]).returncode


if __name__ == "__main__":
    sys.exit(run_lane(fix_the_source, Path(__file__).resolve().with_name("defter.jsonl")))
