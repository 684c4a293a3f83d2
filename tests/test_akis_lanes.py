"""Opening lanes, the command line, and all that cannot be checked."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate_support import FIXED, GUTTED, TEST_PATH, contract, gate
from sistem_oss import __version__
from sistem_oss.akis.kapi import COMMANDS
from sistem_oss.akis.lane import ledger
from support import commit, git, posix_only, spawn, write

KAPI = "sistem_oss.akis.kapi"


def cannot_check(outcome, cause):
    assert outcome.code == 2
    assert cause in outcome.err.splitlines()[-1]
    assert "internal error" not in outcome.err


def limited(name, size, *args):
    """Run the gate under a limit of the system's, with nothing else writing or measuring."""
    import resource

    env = {"PYTHONDONTWRITEBYTECODE": "1", "COVERAGE_PROCESS_CONFIG": ""}
    limit = getattr(resource, name)
    return spawn(KAPI, *args, env=env, preexec_fn=lambda: resource.setrlimit(limit, (size, size)))


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_ac_makes_a_worktree_and_runs_the_set_up(ac_lane, monkeypatch):
    main = ac_lane.create().wt
    base = git(main, "rev-parse", "HEAD")
    commit(main, {"later.txt": ""})
    write(ac_lane.folder, {"c.md": contract("test -e made.txt", "true")})
    monkeypatch.chdir(main)
    ac_lane.wt = ac_lane.folder / "new lane ş"
    flags = ["--sahiplik", ".\\src\\", "--sozlesme", "../c.md", "--hazirlik", "echo 1 > made.txt"]
    assert ac_lane.run("ac", *flags, "--taban", "HEAD~").code == 0
    assert (ac_lane.job / "taban.sha").read_text() == base + "\n"
    ac_lane.write({"src/lib.py": ""})
    assert ac_lane.violations("hukum") == set()
    cannot_check(ac_lane.run("ac", *flags), "already open")


@pytest.mark.parametrize("state", ["edited", "staged", "other base", "set-up", "done", "contract"])
def test_ac_refuses_and_can_be_tried_again(ac_lane, state):
    lane = ac_lane.create()
    flags, cause = [], "differ from the base"
    if state in ("edited", "staged", "other base"):
        lane.write({TEST_PATH: GUTTED})
    if state == "staged":
        lane.git("add", "-A")
    elif state == "other base":
        lane.commit()
        flags = ["--taban", "HEAD~"]
    elif state == "set-up":
        flags, cause = ["--hazirlik", "echo no such tool; exit 3"], "exited 3: no such tool"
    elif state != "edited":
        write(lane.folder, {"c.md": contract("echo >> app.py" if state == "done" else "", "true")})
        flags = ["--sozlesme", lane.folder / "c.md"]
        cause = "after the done command" if state == "done" else "block is empty"
    cannot_check(lane.run("ac", "--sahiplik", "src", *flags), cause)
    lane.git("reset", "-q", "--hard")
    assert lane.open().violations() == set()


def test_denetle_writes_nothing(lane):
    lane.open().write({"app.py": FIXED, TEST_PATH: GUTTED})
    before = snapshot(lane.folder)
    assert lane.run("denetle").code == lane.run("denetle", "--tam").code == 1
    assert snapshot(lane.folder) == before


def test_kapsam_disi(lane):
    assert lane.open().run("kapsam-disi")[:2] == (0, "")
    lane.write({"app.py": FIXED, "docs/ç.md": "", TEST_PATH: GUTTED})
    assert lane.run("kapsam-disi")[:2] == (1, "docs/ç.md\n")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("taban.sha", None, "taban.sha is missing"),
        ("taban.sha", "main", "one full commit id"),
        ("taban.sha", "1" * 40, "1111"),
        ("sahiplik.txt", None, "sahiplik.txt is missing"),
        ("sahiplik.txt", b"src\n\xfe", "sahiplik.txt:2 is not UTF-8"),
        ("sahiplik.txt", "x" * 2**21, "larger than the limit"),
        ("kabul.sha256", "abc  a.py", "kabul.sha256:1"),
        ("kabul.sha256", "a" * 64 + "  ../a.py", "relative to the worktree"),
        ("bitti.cmd", "false", "differ"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_job_file(lane, name, content, cause):
    lane.open(done="true", census=False)
    (lane.job / name).unlink() if content is None else write(lane.job, {name: content})
    cannot_check(lane.run("denetle"), cause)
    outcome = lane.run("hukum", "--json")
    assert (outcome.code, outcome.json["sonuc"]) == (2, "denetlenemedi")


def test_a_corrupt_manifest_or_census(ac_lane):
    lane = ac_lane.open(done="true")
    chance = random.Random(0)
    (manifest,), (census,) = lane.job.glob("agac-*"), lane.job.glob("sayim-*")
    whole = manifest.read_bytes()
    for at in [*chance.sample(range(len(whole)), 25), len(whole) - 1]:
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :]):
            manifest.unlink()
            manifest.write_bytes(damaged)
            cannot_check(lane.run("denetle"), manifest.name)
    manifest.unlink()
    cannot_check(lane.run("denetle"), "is missing")
    assert lane.run("taban", "HEAD").code == 0
    for damaged in ("", "[]", '{"surum": 1}', '{"surum": 2}'):
        census.write_text(damaged)
        cannot_check(lane.run("hukum"), census.name)
    census.unlink()
    cannot_check(lane.run("hukum"), "is missing")


def test_what_is_no_lane(lane, monkeypatch):
    lane.open()
    cannot_check(gate("denetle", lane.folder / "none", lane.wt), "does not exist")
    cannot_check(gate("denetle", lane.job, lane.folder / "none"), "does not exist")
    cannot_check(gate("denetle", lane.job, lane.wt / "src"), "top folder")
    cannot_check(
        gate("denetle", shutil.copytree(lane.job, lane.wt / "job"), lane.wt), "move it out"
    )
    cannot_check(lane.run("hukum"), "no done command")
    cannot_check(lane.run("taban", "nowhere"), "nowhere")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        cannot_check(lane.run("denetle"), "cannot run git")
    write(lane.job, {"bitti.cmd": "true"})
    monkeypatch.setenv("AKIS_BITTI_SURE", "soon")
    cannot_check(lane.run("bitti-kos"), "AKIS_BITTI_SURE")
    lane.write({".git/index": "garbage" * 9})
    cannot_check(lane.run("denetle"), "index")


@pytest.mark.parametrize("call", ["open", "scandir"])
def test_an_unreadable_file_or_folder(lane, call, monkeypatch):
    lane.open().write({"src/new.py": "x"})
    real = getattr(os, call)

    # Permissions do not bind root, who often runs these tests.
    def refuse(path, *args, **options):
        if os.fsdecode(path).endswith(("src/new.py", "src/")):
            raise PermissionError(13, "Permission denied", path)
        return real(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, call, refuse)
        outcome = lane.run("denetle")
    cannot_check(outcome, "Permission denied")
    assert "b'" not in outcome.err


def test_a_crash_is_no_verdict(hand_lane, monkeypatch):
    monkeypatch.setattr("sistem_oss.akis.rules.table.on_the_tree", lambda *_, **__: 1 / 0)
    outcome = hand_lane.open().run("denetle", "--json")
    assert (outcome.code, outcome.json["sonuc"]) == (2, "denetlenemedi")
    assert "ZeroDivisionError" in outcome.err


def test_an_old_lane_runs_the_rules_that_it_can(hand_lane, monkeypatch):
    monkeypatch.setenv("AKIS_KAPI_ESKI", "1")
    lane = hand_lane.open()
    (lane.job / "sahiplik.txt").unlink()
    lane.write({"docs/new.md": "", TEST_PATH: GUTTED})
    assert lane.violations() == {("test", TEST_PATH)}
    (lane.job / "taban.sha").unlink()
    assert lane.run("kabul", "app.py").code == 0
    outcome = lane.run("denetle")
    assert (outcome.code, outcome.err.count("warning")) == (0, 2)
    digest = lane.run("ozet").out
    lane.write({"app.py": FIXED})
    assert lane.violations() == {("kabul", "app.py")}
    assert lane.run("ozet").out != digest


def test_usage():
    for args in ([], ["nonsense"]):
        outcome = gate(*args)
        assert outcome.code == 2
        assert outcome.err.startswith("usage: sistem-kapi sina")
    assert gate("--version").out == f"avlu {__version__}\n"
    assert gate("denetle", "only-one").code == 2
    for name in COMMANDS:
        outcome = gate(name, "--help")
        assert (outcome.code, f"example:\n  sistem-kapi {name} " in outcome.out) == (0, True)


@posix_only
def test_names_stay_text_in_a_terminal_and_on_github(hand_lane, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    hand_lane.open().write({"a,b%\n::stop::\x1b[2J": ""})
    lines = hand_lane.run("denetle").out.splitlines()
    assert len(lines) == 5 and all(line.isprintable() for line in lines)
    assert lines[3].startswith(
        "::error file=a%2Cb%25%0A%3A%3Astop%3A%3A\\x1b[2J,title=avlu sahiplik::"
    )


@pytest.mark.parametrize("locale", ["C", "tr_TR.UTF-8"])
def test_any_locale(hand_lane, locale):
    lane = hand_lane.open(owned=["ışık"], done="test -e ışık/a")
    lane.write({"ışık/a": "", "İz.txt": ""})
    env = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert spawn(KAPI, "kapsam-disi", lane.job, lane.wt, env=env) == (1, "İz.txt\n", "")
    assert spawn(KAPI, "bitti-kos", lane.job, lane.wt, env=env).code == 0


@posix_only
def test_a_closed_pipe_is_quiet_and_no_pass(hand_lane):
    lane = hand_lane.open()
    reading, writing = os.pipe()
    os.close(reading)
    argv = [sys.executable, "-m", KAPI, "denetle", lane.job, lane.wt]
    done = subprocess.run(argv, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_sixteen_lanes_on_one_repository_and_one_ledger(ac_lane):
    main, folder = ac_lane.create().wt, ac_lane.folder

    def run_lane(number):
        places = (write(folder / f"job{number}", {"bitti.cmd": "true"}), folder / f"wt{number}")
        opened = spawn(KAPI, "ac", *places, "--sahiplik=app.py", "--sayimsiz", cwd=main)
        assert opened.code == 0, opened.err
        commit(places[1], {TEST_PATH if number % 2 else "app.py": FIXED})
        return spawn(KAPI, "hukum", *places, "--defter", folder / "ledger").code

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(run_lane, range(16))) == [0, 1] * 8
    outcomes = {run.lane: run.outcome for run in ledger.read(folder / "ledger")}
    assert outcomes == {f"job{n}": "ihlal" if n % 2 else "temiz" for n in range(16)}


@posix_only
def test_a_kill_at_any_moment_leaves_a_lane_that_opens(ac_lane):
    lane = ac_lane.open(done="true")
    newer = commit(lane.wt, {"app.py": FIXED})
    # Under either base the lane must hold some work.
    lane.write({"src/lib.py": "VALUE = 2\n"})
    chance = random.Random(0)
    start = time.monotonic()
    assert spawn(KAPI, "taban", lane.job, lane.wt, newer).code == 0
    span = time.monotonic() - start
    for args in [("taban", lane.base), ("taban", newer), ("kabul", "app.py"), ("hukum",)] * 2:
        argv = [sys.executable, "-m", KAPI, args[0], lane.job, lane.wt, *args[1:]]
        with subprocess.Popen(
            argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as running:
            time.sleep(span * chance.uniform(0.5, 1))
            running.kill()
        assert lane.violations("hukum") == set()


@posix_only
@pytest.mark.parametrize("args", [("taban", "HEAD"), ("kabul", "src"), ("bitti-kos",), ("hukum",)])
def test_a_full_disk_loses_nothing(ac_lane, args):
    lane = ac_lane.open(done="true")
    assert lane.run("kabul", "app.py").code == lane.run("bitti-kos").code == 0
    before = {path: path.read_bytes() for path in lane.job.iterdir()}
    outcome = limited("RLIMIT_FSIZE", 50, args[0], lane.job, lane.wt, *args[1:])
    cannot_check(outcome, "cannot write")
    assert {path: path.read_bytes() for path in lane.job.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, where not even root may write")
def test_a_read_only_folder(ac_lane):
    lane = ac_lane.open(done="true")
    cannot_check(gate("ac", "/proc/self/job", lane.wt, "--sahiplik=src"), "/proc/self/job")
    cannot_check(lane.run("hukum", "--defter", "/proc/self/ledger"), "/proc/self/ledger")


@posix_only
def test_an_opening_or_a_saved_report_that_is_cut_off_can_be_repeated(ac_lane):
    lane = ac_lane.create()
    write(lane.job, {"bitti.cmd": "true"})
    write(lane.folder, {"r.md": "Durum: ENGEL\n\n" + "It cannot be done. " * 9})
    opening = ("ac", lane.job, lane.wt, "--sahiplik=app.py")
    saving = ("rapor", lane.job, lane.folder / "r.md", "0", "--kaydet")
    cannot_check(limited("RLIMIT_FSIZE", 50, *opening), "cannot write")
    chance = random.Random(0)
    for args in (opening, saving) * 3:
        argv = [sys.executable, "-m", KAPI, *args]
        with subprocess.Popen(
            argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as running:
            time.sleep(chance.uniform(0.02, 0.12))
            running.kill()
        if not (lane.job / "taban.sha").exists():
            assert gate(*opening).code == 0
        assert lane.violations("hukum") == set()
        (lane.job / "taban.sha").unlink()
    assert gate(*saving).code == 0
    log = (lane.job / "rapor.log").read_text()
    cannot_check(limited("RLIMIT_FSIZE", 50, *saving), "cannot write")
    assert (lane.job / "rapor.log").read_text() == log
    saved = {(lane.job / json.loads(line)["dosya"]).read_text() for line in log.splitlines()}
    assert saved == {(lane.folder / "r.md").read_text()}


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and a limit on memory")
@pytest.mark.parametrize("name", ["sozlesme.md", "sahiplik.txt", "bitti.cmd", "kabul.sha256"])
def test_a_huge_file_is_refused_without_being_read(hand_lane, name):
    lane = hand_lane.open()
    with open(lane.job / name, "ab") as file:
        file.truncate(8 << 30)
    cannot_check(
        limited("RLIMIT_AS", 1 << 30, "denetle", lane.job, lane.wt), "larger than the limit"
    )
