import os
import subprocess
import sys

from sistem_oss.ortak.system import folders
from support import posix_only, write

HOLD = """\
from sistem_oss.ortak.system import folders
with folders.scratch() as path:
    open(path + "/left", "w").close()
    print(path, flush=True)
    input()
"""


def holder(top):
    env = os.environ | {"TMPDIR": str(top)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", HOLD], env=env, text=True, **pipes)


def test_a_scratch_folder_starts_empty_and_ends_with_its_block():
    with folders.scratch() as path:
        assert os.listdir(path) == []
        os.mkdir(os.path.join(path, "inner"), 0o500)
    assert not os.path.exists(path)


@posix_only
def test_only_the_scratch_folder_of_a_killed_process_is_cleared(tmp_path):
    write(tmp_path, {"avlu-notes/mine": "", "elsewhere/mine": ""})
    (tmp_path / "avlu-link.scratch").symlink_to(tmp_path / "elsewhere")
    with holder(tmp_path) as living, holder(tmp_path) as killed:
        kept, left = (each.stdout.readline().strip() for each in (living, killed))
        killed.kill()
        killed.wait()
        assert os.path.exists(left)
        with holder(tmp_path) as later:
            later.communicate("\n")
        assert os.listdir(kept) == ["left"] and not os.path.exists(left)
        living.communicate("\n")
    assert sorted(os.listdir(tmp_path)) == ["avlu-link.scratch", "avlu-notes", "elsewhere"]
    assert (tmp_path / "elsewhere/mine").exists()


@posix_only
def test_a_large_tree_is_removed_without_following_its_links(tmp_path):
    write(tmp_path, {f"{top}/{n}/inner/file": "" for top in ("tree", "kept") for n in range(150)})
    (tmp_path / "tree/link").symlink_to(tmp_path / "kept")
    (tmp_path / "link").symlink_to(tmp_path / "kept")
    folders.remove(str(tmp_path / "tree"))
    folders.remove(str(tmp_path / "link"))
    assert not (tmp_path / "tree").exists()
    assert len(list(tmp_path.glob("kept/*/inner/file"))) == 150
