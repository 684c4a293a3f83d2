"""`sistem-vaka` killed, interrupted, or unable to write: nothing is lost or paid for twice."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import support
from sistem_oss.akis.vaka import main, results
from sistem_oss.ortak import files

pytestmark = support.posix_only

# Counts its calls, and on each first runs the file `next`, where a test puts what goes wrong.
REVIEWER = """\
cd "$(dirname "$0")"
echo call >> calls
calls=$(($(wc -l < calls)))
. ./next
echo "Karar: ONAY"
"""
ARGS = ["--json", "--cikti", "out", "--adet", "3", "--", "sh", "review.sh", "calls"]
REVIEWS = 6


@pytest.fixture(autouse=True)
def earlier_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    support.write(tmp_path, {"review.sh": REVIEWER, "next": "", "calls": ""})
    os.mkdir("out")
    now = datetime.now(UTC).isoformat()
    results.save("out", {"surum": 1, "zaman": now, "yakalama": 1, "yanlis_alarm": 0})
    yield
    assert results.latest(tmp_path / "out").value == 1


def calls():
    return Path("calls").read_text().count("call")


def journal():
    [path] = Path("out").glob("yarim-*.json")
    return path


def stop_at_call(number, name="KILL", before=""):
    Path("next").write_text(
        f"{before}\nif [ $calls = {number} ]; then echo $$ > pid; kill -{name} $PPID; "
        f"{'exit' if name == 'KILL' else 'sleep 60'}; fi"
    )
    return support.spawn("sistem_oss.akis.vaka", *ARGS)


def finish():
    """Run to the end with a sound reviewer, and say how many calls that took."""
    Path("next").write_text("")
    before = calls()
    outcome = support.call(main, *ARGS)
    assert (outcome.json["yanlis_alarm"], len(outcome.json["vakalar"])) == (0, 3)
    assert not list(Path("out").glob("yarim-*"))
    return calls() - before


def test_a_killed_run_resumes_and_a_finished_one_starts_afresh():
    assert stop_at_call(5).code == -signal.SIGKILL
    assert finish() == 2
    assert finish() == REVIEWS


def test_kills_at_random_moments_lose_at_most_the_answer_under_way():
    chance = random.Random(6)
    for _ in range(3):
        before = calls()
        # The second call waits for the kill, so that the run never finishes first.
        wait = "for _ in $(seq 500); do kill -0 $PPID || break; sleep 0.01; done"
        Path("next").write_text(f"if [ $calls -gt {before + 1} ]; then {wait}; fi")
        with subprocess.Popen([sys.executable, "-m", "sistem_oss.akis.vaka", *ARGS]) as run:
            while calls() == before and run.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.03))
            run.kill()
        # A reviewer that was just starting still has to count its call.
        time.sleep(0.1)
    saved = sum(len(json.loads(p.read_bytes())["yanitlar"]) for p in Path("out").glob("yarim-*"))
    assert calls() - 3 <= saved
    assert finish() == REVIEWS - saved


def test_ctrl_c_ends_the_reviewer_quietly_and_saves_no_answer_for_it():
    assert stop_at_call(3, "INT") == (130, "", "")
    assert support.has_ended(int(Path("pid").read_text()))
    assert not list(Path().glob("review-*"))
    assert finish() == 4


def test_calls_that_crashed_are_made_again():
    stop_at_call(4, before="[ $calls = 2 ] && exit 1")
    assert finish() == 4


def test_an_edited_reviewer_does_not_resume():
    stop_at_call(3)
    Path("review.sh").write_text(REVIEWER + "\n")
    assert support.call(main, *ARGS).code == 0
    assert calls() == 3 + REVIEWS


def test_old_answers_are_not_resumed_and_a_damaged_journal_is_named():
    stop_at_call(3)
    saved = json.loads(journal().read_bytes())
    files.write_json(journal(), {**saved, "yanitlar": 7})
    outcome = support.call(main, *ARGS)
    assert outcome.code == 2
    assert journal().name in outcome.err
    long_ago = datetime.now(UTC) - timedelta(days=8)
    files.write_json(journal(), {**saved, "zaman": long_ago.isoformat()})
    assert finish() == REVIEWS


@pytest.mark.parametrize(("full_after", "left"), [(3, 4), (REVIEWS + 1, 0)])
def test_a_full_disk_stops_the_run_and_keeps_the_saved_answers(full_after, left, monkeypatch):
    writes = iter(range(full_after))

    def fsync(_descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        outcome = support.call(main, *ARGS)
    assert (outcome.code, outcome.out) == (2, "")
    assert "No space left" in outcome.err
    assert calls() == min(full_after, REVIEWS)
    assert not list(Path("out").glob(".avlu-*"))
    assert finish() == left


def test_a_read_only_folder_is_refused_before_any_call(monkeypatch):
    def refuse(path, mode, **_):
        if mode != "rb":
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        return open(path, mode)

    if os.geteuid() == 0:
        # Permission bits do not stop root.
        monkeypatch.setattr(files, "open", refuse, raising=False)
    os.chmod("out", 0o555)
    outcome = support.call(main, *ARGS)
    os.chmod("out", 0o755)
    assert outcome.code == 2
    assert "cannot write out" in outcome.err
    assert calls() == 0
