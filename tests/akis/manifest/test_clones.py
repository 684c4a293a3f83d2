"""Lanes in partial clones, and in repositories that belong to another user."""

import os
import shutil

import pytest

from gate_support import FIXED, PROJECT, PYTEST, TEST, Lane, contract
from sistem_oss.ortak.git.store import Store
from support import commit, git, make_repo, posix_only, write

FAR = {"far/.gitignore": "x\n", "far/.gitattributes": "a text\n", "far/test_far.py": TEST}


@pytest.fixture
def origin(tmp_path):
    origin = make_repo(tmp_path / "origin", PROJECT | FAR)
    git(origin, "config", "uploadpack.allowFilter", "true")
    commit(origin, {"src/lib.py": "VALUE = 2\n", ".gitignore": "out/\n"})
    return origin


def cloned(origin, monkeypatch, *flags):
    clone = origin.parent / "clone"
    git(origin, "clone", "-q", *flags, origin.as_uri(), clone)
    monkeypatch.chdir(clone)
    return clone


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_an_older_base(kind, origin, tmp_path, monkeypatch):
    cloned(origin, monkeypatch, f"--filter={kind}")
    lane = Lane(tmp_path, "ac", None)
    assert lane.run("ac", "--sahiplik=app.py", "--taban=HEAD^").code == 0
    assert (lane.wt / "src/lib.py").read_text() == "VALUE = 1\n"
    assert lane.violations() == set()


def test_moving_the_base_of_a_sparse_lane(origin, tmp_path, monkeypatch):
    clone = cloned(origin, monkeypatch, "--filter=blob:none", "--sparse")
    git(clone, "sparse-checkout", "set", "src", "tests")
    lane = Lane(tmp_path, "ac", None)
    write(lane.job, {"sozlesme.md": contract(PYTEST)})
    assert lane.run("ac", "--sahiplik=app.py").code == 0
    commit(origin, {"far/.gitignore": "y\n", "new/test_new.py": TEST, "tests/test_b.py": TEST})
    lane.git("pull", "-q", "--ff-only", "origin", "main")
    moved = lane.run("taban", "HEAD")
    assert moved.code == 0, moved.err
    lane.write({"app.py": FIXED})
    assert lane.violations("hukum") == set()
    (lane.wt / "tests/test_b.py").unlink()
    assert ("test", "tests/test_b.py") in lane.violations()


@posix_only
def test_a_fetch_runs_nothing_that_the_repository_names(origin, tmp_path, monkeypatch):
    clone = cloned(origin, monkeypatch, "--filter=blob:none")
    for key in ("remote.origin.uploadpack", "core.alternateRefsCommand", "core.sshCommand"):
        git(clone, "config", key, f"touch {tmp_path}/ran; git-upload-pack")
    assert Store(str(clone)).files_at("HEAD^", [b".gitignore", b"no"]) == [b"build/\n*.log\n", None]
    assert not (tmp_path / "ran").exists()
    git(clone, "fsck")


@posix_only
def test_a_remote_that_is_gone_is_named(origin, tmp_path, monkeypatch):
    clone = cloned(origin, monkeypatch, "--filter=blob:none")
    shutil.rmtree(origin)
    lane = Lane(tmp_path, "hand", None)
    lane.wt = clone
    write(lane.job, {"taban.sha": git(clone, "rev-parse", "HEAD^"), "sahiplik.txt": "**"})
    refusal = lane.run("denetle")
    assert refusal.code == 2 and "could not be fetched from origin" in refusal.err


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a folder away")
@pytest.mark.parametrize(
    "trust",
    [
        {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
        {"GIT_CONFIG_PARAMETERS": "'a.b'='c d' 'safe.directory'='*'"},
    ],
)
def test_safe_directory_from_the_environment(trust, origin, tmp_path, monkeypatch):
    os.chown(origin, 4321, 4321)
    monkeypatch.chdir(origin)
    lane = Lane(tmp_path, "ac", None)
    assert "dubious ownership" in lane.run("ac", "--sahiplik=app.py").err
    for name, value in trust.items():
        monkeypatch.setenv(name, value)
    assert lane.run("ac", "--sahiplik=app.py").code == 0
    assert lane.violations() == set()
