"""`kos` and `seritler`, with shell scripts as writers."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agent_support import DONE, FIX, kos_arguments
from gate_support import FIXED, PYTEST, TEST, TEST_PATH, contract, gate
from sistem_oss.akis.lane import ledger
from support import commit, fake_key, git, has_ended, posix_only, write

pytestmark = posix_only
BEND = f"sed -i.bak 's/== 3/!= 3/' {TEST_PATH}; rm {TEST_PATH}.bak"
APPROVER = "printf 'Karar: ONAY\\nOzet: %s\\n' $(grep -oE '[0-9a-f]{64}')"


def start(*arguments):
    argv = [sys.executable, "-m", "sistem_oss.akis.kapi", *arguments]
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def outcomes(repo):
    return [(run.lane, run.outcome) for run in ledger.read(ledger.of_repository(str(repo.root)))]


def test_an_accepted_tree_is_committed_and_the_checkout_is_untouched(repo):
    head = repo.git("rev-parse", "HEAD")
    repo.write({"docs/guide.md": "my own edit"})
    script = (
        f"{FIX}; rm src/lib.py; echo 1 > 'ç ş.py'; echo ç* > x; echo x >> .gitignore; echo > a.log"
    )
    done = repo.kos(script, "--json")
    assert (done.code, done.json["sonuc"]) == (0, "temiz"), done
    assert "without your uncommitted changes" in done.err
    assert repo.git("-c", "core.quotePath=off", "diff", "--name-status", "main", "avlu/fix") == (
        "M\t.gitignore\nM\tapp.py\nD\tsrc/lib.py\nA\tç ş.py"
    )
    assert repo.git("log", "--format=%s", "main..avlu/fix") == "Fix add"
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "-s")) == (head, "M docs/guide.md")
    lane = repo.lanes()["fix"]
    assert (lane["durum"], lane["commit"]) == ("temiz", repo.git("rev-parse", "avlu/fix"))
    assert lane == done.json["serit"] | {"zaman": lane["zaman"]}
    assert "Fix add" in gate("seritler").out


def test_a_refusal_goes_back_to_the_writer(repo):
    script = f"""tee $FILES/prompt | grep -c 'was refused' >/dev/null &&
        {{ git checkout -q tests; {FIX}; }} || {{ {BEND}; }}"""
    assert repo.kos(script).code == 0
    prompt = (repo.outside / "prompt").read_text()
    assert all(part in prompt for part in ("Fix add", DONE, "give up", f"[test] {TEST_PATH}"))
    assert "kabul" not in prompt
    assert outcomes(repo) == [("fix", "ihlal"), ("fix", "temiz")]


@pytest.mark.parametrize(
    ("script", "tries"),
    [(BEND, 2), ("true", 3), ("echo 'Durum: ENGEL\n\nno database' > .akis/rapor.md", 1)],
    ids=["never-complies", "does-nothing", "gives-up"],
)
def test_a_lane_that_is_refused(repo, script, tries):
    done = repo.kos(script, done="true")
    assert done.code == 1 and outcomes(repo) == [("fix", "ihlal")] * tries
    assert ("no database" in done.out) == (tries == 1)
    assert repo.git("rev-parse", "avlu/fix") == repo.git("rev-parse", "main")


@pytest.mark.slow
def test_a_red_base_is_told_before_the_writer_starts_and_may_be_let_be(repo):
    done = repo.kos("echo 'X = 1' > src/new.py", "--json", "--tur=1", done=PYTEST)
    assert (done.code, done.json["sayim"], done.json["serit"]["karar"]) == (1, 1, "duzelt"), done
    assert done.err.index("test_add") < done.err.index("--kirmizi") < done.err.index("Try 1")
    assert gate("kos", "fix", "--kirmizi").code == 0
    commit(repo.root, {"src/other.py": ""})
    assert gate("kapat", "fix", "--birlestir").code == 0


@pytest.mark.slow
def test_what_a_person_may_approve_goes_back_once(repo):
    done = repo.kos(f"cat >> $FILES/prompts; {BEND}", "--tur=5", done="true")
    assert done.code == 1 and "sistem-kapi kabul" in done.out and len(outcomes(repo)) == 2
    assert (repo.outside / "prompts").read_text().count("a person will decide") == 1
    assert repo.lanes()["fix"]["karar"] == "onay" and "onay" in gate("seritler").out


def test_the_lane_has_its_own_dependencies_and_never_commits_them(repo, monkeypatch):
    repo.write({".venv/pyvenv.cfg": "", ".venv/bin/tool": "#!/bin/sh\necho $0"})
    repo.write({"node_modules/a/index.js": ""})
    (repo.root / ".venv/bin/tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{repo.root}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    done = repo.kos(f"tool && rm node_modules/a/index.js && {FIX} && git add -A")
    assert (repo.root / "node_modules/a/index.js").exists()
    assert done.code == 0 and f"{repo.worktree()}/.venv/bin/tool" in done.err
    assert repo.git("diff", "--name-only", "main", "avlu/fix") == "app.py"


@pytest.mark.slow
def test_a_test_file_that_holds_the_replacement_character_may_grow(repo):
    commit(repo.root, {TEST_PATH: TEST + "    assert '\ufffd'\n"})
    assert repo.kos(f"echo '    assert add(0, 0) == 0' >> {TEST_PATH}", done="true").code == 0


def test_the_writers_own_commits_are_kept_wherever_it_leaves_head(repo):
    script = f"git commit -q --allow-empty -m one; git checkout -q --detach main; {FIX}"
    done = repo.kos(script + "; git commit -qam two; touch src/late.py")
    assert done.code == 0 and "HEAD lacks" not in done.out
    assert {"one", "two"} <= set(repo.git("log", "--format=%s", "avlu/fix").split("\n"))
    assert repo.git("show", "avlu/fix:app.py") == FIXED.strip()


def test_secrets_stay_out_unless_allowed_and_are_masked_in_the_log(repo, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", fake_key(1))
    monkeypatch.setenv("AGENT_KEY", "correct horse battery")
    done = repo.kos(f'test -z "$SHOP_TOKEN" && echo "[$AGENT_KEY]" && {FIX}', "--izin=AGENT_KEY")
    log = Path(repo.lanes()["fix"]["is"], "yazici.log").read_text()
    assert done.code == 0 and log != "[]\n" and "horse" not in log + done.err


@pytest.mark.parametrize(
    ("reviewer", "code", "text"),
    [
        (APPROVER, 0, "Committed"),
        ("printf 'Karar: RET\\n## Bulgular\\n- app.py:2 ugly'", 1, "ugly"),
        (f"{APPROVER}; echo >> src/lib.py", 1, "changed during the review"),
        (f"{APPROVER}; echo no quota >&2; exit 7", 2, "the reviewer exited with code 7"),
    ],
)
@pytest.mark.slow
def test_a_reviewer_must_approve_this_very_tree(repo, reviewer, code, text):
    done = repo.kos(FIX, "--reviewer", reviewer, "--tur=1")
    assert done.code == code and text in done.out + done.err
    assert gate("kos", "fix").code == code


@pytest.mark.slow
def test_a_contract_needs_the_writers_report(repo):
    write(repo.outside, {"c.md": contract(DONE, DONE)})
    report = "printf 'Durum: BITTI\\n## Maddeler\\n1. GECTI: yes\\n' > .akis/rapor.md"
    arguments = ["kos", "fix", "--sozlesme", repo.outside / "c.md", "--tur=1", "--", "bash", "-c"]
    assert "[rapor]" in gate(*arguments, FIX).out
    assert gate(*arguments, report).code == 0
    assert repo.git("diff", "--name-only", "main", "avlu/fix") == "app.py"


@pytest.mark.parametrize(
    ("ending", "cause"), [("exit 3", "exited with code 3"), ("sleep 60", "ended after 0.5 s")]
)
@pytest.mark.slow
def test_a_writer_that_crashes_or_hangs_loses_no_work(repo, ending, cause):
    done = repo.kos(f"{FIX}; {ending}", "--sure=0.5s")
    assert done.code == 2 and cause in done.err and str(repo.worktree()) in done.err
    assert repo.lanes()["fix"]["durum"] == "hata"
    assert gate("kapat", "fix", "--birlestir").code == 1
    assert repo.kos("true").code == 0


@pytest.mark.parametrize(("sign", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
@pytest.mark.slow
def test_an_interrupted_lane_goes_on(repo, sign, code):
    pid = repo.outside / "pid"
    run = start(*kos_arguments(f"{FIX}; echo $$ > {pid}~; mv {pid}~ {pid}; exec sleep 60"))
    while not pid.exists() and run.poll() is None:
        time.sleep(0.02)
    assert repo.lanes()["fix"]["durum"] == "calisiyor"
    assert "in use" in gate("kapat", "fix").err and "in use" in repo.kos("true").err
    run.send_signal(getattr(signal, sign))
    assert ("The work stays in" in run.communicate()[0]) == (sign == "SIGINT")
    assert run.returncode == code and has_ended(int(pid.read_text()))
    assert repo.lanes()["fix"]["durum"] == "kesildi"
    assert gate("kos", "fix", "--", "true").code == 0


def test_a_writer_that_edits_the_job_directory_is_never_trusted_again(repo):
    done = repo.kos(f"{BEND}; echo tests > ../../isler/fix/izin.txt", done="true")
    assert done.code == 2 and "do not trust" in done.err
    assert "cannot be trusted" in gate("kos", "fix").err


@pytest.mark.slow
def test_the_person_approves_a_test_change_and_has_the_lane_judged_again(repo):
    assert repo.kos(BEND, "--tur=1", done="true").code == 1
    lane = repo.lanes()["fix"]
    assert gate("kabul", lane["is"], lane["wt"], TEST_PATH).code == 0
    assert gate("kos", "fix").code == 0
    commit(repo.root, {"src/other.py": ""})
    assert gate("kapat", "fix", "--birlestir").code == 0
    assert "!= 3" in (repo.root / TEST_PATH).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a --gorev=x --ajan=codex", "npm install -g @openai/codex"),
        ("a --gorev=x -- ./nowhere", "was not found"),
        ("a --gorev=x", "name one writer"),
        ("a --gorev=x --ajan=codex -- true", "name one writer"),
        ("a --gorev= -- true", "is empty"),
        ("a -- true", "there is no lane a"),
        ("../a --gorev=x -- true", "cannot name a lane"),
        ("a --gorev=x --taban=nothing -- true", "is no commit"),
        ("a --gorev=x --bitti=true --hazirlik=false -- true", "set-up command"),
        ("old --gorev=x --bitti=true -- true", "exists already"),
    ],
)
def test_a_lane_that_cannot_start_leaves_nothing_behind(repo, monkeypatch, arguments, cause):
    folders = [f for f in os.get_exec_path() if not os.path.exists(f"{f}/codex")]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    repo.git("branch", "avlu/old")
    done = gate("kos", *arguments.split())
    assert done.code == 2 and cause in done.err
    assert repo.lanes() == {} and len(repo.git("worktree", "list").split("\n")) == 1
    assert repo.git("branch", "--format=%(refname:short)").split() == ["avlu/old", "main"]


@pytest.mark.slow
def test_an_open_lane_is_not_given_another_task(repo):
    assert repo.kos(FIX).code == 0
    assert "another --gorev" in gate("kos", "fix", "--gorev=Other", "--", "true").err
    assert repo.lanes()["fix"]["durum"] == "temiz"


@pytest.mark.slow
def test_git_needs_no_name_to_commit(repo, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    repo.git("config", "user.useConfigOnly", "true")
    assert repo.kos(FIX).code == 0
    assert git(repo.root, "log", "-1", "--format=%an", "avlu/fix") == "avlu"


@pytest.mark.slow
def test_eight_lanes_at_once(repo):
    scripts = {f"n{n}": BEND if n % 4 == 0 else f"echo {n} > src/n{n}.py" for n in range(8)}
    runs = [start(*kos_arguments(s, "--tur=1", name=n, done="true")) for n, s in scripts.items()]
    expected = [int(script == BEND) for script in scripts.values()]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == expected
    runs = [start("kapat", name, "--birlestir") for name in scripts]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == expected
    assert sorted(os.listdir("src")) == ["lib.py", *(f"n{n}.py" for n in range(8) if n % 4)]
    assert list(repo.lanes()) == ["n0", "n4"] and repo.git("status", "-s") == ""
