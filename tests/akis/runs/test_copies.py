"""A copy is the same as its lane to read, and nothing written in it reaches the user's files."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from gate_support import gate
from sistem_oss.akis.manifest import record
from sistem_oss.akis.runs.shell import cache, copies, mirror, places
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.entry import LINK, Version
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders, process
from support import commit, git, make_repo, posix_only, write

pytestmark = posix_only
BASE = {"app.py": "one", ".gitignore": "data\nnode_modules\n*.db\n"}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    return make_repo(tmp_path / "home/code/shop", BASE)


def copy_of(root, overlay=(), **options):
    manifest = record.of_work(str(root), git(root, "rev-parse", "HEAD"))
    with copies.of_lane(str(root), manifest, (), lambda: dict(overlay), **options) as copy:
        return Path(copy.root)


def test_each_way_out_of_the_tree_ends_at_a_copy(root, tmp_path):
    commit(root, {"go.mod": "replace shared => ../shared", "t/a.py": "p.parents[2] / 'lib'"})
    write(root, {"node_modules/a/index.js": "mine"})
    write(root.parent, dict.fromkeys(["shared/f", "lib/f", "diary/f", "node_modules/b/f"], "mine"))
    write(tmp_path, {"far/f": "mine", "far/g": "mine", "linked/f": "mine"})
    (root.parent / "shared/back").symlink_to(root)
    (root / "node_modules/c").symlink_to(tmp_path / "linked")
    for name, target in {"data": tmp_path / "far", "up": "..", "g": "../../../far/g"}.items():
        (root / name).symlink_to(target)
    paths = ["../shared/f", "../lib/f", "../node_modules/b/f", "data/f", "g", "up/shared/f"]
    paths += ["node_modules/a/index.js", "node_modules/c/f", "../../code/shared/f"]
    paths += ["../shared/back/node_modules/a/index.js"]
    for _ in range(2):
        copy = copy_of(root)
        assert [(copy / path).read_text() for path in paths] == ["mine"] * len(paths)
        for path in paths:
            (copy / path).write_text("lost")
        assert [(root / path).read_text() for path in paths] == ["mine"] * len(paths)
    assert not (copy / "../diary").exists()


def test_a_link_to_nothing_or_to_itself_stays_inside(root, tmp_path):
    (root / "new").symlink_to(tmp_path / "not-yet")
    (root / "loop").symlink_to("loop")
    copy = copy_of(root, {"old": Version(os.fsencode(root / "app.py"), LINK)})
    assert os.readlink(copy / "loop") == "loop"
    assert (copy / "new").resolve().is_relative_to(tmp_path / "cache")
    assert (copy / "old").resolve() == copy / "app.py"


def test_a_kept_copy_is_mended_and_only_what_differs_is_written(root, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "_SETTLED_NS", -1)
    write(root, {"same": "1", "changed": "1", "gone": "1", "in/side": "1", "spoilt": "1"})
    copy = copy_of(root, {"app.py": Version(b"old"), "extra/test.py": Version(b"")})
    stamp, built = (copy / "same").stat().st_ctime_ns, (copy / "app.py").stat().st_mtime_ns
    write(copy, {"spoilt": "2", "left/over": "", "../beside": ""})
    shutil.rmtree(copy / "in")
    (copy / "in").symlink_to(write(tmp_path / "elsewhere", {"side": "mine"}))
    write(root, {"changed": "22"})
    (root / "gone").unlink()
    copy_of(root)
    texts = [(copy / name).read_text() for name in ("app.py", "changed", "in/side", "spoilt")]
    assert texts == ["one", "22", "1", "1"] and (tmp_path / "elsewhere/side").read_text() == "mine"
    assert sorted(os.listdir(copy)) == sorted(os.listdir(root))
    assert not (copy / "../beside").exists()
    assert (copy / "same").stat().st_ctime_ns == stamp
    assert (copy / "app.py").stat().st_mtime_ns > built


def test_a_secret_overlay_leaves_no_trace(root, tmp_path):
    copy_of(root, {"app.py": Version(b"hush"), "t/hush.py": Version(b"hush")}, is_secret=True)
    left = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert left and not [path for path in left if b"hush" in path.read_bytes() + bytes(path)]


def test_large_files_are_copied_up_to_the_limit_and_the_rest_is_named(root, monkeypatch, capsys):
    monkeypatch.setattr(mirror, "_LARGE", 1000)
    monkeypatch.setattr(mirror, "_SETTLED_NS", -1)
    monkeypatch.setattr(mirror.cloning, "_clone_into", lambda *_: False)
    monkeypatch.setattr(mirror.cloning, "_clone_by_name", lambda *_: False)
    monkeypatch.setenv("AKIS_KOPYA_MB", "1")
    commit(root, {"tracked": "x" * 1_100_000})
    write(root, {"dev.db": "x" * 600_000, "big.db": "x" * 700_000})
    for _ in range(2):
        copy = copy_of(root)
        assert (copy / "tracked").exists() and not os.path.lexists(copy / "big.db")
    (copy / "dev.db").write_text("")
    assert (root / "dev.db").stat().st_size == 600_000
    assert f"the copy lacks {root}/big.db" in capsys.readouterr().err
    monkeypatch.setenv("AKIS_KOPYA_MB", "much")
    with pytest.raises(AvluError, match="AKIS_KOPYA_MB"):
        copy_of(root)


def test_git_and_modes_are_the_same_in_the_copy(root):
    git(root, "remote", "add", "origin", make_repo(root.parent / "remote", {"a": ""}))
    git(root, "checkout", "-qb", "work")
    write(root, {"staged.py": "", "keys/id": ""})
    git(root, "add", "staged.py")
    (root / "keys").chmod(0o700)
    (root / "keys/id").chmod(0o600)
    copy = copy_of(root, {"keys/id": Version(b"other")})
    for words in ("status -sb", "remote get-url origin", "ls-files -s", "log --all"):
        assert git(copy, *words.split()) == git(root, *words.split())
    assert [(copy / p).stat().st_mode & 0o777 for p in ("keys", "keys/id")] == [0o700, 0o600]
    assert not (copy / ".git/objects/info/alternates").exists()
    assert subprocess.run(["git", "push", "-q", "origin", "work"], cwd=copy).returncode
    assert "staged.py" not in git(copy_of(root, {"staged.py": None}), "ls-files")


@pytest.mark.parametrize(
    ("tool", "marks"), [("poetry", ["poetry.lock"]), ("pipenv", ["pylock.toml", ".venv"])]
)
@pytest.mark.slow
def test_an_environment_that_a_tool_keeps_elsewhere_is_copied(
    root, tmp_path, monkeypatch, tool, marks
):
    venv.create(tmp_path / "env", symlinks=True)
    answer = f'[ "$(pwd -P)" = {root} ] && echo {tmp_path}/env'
    (write(tmp_path / "bin", {tool: f"#!/bin/sh\n{answer}"}) / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    commit(root, dict.fromkeys(marks, ""))
    write(root, {"app.py": "two"})
    code = 'import sys; open(sys.prefix + "/new", "w"); open(sys.argv[1], "w")'
    done = f"--bitti=test -z \"$VIRTUAL_ENV\" || $VIRTUAL_ENV/bin/python -c '{code}' {tmp_path}/ran"
    monkeypatch.chdir(root)
    assert gate("sina", done).code == 0
    assert (tmp_path / "ran").exists() and not (tmp_path / "env/new").exists()


@pytest.mark.slow
def test_very_deep_folders_are_judged(root, monkeypatch):
    place = str(root)
    for _ in range(1100 if sys.platform == "linux" else 300):
        os.mkdir(place := place + "/d")
    Path(place, "f").write_text("new")
    monkeypatch.chdir(root)
    try:
        assert gate("sina", "--bitti=true").code == 0
    finally:
        folders.remove(str(root / "d"))
        cache.forget(str(root))
    assert not (root / "d").exists()


def test_bytecode_that_was_cut_short_is_no_verdict_and_is_cleared(root):
    cut = write(Path(cache.folder("bytecode")), {"os.pyc": ""}) / "os.pyc"
    failed = process.run(
        [sys.executable, "-c", "import marshal; marshal.loads(b's\\x09')"], as_log=True
    )
    with pytest.raises(AvluError, match="cut short"):
        cache.require_whole(failed)
    assert not cut.exists()


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_file_in_git_lfs_is_read_by_its_content(root):
    git(root, "lfs", "install", "--local")
    git(root, "lfs", "track", "*.csv")
    commit(root, {"fares.csv": "1,6\n"})
    assert "oid sha256" in git(root, "show", "HEAD:fares.csv")
    assert Store(str(root)).files_at("HEAD", [b"fares.csv"]) == [b"1,6\n"]


@pytest.mark.parametrize("spelling", ["{root}", "~/code/shop", "${{HOME}}/code/shop", "{link}"])
def test_an_ignored_file_that_names_the_checkout_names_the_copy(
    root, tmp_path, monkeypatch, spelling
):
    (link := tmp_path / "link").symlink_to(root)
    monkeypatch.setenv("PWD", str(link))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    text = f"A={spelling.format(root=root, link=link)}/dev.db B={root}-2/f"
    write(root, {"data/.env": text, "new.txt": text})
    copy = copy_of(root)
    assert (copy / "data/.env").read_text() == f"A={copy}/dev.db B={root}-2/f"
    assert (copy / "new.txt").read_text() == f"A={copy}/dev.db B={root}-2/f"


def test_a_variable_that_names_the_checkout_names_the_copy(root, monkeypatch):
    commit(root, {"app.py": ': > "${DATABASE_URL#sqlite:///}"'})
    write(root, {"app.py": "true", "dev.db": "mine"})
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{root}/dev.db")
    monkeypatch.chdir(root)
    assert gate("sina", "--bitti=sh app.py", "--muaf=app.py").code == 0
    assert (root / "dev.db").read_text() == "mine"


def test_a_checkout_at_the_top_is_not_taken_for_a_web_address():
    relocate = places.settings_relocator({"/usr": "/copy"})
    assert relocate(b"'/usr' /usr/login /usr/bin/a") == b"'/usr' /usr/login /copy/bin/a"


def test_a_build_does_not_outlive_its_copy(root):
    copy_of(root)
    built = write(Path(cache.of_checkout(str(root))), {"target/mutant": ""}) / "target"
    copies.forget(str(root))
    assert not built.exists()


def test_a_build_that_is_out_of_date_in_the_checkout_is_so_in_the_copy(root):
    os.utime(write(root, {"built.db": "one"}) / "built.db", (1, 1))
    write(copy_of(root), {"built.db": "built again"})
    copy = copy_of(write(root, {"app.py": "pulled"}))
    assert (copy / "built.db").stat().st_mtime_ns < (copy / "app.py").stat().st_mtime_ns


def test_a_file_that_was_new_at_the_last_copy_is_compared_and_left_alone(root):
    first, second = ((copy_of(root) / "app.py").stat().st_ctime_ns for _ in range(2))
    assert first == second


def test_a_tracked_file_that_names_the_checkout_names_the_copy(root):
    commit(root, {"settings.py": f"DB = '{root}/dev.db'"})
    copy = copy_of(root, {"old.py": Version(f"DB = '{root}/dev.db'".encode())})
    for name in ("settings.py", "old.py"):
        assert (copy / name).read_text() == f"DB = '{copy}/dev.db'"
    assert places.source_relocator({"/usr": "/copy"})(b"'@/usr/lib'") == b"'@/usr/lib'"


def test_caches_are_left_out_but_for_the_tables_of_hypothesis(root):
    copy = copy_of(write(root, {".hypothesis/unicode_data/map": "kept", ".mypy_cache/a": ""}))
    assert (copy / ".hypothesis/unicode_data/map").read_text() == "kept"
    assert not (copy / ".mypy_cache").exists()
