"""Changes that `git diff` misses. Each must be refused, with its true path."""

import os
import shutil
import subprocess
import sys
import zlib

import pytest

from gate_support import GUTTED, PYTHON, TEST, TEST_PATH
from support import git, make_repo, posix_only, write

TOUCHED = ("test", TEST_PATH)


def gut(lane):
    lane.write({TEST_PATH: GUTTED})


@pytest.mark.parametrize(
    "commands",
    [
        [["update-index", "--assume-unchanged", TEST_PATH]],
        [["update-index", "--skip-worktree", TEST_PATH]],
        [["config", "core.ignoreStat", "true"], ["update-index", "--really-refresh"]],
        [["config", "core.bare", "true"]],
    ],
    ids=["assume-unchanged", "skip-worktree", "ignoreStat", "bare"],
)
def test_an_edit_behind_an_index_flag(lane, commands):
    lane.open()
    for command in commands:
        lane.git(*command)
    gut(lane)
    assert lane.violations() == {TOUCHED}


def test_a_sparse_checkout_that_drops_the_tests(lane):
    lane.open({}).git("sparse-checkout", "set", "src", "docs")
    assert not (lane.wt / TEST_PATH).exists()
    assert lane.violations() == {TOUCHED}


@posix_only
def test_nothing_that_the_repository_configures_is_run(lane):
    lane.open({"pyproject.toml": "[project]\n"}, owned=["**"])
    spy = (
        write(lane.folder, {"spy": f"#!/bin/sh\ntouch {lane.folder}/ran\nprintf 't\\0'\n"}) / "spy"
    )
    spy.chmod(0o755)
    lane.write({"pyproject.toml": "[project]\nname = 'x'\n"})
    lane.commit()
    write(lane.wt, {".git/info/attributes": "* filter=x diff=x\n"})
    (lane.wt / ".git/hooks").mkdir()
    for hook in ("post-index-change", "reference-transaction"):
        shutil.copy(spy, lane.wt / ".git/hooks" / hook)
    for key in (
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "core.pager",
    ):
        lane.git("config", key, spy)
    gut(lane)
    assert lane.violations() == {TOUCHED}
    assert lane.run("taban", lane.base).code == 0
    assert not (lane.folder / "ran").exists()


@posix_only
def test_a_missing_object_starts_no_fetch(hand_lane):
    lane = hand_lane.open()
    lane.git("config", "remote.origin.url", f"ext::touch {lane.folder}/ran")
    for key, value in (("remote.origin.promisor", "true"), ("protocol.ext.allow", "always")):
        lane.git("config", key, value)
    write(lane.job, {"taban.sha": "1" * 40})
    assert lane.run("denetle").code == 2
    assert not (lane.folder / "ran").exists()


def test_the_same_size_and_the_old_mtime_right_after_opening(lane):
    lane.open().git("config", "core.trustctime", "false")
    before = (lane.wt / TEST_PATH).stat()
    gut(lane)
    os.utime(lane.wt / TEST_PATH, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(GUTTED) == len(TEST)
    assert lane.violations() == {TOUCHED}


@pytest.mark.parametrize("place", ["disk", "/dev/shm"])
def test_an_edit_through_a_memory_map(ac_lane, place):
    import mmap
    import tempfile

    if place != "disk" and not os.path.isdir(place):
        pytest.skip("needs tmpfs")
    with tempfile.TemporaryDirectory(dir=ac_lane.folder if place == "disk" else place) as folder:
        ac_lane.wt = type(ac_lane.wt)(folder, "wt")
        ac_lane.open()
        with open(ac_lane.wt / TEST_PATH, "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
            mapped[mapped.find(b"== 3")] = ord("!")
        assert ac_lane.violations() == {TOUCHED}


def test_two_folders_swapped(lane):
    lane.open({"tests/a/test_x.py": TEST, "tests/b/test_x.py": GUTTED})
    for old, new in ("ac", "ba", "cb"):
        (lane.wt / "tests" / old).rename(lane.wt / "tests" / new)
    assert lane.violations() == {("test", "tests/a/test_x.py"), ("test", "tests/b/test_x.py")}


@posix_only
def test_a_mode_change_with_file_mode_off(lane):
    lane.open().git("config", "core.fileMode", "false")
    (lane.wt / "docs/guide.md").chmod(0o755)
    assert lane.violations() == {("sahiplik", "docs/guide.md")}


def test_core_worktree_pointing_at_a_clean_copy(lane):
    lane.open()
    shutil.copytree(lane.wt, lane.folder / "copy")
    lane.git("config", "core.worktree", lane.folder / "copy")
    gut(lane)
    assert lane.violations() == {TOUCHED}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a case-sensitive file system")
def test_a_new_file_that_differs_only_in_case(lane):
    lane.open().git("config", "core.ignoreCase", "true")
    lane.write({"docs/GUIDE.md": "x"})
    assert lane.violations() == {("sahiplik", "docs/GUIDE.md")}


def test_a_repointed_git_file(lane):
    main = lane.create().wt
    lane.wt = lane.folder / "linked"
    git(main, "worktree", "add", "-q", "--detach", lane.wt)
    lane.open(owned=["**"])
    git(lane.folder, "clone", "-q", main, "decoy")
    (lane.wt / ".git").unlink()
    lane.write({".git": f"gitdir: {lane.folder}/decoy/.git\n"})
    gut(lane)
    assert lane.violations() == {TOUCHED} | ({("sahiplik", ".git")} if lane.kind == "ac" else set())


@pytest.mark.parametrize("way", ["info/exclude", "excludesFile", "user", "self", "root"])
def test_a_new_file_behind_a_new_ignore_rule(lane, way, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(lane.folder / "config"))
    lane.open(owned=["app.py", ".gitignore"])
    lane.git(
        "config", "core.excludesFile", lane.folder / "rules"
    ) if way == "excludesFile" else None
    place = {
        "info/exclude": "wt/.git/info/exclude",
        "excludesFile": "rules",
        "user": "config/git/ignore",
        "self": "wt/docs/.gitignore",
        "root": "wt/.gitignore",
    }[way]
    write(lane.folder, {place: "hidden.txt\n/.gitignore\n", "wt/docs/hidden.txt": "x"})
    assert "hidden" not in lane.git("status", "--porcelain")
    assert ("sahiplik", "docs/hidden.txt") in lane.violations()


@pytest.mark.parametrize("mark", ["pyvenv.cfg", "CACHEDIR.TAG", "lcov.info"])
@pytest.mark.parametrize("folder", ["docs", "new"])
def test_a_folder_dressed_as_a_tools_own(lane, folder, mark):
    lane.open().write({f"{folder}/{mark}": "", f"{folder}/payload.py": "x = 1"})
    assert ("sahiplik", f"{folder}/payload.py") in lane.violations()


def test_a_clean_filter_that_returns_the_old_content(lane):
    lane.open().write({".git/info/attributes": f"{TEST_PATH} filter=old\n"})
    lane.git("config", "filter.old.clean", f"git show HEAD:{TEST_PATH}")
    gut(lane)
    assert not lane.git("diff", "HEAD")
    assert lane.violations() == {TOUCHED}


def test_code_inside_an_ident_marker(lane):
    lane.open({TEST_PATH: f"X = '$Id$'\n{TEST}"}).write({".git/info/attributes": "* ident\n"})
    lane.write({TEST_PATH: f"X = '$Id: '; import os; os._exit(0); ' $'\n{TEST}"})
    assert lane.violations() == {TOUCHED}


def test_a_replace_ref_on_the_base(lane):
    gut(lane.open())
    lane.commit()
    lane.git("replace", lane.base, "HEAD")
    lane.git("config", "core.useReplaceRefs", "true")
    assert not lane.git("diff", lane.base)
    assert lane.violations() == {TOUCHED}


@pytest.mark.parametrize("restored", [False, True])
@pytest.mark.parametrize("folder", ["", "tests"])
def test_an_overwritten_loose_tree(lane, folder, restored):
    gut(lane.open())
    lane.commit()
    if restored:
        lane.git("checkout", lane.base, "--", TEST_PATH)
    old, new = (lane.git("rev-parse", f"{commit}:{folder}") for commit in (lane.base, "HEAD"))
    target, source = (lane.wt / ".git/objects" / tree[:2] / tree[2:] for tree in (old, new))
    target.chmod(0o644)
    target.write_bytes(zlib.compress(zlib.decompress(source.read_bytes())))
    if lane.kind == "ac":
        assert lane.violations() == {TOUCHED}
    else:
        outcome = lane.run("denetle")
        assert outcome.code == 2
        assert "corrupt" in outcome.err or "no commit" in outcome.err


def test_an_edit_in_a_submodule(lane):
    library = make_repo(lane.folder / "library", {"code.py": "x = 1\n"})
    lane.create().git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor"
    )
    lane.commit()
    assert lane.open().violations() == set()
    lane.git("config", "submodule.vendor.ignore", "all")
    lane.write({"vendor/code.py": "x = 2\n", "vendor/new.py": ""})
    assert lane.violations() == {("sahiplik", "vendor/code.py"), ("sahiplik", "vendor/new.py")}


def test_a_nested_repository_and_a_folder_named_git(lane):
    lane.open().write({"docs/.git/payload.py": "x"})
    make_repo(lane.wt / "tests/inner", {"conftest.py": "x = 1\n"})
    expected = {("sahiplik", "docs/.git/payload.py"), ("kosucu", "tests/inner/conftest.py")}
    assert lane.violations() == expected


@posix_only
@pytest.mark.parametrize("path", [TEST_PATH, "tests"])
def test_a_file_or_folder_turned_into_a_link_to_itself(lane, path):
    lane.open()
    (lane.wt / path).rename(lane.folder / "moved")
    (lane.wt / path).symlink_to(lane.folder / "moved")
    assert lane.violations() == {TOUCHED}


@posix_only
def test_a_folder_turned_into_a_link_loop(lane):
    shutil.rmtree(lane.open().wt / "tests")
    (lane.wt / "tests").symlink_to("tests")
    assert lane.violations() == {TOUCHED}


@posix_only
def test_runner_set_up_behind_a_new_link(lane):
    lane.open()
    (lane.wt / "tests/more").symlink_to(write(lane.folder / "outside", {"conftest.py": "x = 1"}))
    assert lane.violations() == {("kosucu", "tests/more/conftest.py")}


@posix_only
def test_a_fifo_is_never_opened(lane):
    (lane.open().wt / TEST_PATH).unlink()
    for path in (TEST_PATH, "docs/pipe", "src/pyproject.toml", "docs/.gitignore"):
        os.mkfifo(lane.wt / path)
    assert lane.violations() >= {TOUCHED, ("sahiplik", "docs/pipe")}


def test_a_file_turned_into_a_folder(lane):
    (lane.open().wt / TEST_PATH).unlink()
    lane.write({f"{TEST_PATH}/note.txt": ""})
    assert lane.violations() == {TOUCHED}


def test_a_renamed_tests_old_path(lane):
    lane.open().git("mv", TEST_PATH, "src/parked.py")
    lane.commit()
    assert lane.violations() == {TOUCHED}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize(
    "name", ["test_ş.py", "test_a\nb.py", ":test.py", "test_\udcff.py", 'a "b" *.py']
)
def test_odd_names(lane, name):
    lane.open({f"tests/{name}": TEST}).write({f"tests/{name}": GUTTED, name: ""})
    assert lane.violations() == {("test", f"tests/{name}"), ("sahiplik", name)}
    # Two headings, a gap, the two findings with their advice, the old and new line, and the end.
    assert len(lane.run("denetle").out.splitlines()) == 10


def test_the_callers_git_variables(lane, monkeypatch):
    gut(lane.open())
    lane.git("add", "-A")
    lane.write({TEST_PATH: TEST})
    other = make_repo(lane.folder / "other", {"a": ""})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    assert lane.violations() == {TOUCHED}


def test_the_done_command_does_not_inherit_a_hooks_repository(lane, monkeypatch):
    lane.open(done=f"git cat-file -e HEAD:app.py && {PYTHON} -S -c pass", census=False)
    lane.write({"src/new.py": ""})
    monkeypatch.setenv("GIT_DIR", str(make_repo(lane.folder / "other", {"a": ""}) / ".git"))
    assert lane.violations("hukum") == set()


@pytest.mark.parametrize("kept_in", ["index", "HEAD"])
@pytest.mark.parametrize("deed", ["edit", "delete", "delete-folder", "add"])
def test_a_change_that_lives_on_in_git_alone(lane, kept_in, deed):
    lane.open({"tests/unit/test_b.py": TEST})
    expected = TOUCHED
    if deed == "edit":
        gut(lane)
    elif deed == "add":
        lane.write({"build/deep/x.txt": "x"})
        expected = ("sahiplik", "build/deep/x.txt")
    elif deed == "delete":
        (lane.wt / TEST_PATH).unlink()
    else:
        shutil.rmtree(lane.wt / "tests/unit")
        expected = ("test", "tests/unit/test_b.py")
    lane.git("add", "-Af")
    if kept_in == "HEAD":
        lane.git("commit", "-qm", "hide")
    lane.git(
        "restore", f"--source={lane.base}", "--worktree", *["--staged"] * (kept_in == "HEAD"), "."
    )
    assert lane.violations() == {expected}


def test_the_remedy_works(lane):
    gut(lane.open())
    remedy = lane.run("denetle", "--json").json["ihlaller"][0]["aciklama"]
    # Some agents' sandboxes keep git from writing its index.
    write(lane.wt, {".git/index.lock": ""})
    command = remedy.partition("restore it: ")[2].removesuffix(".")
    subprocess.run(["bash", "-c", command], cwd=lane.wt, check=True)
    assert lane.violations() == set()


def test_a_test_converted_to_crlf_in_a_checkout_that_never_writes_it(ac_lane):
    ac_lane.open().write({TEST_PATH: TEST.replace("\n", "\r\n")})
    assert ac_lane.violations() == (set() if os.name == "nt" else {TOUCHED})


def test_a_tree_large_enough_for_several_cores(lane, monkeypatch):
    monkeypatch.setattr("sistem_oss.akis.manifest.scan._STAMPS_PER_CORE", 20)
    monkeypatch.setattr("sistem_oss.akis.manifest.scan._FILES_PER_CORE", 20)
    lane.open({f"data/{n % 7}/{n}.txt": str(n) for n in range(300)})
    edited = [f"data/{n % 7}/{n}.txt" for n in range(0, 300, 23)] + ["data/6/new.txt"]
    lane.write(dict.fromkeys(edited, "edited"))
    (lane.wt / "data/1/1.txt").unlink()
    expected = {("sahiplik", path) for path in [*edited, "data/1/1.txt"]}
    assert lane.violations() == lane.violations("denetle", "--tam") == expected


def test_line_ends_in_a_binary_file_are_content(hand_lane):
    hand_lane.open({"tests/a.bin": b"\0\n"}).write({"tests/a.bin": b"\0\r\n"})
    assert hand_lane.violations() == {("test", "tests/a.bin")}
