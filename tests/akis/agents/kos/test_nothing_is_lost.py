"""`kos` and `kapat` commit no secret, and delete no last copy."""

import os
import subprocess
import venv
from pathlib import Path

import pytest

from agent_support import FIX
from gate_support import FIXED, gate
from sistem_oss.akis.runs.shell import dependencies
from support import commit, fake_key, git, make_repo, posix_only, write

pytestmark = posix_only


def merge():
    return gate("kapat", "fix", "--birlestir")


def kept(outcome, title):
    line = next(line for line in outcome.out.split("\n") if line.startswith(title))
    return Path(line.partition(" kept ")[2].partition(" ")[2])


def all_objects(repo):
    argv = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.check_output(argv, cwd=repo.root)


def test_hidden_tests_outlive_their_lane(repo):
    assert repo.kos(FIX).code == 0
    lane = repo.lanes()["fix"]
    write(Path(lane["wt"]), {"tests/test_mine.py": "mine"})
    assert gate("kabul", lane["is"], lane["wt"], "tests/test_mine.py", "--gizli").code == 0
    place = kept(gate("kapat", "fix"), "The hidden tests")
    assert (place / "tests/test_mine.py").read_text() == "mine"
    assert (repo.root.parent / "state/avlu").stat().st_mode & 0o77 == 0


@pytest.mark.parametrize(
    ("script", "flags"),
    [
        ("echo .env >> .gitignore; echo hush > .env", []),
        ("echo hush > .env", ["--hazirlik=echo old > .env"]),
        ("echo hush > .env; git add -A; git commit -qm a; echo .env >> .gitignore", []),
    ],
    ids=["ignored", "set-up", "committed"],
)
def test_a_private_file_is_never_committed_and_is_kept(repo, script, flags):
    done = repo.kos(f"{FIX}; {script}", *flags)
    assert done.code == 0 and "Not committed" in done.out, done
    assert (kept(merge(), "Files that") / ".env").read_text() == "hush\n"
    assert repo.git("log", "--all", "--", ".env") == ""
    assert (repo.root / "app.py").read_text() == FIXED
    assert "git commit" in script or b"hush" not in all_objects(repo)


def test_work_that_needs_a_file_that_it_ignores_is_not_accepted(repo):
    done = repo.kos("touch made.py; echo made.py >> .gitignore", "--tur=1", done="test -e made.py")
    assert done.code == 1 and "[bitti] made.py" in done.out


@pytest.mark.parametrize("secret", [fake_key(), "made-up-Zq81"], ids=["shape", "variable"])
def test_a_new_secret_waits_for_a_person(repo, monkeypatch, secret):
    monkeypatch.setenv("SHOP_TOKEN", "made-up-Zq81")
    script = f"{FIX}; echo \"KEY = '{secret}'\" >> src/lib.py"
    done = repo.kos(script, "--tur=1")
    assert done.code == 1 and "[sir] src/lib.py:2" in done.out and secret not in done.out
    assert merge().code == 1
    assert secret in (kept(gate("kapat", "fix"), "Files that") / "src/lib.py").read_text()
    assert secret.encode() not in all_objects(repo)
    assert repo.git("show", "avlu/fix:app.py") == FIXED.strip()


@pytest.mark.slow
def test_an_approved_secret_is_committed_and_one_that_was_taken_out_is_in_no_commit(repo):
    script = f"echo {fake_key(2)} > src/a; git add -A; git commit -qm a; echo {fake_key()} > src/a"
    assert repo.kos(f"{FIX}; {script}", "--tur=1").code == 1
    lane = repo.lanes()["fix"]
    assert gate("kabul", lane["is"], lane["wt"], "src/a").code == 0
    assert gate("kos", "fix").code == 0 and merge().code == 0
    history = repo.git("log", "-p", "main")
    assert fake_key() in history and fake_key(2) not in history


@pytest.mark.parametrize(
    "start",
    [
        "git rebase --exec false HEAD~2",
        "git bisect start HEAD HEAD~2",
        "git branch side $(git commit-tree -m s -p @ @^{tree}); git merge --no-ff --no-commit side",
    ],
    ids=["rebase", "bisect", "merge"],
)
def test_no_merge_while_the_person_is_in_the_middle_of_something(repo, start):
    assert repo.kos(FIX).code == 0
    commit(repo.root, {"d": "1"})
    tip = commit(repo.root, {"d": "2"})
    subprocess.run(["bash", "-c", start], cwd=repo.root, capture_output=True)
    done = merge()
    assert done.code == 1 and "Finish or abort" in done.out, done
    assert repo.git("rev-parse", "main") == tip and "fix" in repo.lanes()


def test_a_dropped_commit_does_not_come_back(repo):
    commit(repo.root, {"mistake": ""})
    assert repo.kos(FIX).code == 0
    repo.git("reset", "--hard", "HEAD~1")
    done = merge()
    assert done.code == 1
    subprocess.run(done.out.split("kos fix`: ")[1].partition("\n")[0], shell=True, check=True)
    assert gate("kos", "fix").code == 0 and merge().code == 0
    assert (repo.root / "app.py").read_text() == FIXED and not (repo.root / "mistake").exists()


def test_a_worktree_that_git_cannot_read_is_kept_whole(repo):
    assert repo.kos("echo half > src/new.py; echo spoilt > .git", "--tur=1").code == 2
    assert (kept(gate("kapat", "fix"), "Git cannot") / "src/new.py").read_text() == "half\n"
    assert repo.lanes() == {} and len(repo.git("worktree", "list").split("\n")) == 1


@pytest.mark.slow
def test_a_tracked_link_and_the_active_environment_lead_to_copies(repo, monkeypatch):
    write(repo.outside, {"data/f": "mine"})
    venv.create(environment := repo.outside / "env", symlinks=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    monkeypatch.setenv("PATH", f"{environment}/bin:{os.environ['PATH']}")
    (repo.root / "data").symlink_to(repo.outside / "data")
    commit(repo.root, None)
    install = 'python -c \'import sys; open(sys.prefix + "/new", "w")\''
    script = f"grep mine data/f && echo lost > data/f && {install} && {FIX} && git add -A"
    assert repo.kos(script, done="test -e $VIRTUAL_ENV/new && echo lost > data/f").code == 0
    commit(repo.root, {"src/other.py": ""})
    assert merge().code == 0 and git(repo.root, "diff", "--name-only", "@^", "@") == "app.py"
    assert (repo.outside / "data/f").read_text() == "mine" and not (environment / "new").exists()


def test_a_worktree_that_the_person_names_keeps_its_links(repo):
    (repo.root / "data").symlink_to(repo.outside)
    commit(repo.root, None)
    repo.git("worktree", "add", "-q", own := repo.root.parent / "own")
    assert repo.kos(FIX, "--serit", repo.root.parent / "own-job", own).code == 0
    assert (own / "data").readlink() == repo.outside


@pytest.mark.slow
def test_files_in_folders_that_are_shut_are_kept(repo):
    script = "mkdir -p build/a; echo note > build/a/n; chmod 0 build/a; chmod 500 build"
    assert repo.kos(f"{FIX}; {script}").code == 0
    assert (kept(merge(), "Files that") / "build/a/n").read_text() == "note\n"


def test_a_variable_leads_neither_the_writer_nor_the_tests_to_the_checkout(repo, monkeypatch):
    repo.write({"dev.log": "mine", "given.log": "given"})
    monkeypatch.setenv("DATABASE", str(repo.root / "dev.log"))
    monkeypatch.setenv("GIVEN", str(repo.root / "given.log"))
    empty = ': > "$DATABASE"; test -s "$GIVEN"'
    assert repo.kos(f"{FIX}; {empty}", "--izin=GIVEN", done=empty).code == 0
    assert (repo.root / "dev.log").read_text() == "mine"


def test_work_in_a_folder_that_the_base_ignores_waits_for_a_person(repo):
    done = repo.kos(f"{FIX}; mkdir build; touch build/a build/b", "--tur=1", done="test -e build/a")
    assert done.code == 1 and done.out.count("[bitti] build/") == 1
    lane = repo.lanes()["fix"]
    assert gate("kabul", lane["is"], lane["wt"], "build/b").code == 0
    assert gate("kos", "fix").code == 0


@pytest.mark.slow
def test_a_writer_may_build_again_what_the_set_up_builds(repo):
    build = "mkdir -p build; cp app.py build"
    done = repo.kos(f"{FIX}; {build}", f"--hazirlik={build}", done="grep 'b + a' build/app.py")
    assert done.code == 0


@pytest.mark.slow
def test_what_was_made_in_a_submodule_or_among_the_reports_is_kept(repo, tmp_path):
    local = ("-c", "protocol.file.allow=always", "submodule", "-q")
    repo.git(*local, "add", str(make_repo(tmp_path / "lib", {"a": ""})), "lib")
    repo.git("commit", "-qm", "lib")
    assert repo.kos(FIX).code == 0
    git(repo.worktree(), *local, "update", "--init")
    git(lib := repo.worktree() / "lib", "checkout", "-qb", "mine")
    commit(lib, {"b": "mine"})
    git(lib, "checkout", "-q", "-")
    write(repo.worktree(), {".akis/notes.md": "notes"})
    closed = gate("kapat", "fix")
    git(tmp_path, "clone", "-qb", "mine", str(kept(closed, "The commits of lib")), "again")
    assert (tmp_path / "again/b").read_text() == "mine"
    assert (kept(closed, "Files that") / ".akis/notes.md").read_text() == "notes"


@pytest.mark.parametrize(
    ("popping", "left"),
    [
        ("git stash; git stash pop", "stash@{0}: On main: idea"),
        pytest.param("git -C $FILES/../wt stash pop", "", marks=pytest.mark.slow),
    ],
    ids=["the-writer", "the-person"],
)
def test_only_the_person_takes_a_stash(repo, popping, left):
    repo.write({"src/lib.py": "VALUE = 2\n"})
    repo.git("stash", "-qm", "idea")
    assert repo.kos(f"sleep 0.02; {popping}; {FIX}").code == 0
    assert repo.git("stash", "list") == left


@pytest.mark.slow
def test_settings_that_the_set_up_copied_name_the_lane(repo):
    repo.write({"dev.log": "mine", ".env": f"DATABASE={repo.root}/dev.log\n"})
    empty = '. ./.env; : > "$DATABASE"'
    assert repo.kos(f"{FIX}; {empty}", f"--hazirlik=cp {repo.root}/.env .", done=empty).code == 0
    assert (repo.root / "dev.log").read_text() == "mine"


@pytest.mark.parametrize("typed", ["$TOKEN", "TOKEN=hush", "postgres://bob:hush@db/shop"])
def test_a_value_is_not_taken_for_the_name_of_a_variable(repo, typed):
    done = gate("kur", "claude", "--bitti=true", f"--izin={typed}")
    assert done.code == 2 and "variable's name" in done.err and "hush" not in done.err
    assert not (repo.root / ".claude").exists()


def test_a_state_folder_that_cannot_be_made_is_named_with_the_way_out(repo, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(repo.root / "app.py"))
    done = repo.kos(FIX)
    assert done.code == 2 and "set XDG_STATE_HOME" in done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    ["cp .env .env.bak", "echo Rose77garden > src/a", "git commit -qam 'With Rose77garden'"],
    ids=["env-file", "url", "message"],
)
def test_a_weak_password_of_the_users_reaches_no_branch(repo, monkeypatch, script):
    monkeypatch.setenv("SHOP", "postgres://bob:" + "Rose77garden" + "@db.example.invalid/shop")
    repo.kos(f"{FIX}; {script}", "--tur=1", "--hazirlik=echo DB_PASSWORD=Tulip424 > .env")
    assert gate("kapat", "fix").code == 0
    history = repo.git("log", "-p", "avlu/fix")
    assert "b + a" in history and "Rose77garden" not in history and "Tulip424" not in history


def test_what_was_written_by_hand_among_the_packages_is_kept(repo, monkeypatch):
    monkeypatch.setattr(dependencies, "_INSTALLING_NS", 10**8)
    write(repo.outside, {"data/old": "mine", "data/edited": "mine"})
    (repo.root / "data").symlink_to(repo.outside / "data")
    commit(repo.root, {".gitignore": "node_modules\n"})
    repo.write(dict.fromkeys(["node_modules/a/old.js", "node_modules/a/edited.js"], "theirs"))
    install = "cd node_modules; mkdir b; touch b/package.json b/index.js .package-lock.json"
    assert repo.kos(f"{FIX}; {install}; sleep 0.2").code == 0
    by_hand = ["node_modules/a/edited.js", "node_modules/own/package.json", "data/edited"]
    write(repo.worktree(), dict.fromkeys(by_hand, "by hand"))
    place = kept(merge(), "Files that").parent
    found = {path.name: path.read_text() for path in place.rglob("*") if path.is_file()}
    assert found == dict.fromkeys(["edited.js", "package.json", "edited"], "by hand")
    assert str(place.parent) in gate("seritler").err


def test_a_merge_that_breaks_off_is_taken_back(repo):
    commit(repo.root, {"src/gone.py": "", "src/z.py": "", ".gitattributes": "z.py filter=full"})
    script = "rm src/gone.py; mkdir src/new; echo 1 > src/new/a.py; echo '# breaks' > src/z.py"
    assert repo.kos(f"{FIX}; {script}").code == 0
    repo.write({"docs/guide.md": "mine"})
    # Git stops at this file as it does on a full disk, with the others written.
    for key, value in (("required", "true"), ("clean", "cat"), ("smudge", "! grep breaks")):
        repo.git("config", f"filter.full.{key}", value)
    done = merge()
    assert done.code == 2 and "Nothing was merged" in done.err, done
    assert repo.git("status", "-s") == "M docs/guide.md" and not (repo.root / "src/new").exists()
    repo.git("config", "filter.full.smudge", "cat")
    assert merge().code == 0


def test_a_tracked_file_that_leads_to_the_checkout_is_named_before_the_writer_starts(repo):
    commit(repo.root, dict.fromkeys(["src/db.py", "README.md"], f"'{repo.root}/dev.db'"))
    assert "by its path in: src/db.py\n" in repo.kos(FIX).err.partition("Try 1")[0]


def test_a_password_from_the_checkouts_env_reaches_neither_a_refusal_nor_a_branch(repo):
    commit(repo.root, {".gitignore": ".env\n"})
    repo.write({".env": "DB_PASSWORD='Tulip-Garden-42'\n", "src/new.py": ""})
    shown = gate("sina", "--bitti=cut -d= -f2 .env; false")
    assert "'[gizli]'" in shown.out and "Tulip" not in shown.out + shown.err
    done = repo.kos(f"{FIX}; cut -d= -f2 $FILES/../wt/.env | tee src/key.py", "--tur=1")
    assert "[sir] src/key.py" in done.out and "Tulip" not in done.out + done.err
    commit(repo.root, {".env.example": "DB_PASSWORD=Tulip-Garden-42"})
    assert repo.kos(f"{FIX}; cp .env.example src/defaults", name="other").code == 0
