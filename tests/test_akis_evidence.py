"""The done command, the items, frozen files, and the whole verdict."""

import hashlib
import json
import os
import random
import subprocess
import sys
import time

import pytest

from gate_support import BUGGY, FIXED, GUTTED, TEST, TEST_PATH, gate
from sistem_oss.akis import bitti
from sistem_oss.akis.lane import ledger
from sistem_oss.ortak.errors import AvluError
from support import commit, fake_key, has_ended, posix_only, random_text, write

DONE = "grep -q 'b + a' app.py"
REPORT = "Durum: BITTI\n\n## Maddeler\n1. GECTI: it adds\n"


def test_evidence_lapses_on_an_edit_and_not_on_a_commit(lane):
    lane.open(done=DONE)
    assert "has not been run" in lane.run("bitti").out
    assert lane.run("bitti-kos").code == lane.run("bitti").code == 1
    lane.write({"app.py": FIXED})
    assert lane.run("bitti-kos").code == 0
    lane.commit()
    assert lane.run("bitti").code == 0
    lane.write({"src/new.py": ""})
    assert "have changed" in lane.run("bitti").out
    (lane.wt / "src/new.py").unlink()
    assert lane.run("bitti").code == 0
    write(lane.job, {"sozlesme.md": "```bitti\ntrue\n```"})
    assert "another done command" in lane.run("bitti").out
    assert lane.run("bitti-kos").code == lane.run("taban", lane.base).code == 0
    assert lane.run("bitti").code == 1


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("code", "expected"), [("0", 0), ("3", 1), ("", 2), ("0\ncikis=1", 2)])
def test_evidence_that_a_shell_wrote(hand_lane, end, code, expected):
    lane = hand_lane.open()
    write(lane.job, {"bitti.cmd": f"  make{end}make test{end}"})
    command_hash = hashlib.sha256(b"make\nmake test").hexdigest()
    log = f"komut_sha256={command_hash}\nagac_ozeti={lane.run('ozet').out}cikis={code}\n\ncikis=0\n"
    write(lane.job, {"bitti.log": log.replace("\n", end).encode() + b"\xff"})
    assert lane.run("bitti").code == expected


def test_a_run_that_changes_the_tree_is_no_evidence(hand_lane):
    lane = hand_lane.open(done="date >> src/lib.py")
    assert "changed while the command ran (src/lib.py)" in lane.run("bitti-kos").out
    lane.git("checkout", "--", ".")
    assert lane.run("bitti").code == 1


def test_what_the_done_command_leaves_at_ac_is_not_the_writers(ac_lane):
    ac_lane.open(done="echo $$ > 'made [1].xml'").write({"app.py": FIXED})
    assert ac_lane.violations("hukum") == set()


def test_rules_run_again_after_the_items(hand_lane):
    lane = hand_lane.open(done="true", items=[f"echo >> {TEST_PATH}"])
    assert lane.violations("hukum") == {("test", TEST_PATH), ("bitti", "")}


def test_code_that_rewrites_the_job_directory_gets_no_verdict(hand_lane):
    outcome = hand_lane.open(done="echo '**' > ../job/izin.txt").run("hukum")
    assert (outcome.code, "changed while" in outcome.err) == (2, True)


def test_commands_get_no_stdin_and_no_secrets_and_their_output_is_masked(hand_lane, monkeypatch):
    shaped, plain = fake_key(), random_text(12)
    monkeypatch.setenv("SHOP_TOKEN", plain)
    write(hand_lane.folder, {"leak": f"{shaped} {plain}"})
    done = 'cat; test -z "$SHOP_TOKEN"; seq 200000; cat ../leak; exit 7'
    lane = hand_lane.open(done=done, items=["cat ../leak"])
    shown = lane.run("hukum").out + lane.run("hukum", "--json").out
    log = (lane.job / "bitti.log").read_text()
    assert "cikis=7" in log and log.endswith("200000\n[gizli] [gizli]") and len(log) < 300_000
    everything = shown + log + (lane.job / "madde.log").read_text()
    assert shaped not in everything and plain not in everything


@posix_only
def test_the_time_limit_ends_the_whole_tree(hand_lane, monkeypatch):
    monkeypatch.setenv("AKIS_BITTI_SURE", "0.5s")
    lane = hand_lane.open(done="(sleep 60 & echo $! > ../pid; wait) & wait")
    assert "ended after 0.5 s" in lane.run("bitti-kos").out
    assert has_ended(int((lane.folder / "pid").read_text()))


@posix_only
@pytest.mark.parametrize("signal", [2, 15])
def test_an_interrupt_is_quiet_and_ends_the_command(hand_lane, signal):
    import signal as signals

    lane = hand_lane.open(done="echo $$ > ../tmp; mv ../tmp ../pid; sleep 60")
    running = subprocess.Popen(
        [sys.executable, "-m", "sistem_oss.akis.kapi", "hukum", lane.job, lane.wt],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signals.signal(2, signals.SIG_DFL),
    )
    while not (lane.folder / "pid").exists() and running.poll() is None:
        time.sleep(0.01)
    running.send_signal(signal)
    assert (running.communicate()[1], running.returncode) == (b"", 130)
    assert has_ended(int((lane.folder / "pid").read_text()))


def test_items(hand_lane):
    lane = hand_lane.open(done="true", items=["`echo one`", DONE])
    outcome = lane.run("madde-kos")
    first, second = map(json.loads, outcome.out.splitlines())
    assert first == {
        "madde": 1,
        "komut_sha256": hashlib.sha256(b"echo one").hexdigest(),
        "agac_ozeti": lane.run("ozet").out.strip(),
        "cikis": 0,
        "cikti": "one\n",
    }
    assert (outcome.code, second["cikis"]) == (1, 1)
    assert lane.violations("hukum") == {("madde", "")}
    assert gate("madde-cmd", lane.job, 2).out == DONE + "\n"
    assert gate("madde-cmd", lane.job, 3).code == 2
    lane.write({"app.py": FIXED})
    assert lane.run("madde-kos").code == 0


def test_frozen_files(lane):
    lane.open(owned=["app.py"]).write({"accept/a.py": TEST, "accept/deep/ş b.txt": "1"})
    lane.write({"accept/__pycache__/a.pyc": "", "accept/run.log": ""})
    assert "Froze 2" in lane.run("kabul", "accept").out
    assert lane.violations() == set()
    lane.write({"accept/a.py": GUTTED})
    lane.git("add", "accept/a.py")
    (lane.wt / "accept/deep/ş b.txt").unlink()
    assert lane.violations() == {("kabul", "accept/a.py"), ("kabul", "accept/deep/ş b.txt")}
    lane.write({"accept/a.py": TEST, "accept/deep/ş b.txt": "1"})
    assert lane.violations() == {("kabul", "accept/a.py")}
    for path in ("../job/taban.sha", "missing.py"):
        assert lane.run("kabul", path).code == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs GNU sha256sum")
def test_the_frozen_list_is_what_sha256sum_reads_and_writes(hand_lane):
    names = ["a\nb.py", "c\\d.py", "e\udcff.py"]
    lane = hand_lane.open()
    lane.write(dict.fromkeys(names, "x"))
    assert lane.run("kabul", *names).code == 0
    listed = subprocess.run(["sha256sum", *names], cwd=lane.wt, capture_output=True).stdout
    assert listed == (lane.job / "kabul.sha256").read_bytes()
    assert lane.violations() == set()


def test_the_whole_verdict_with_reports_and_the_ledger(lane):
    lane.open(done=DONE, items=[DONE]).write({"app.py": FIXED, ".akis/rapor.md": REPORT})
    report, review, book = (
        lane.wt / ".akis/rapor.md",
        lane.folder / "review.md",
        lane.folder / "l.jsonl",
    )
    args = (report, "--reviewer", review, "--defter", book)
    assert lane.run("hukum", *args).code == 2
    approval = f"Karar: ONAY\nOzet: {lane.run('ozet').out}\n## Maddeler\n1. GECTI: read it\n"
    review.write_text(approval)
    assert lane.violations("hukum", *args) == set()
    lane.write({"src/lib.py": "VALUE = 2\n"})
    assert lane.violations("hukum", *args) == {("rapor", str(review))}
    assert [(run.lane, run.outcome) for run in ledger.read(book)] == [
        ("job", outcome) for outcome in ("hata", "temiz", "ihlal")
    ]
    review.write_text("Karar: RET\n## Maddeler\n1. KALDI: no\n## Bulgular\n- app.py:2 slow\n")
    assert "app.py:2 slow" in lane.run("hukum", "--reviewer", review).out
    report.write_text(REPORT.replace("BITTI", "KISMI"))
    assert gate("rapor", lane.job, report, 1).code == 0
    assert lane.violations("hukum", report) == {("rapor", str(report))}


def test_hukum_trusts_no_earlier_log(lane):
    lane.open(done="test -e ../flag")
    write(lane.folder, {"flag": ""})
    assert lane.run("bitti-kos").code == 0
    os.unlink(lane.folder / "flag")
    assert lane.violations("hukum") == {("bitti", "")}


def test_the_seal(lane, monkeypatch):
    lane.open(done='test -z "$AKIS_MUHUR"').write({"app.py": BUGGY + "\n"})
    monkeypatch.setenv("AKIS_MUHUR", gate("muhur", lane.job).out)
    assert lane.run("hukum").code == lane.run("bitti").code == 0
    write(lane.job, {"izin.txt": "tests"})
    for command in ("denetle", "hukum", "bitti", "bitti-kos", "kapsam-disi", "ozet"):
        assert "AKIS_MUHUR" in lane.run(command).err


def test_the_digest_covers_the_base_and_frozen_files_in_ignored_folders(hand_lane):
    lane = hand_lane.open()
    lane.write({"build/expected.txt": "1"})
    assert lane.run("kabul", "build/expected.txt").code == 0
    digests = {lane.run("ozet").out}
    lane.write({"build/expected.txt": "2"})
    digests.add(lane.run("ozet").out)
    assert lane.run("taban", commit(lane.wt, {"app.py": FIXED})).code == 0
    assert len(digests | {lane.run("ozet").out}) == 3


def test_hukum_holds_a_report_against_this_runs_results(hand_lane):
    lane = hand_lane.open(done="true", items=["true"])
    write(lane.folder, {"r.md": "Durum: BITTI\n"})
    assert "Item 1 is missing" in lane.run("hukum", lane.folder / "r.md").out


def test_hukum_and_tam_rely_on_no_stamp(ac_lane, monkeypatch):
    lane = ac_lane.open(done="touch ../ran", census=False)
    lane.write({TEST_PATH: GUTTED})
    monkeypatch.setattr("sistem_oss.akis.manifest.stat_cache.moved", lambda *_: ())
    assert lane.violations("denetle", "--tam") == lane.violations("hukum") == {("test", TEST_PATH)}
    (lane.folder / "ran").unlink()
    lane.write({"docs/guide.md": "Not the writer's."})
    assert lane.run("hukum").code == 1
    assert not (lane.folder / "ran").exists()


def test_mangled_evidence_of_a_failure_is_never_a_pass(tmp_path):
    chance = random.Random(2)
    digest = "a" * 64
    log = f"komut_sha256={bitti.command_hash('x')}\nagac_ozeti={digest}\ncikis=7\n\ncikis=0\n"
    refused = 0
    for _ in range(1500):
        at = chance.randrange(len(log))
        piece = chance.choice(["", "\n", "=", " ", "\0", "\r", "-", "²", "cikis"])
        write(tmp_path, {"bitti.log": log[:at] + piece + log[at + chance.randint(0, 3) :]})
        try:
            evidence = bitti.read(tmp_path / "bitti.log")
        except AvluError:
            refused += 1
            continue
        assert bitti.staleness(evidence, "x", digest, "") or bitti.failure(evidence)
    assert 0 < refused < 1500
