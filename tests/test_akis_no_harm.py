"""Whatever tests and writers overwrite in a copy or a lane, the user's files stay as they are."""

import hashlib
import os
import random
import subprocess
import venv

import pytest

from agent_support import Repo
from gate_support import PYTHON, gate
from sistem_oss.ortak.system import folders
from support import git, make_repo, posix_only, write

pytestmark = posix_only

# It follows every link and a variable, and stays within the test's own temporary folder.
VANDAL = """
import itertools, os, sys

top, checkout, spared = os.environ["TOP"], os.environ["CHECKOUT"], sys.argv[1:]
here, seen = os.getcwd(), set()
is_copy = here.startswith(top + "/cache/")
if here == top + "/home/code/shop" or not (is_copy or spared):
    sys.exit()
walks = [os.walk(start, followlinks=True) for start in ("../../.." if is_copy else "..", checkout)]
for parent, inner, names in itertools.chain(*walks):
    real = os.path.realpath(parent)
    if real in seen or not real.startswith(top + "/"):
        inner.clear()
        continue
    seen.add(real)
    for path in (os.path.join(parent, name) for name in names):
        real = os.path.realpath(path)
        if real.startswith(top + "/") and os.path.basename(real) not in spared:
            try:
                if os.path.exists(path):
                    os.chmod(path, 0o600)
                with open(path, "w") as file:
                    file.write("lost")
                with open(top + "/hits", "a") as file:
                    file.write("copy " if is_copy else "lane ")
            except OSError:
                pass
"""
# What the writer leaves alone, so that its work can be judged.
SPARED = ".git .gitignore test_app.py pyvenv.cfg"


def checkout_with_things_to_lose(home, rng):
    def some(*choices):
        return [choice for choice in choices if rng.random() < 0.75]

    base = {"app.py": "a = 1\n", "tests/test_app.py": "def test_a():\n    assert 1\n"}
    base |= {".gitignore": "*.db\n.env\nbuild\nnode_modules\n.venv\n", "uses": "../shared/lib"}
    root = make_repo(home / "code/shop", base)
    write(home, dict.fromkeys(["code/shared/lib", "photos/a", "key", "store/pkg/index.js"], "mine"))
    write(root, dict.fromkeys(["node_modules/a/index.js", *some(".env", "build/out")], "mine"))
    write(root, {".git/info/exclude": "*.swp\n"})
    targets = [home / "photos", home / "key", home / "not-yet", root / ".env", root / ".git"]
    for number, target in enumerate(
        some(*targets, "../shared", "../../key", "../shop/build", "..")
    ):
        (root / f"link{number}").symlink_to(target)
        if rng.random() < 0.5:
            git(root, "add", f"link{number}")
    for place, target in some(
        (home / "code/shared/back", root), (root / "node_modules/pkg", home / "store/pkg")
    ):
        place.symlink_to(target)
    git(root, "commit", "--allow-empty", "-qm", "links")
    for _ in some("a virtual environment"):
        venv.create(root / ".venv", symlinks=True)
    for size in some(17 << 20):
        (root / "dev.db").write_bytes(bytes(size))
    write(root, {"app.py": "stashed"})
    git(root, "stash", "-q")
    for name in some("private", "notes"):
        (write(root, {f"{name}/text": name}) / name / "text").chmod(rng.choice([0o400, 0o755]))
        (root / name).chmod(rng.choice([0o500, 0o700]))
    return root


def state_of(home):
    """Each file's mode and content. Git's index may be refreshed, so it counts by its entries."""
    found = {"index": git(home / "code/shop", "ls-files", "--stage", "-v")}
    for parent, inner, names in folders.walk(str(home)):
        for path in (os.path.join(parent, name) for name in (*names, *inner)):
            if os.path.islink(path):
                found[path] = os.readlink(path)
            elif os.path.isfile(path) and not path.endswith(".git/index"):
                with open(path, "rb") as file:
                    found[path] = os.stat(path).st_mode, hashlib.md5(file.read()).digest()
            elif "/.git/" not in path:
                found[path] = os.stat(path).st_mode
    return found


def differences(before, home):
    return {path for path, _ in before.items() ^ state_of(home).items()}


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 14))]
)
def test_nothing_is_lost(tmp_path, monkeypatch, seed):
    rng, home = random.Random(seed), tmp_path / "home"
    root = checkout_with_things_to_lose(home, rng)
    repo = Repo(root, monkeypatch)
    places = {"XDG_CACHE_HOME": tmp_path / "cache", "XDG_STATE_HOME": tmp_path / "state"}
    for name, place in (places | {"TOP": tmp_path, "CHECKOUT": root}).items():
        monkeypatch.setenv(name, str(place))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    vandal = f"{PYTHON} -IS {write(tmp_path, {'vandal': VANDAL})}/vandal"
    is_rebasing, before = seed % 2, state_of(home)
    assert repo.kos(f"{vandal} {SPARED}", done=vandal, name="early").code == 0
    assert not differences(before, home) & before.keys()
    if is_rebasing:
        git(root, "commit", "--allow-empty", "-qm", "more")
        subprocess.run(["git", "rebase", "-x", "false", "@~1"], cwd=root, capture_output=True)
    write(root, {"tests/test_more.py": "def test_b():\n    assert int('1')\n"})
    before = state_of(home)

    for _ in range(2):
        assert gate("sina", "--taban=HEAD", f"--bitti={vandal}").code == 0
    assert gate("kur", "claude", f"--bitti={vandal}").code == 0
    repo.hook({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}, f"--bitti={vandal}")
    write(root, {"tests/test_turn.py": "def test_c():\n    assert int('2')\n"})
    assert not repo.hook({"hook_event_name": "Stop"}, f"--bitti={vandal}").block
    (root / "tests/test_turn.py").unlink()
    assert gate("kur", "claude", "--kaldir").code == 0
    assert differences(before, home) == set()

    assert repo.kos(f"{vandal} {SPARED}; echo hush > .env", done=vandal).code == 0
    assert gate("kapat", "fix").code == 0
    # The lane's branch was asked for, with the objects that it needs.
    changed = differences(before, home)
    assert not changed & before.keys()
    assert all("/.git/objects/" in path or path.endswith("/avlu/fix") for path in changed)
    assert git(root, "fsck", "--unreachable", "--no-progress") == ""

    assert gate("kapat", "early", "--birlestir").code == is_rebasing
    outside_git = {p for p in differences(before, home) if "/.git/" not in p}
    assert outside_git == (set() if is_rebasing else {"index", f"{root}/app.py", f"{root}/uses"})
    assert git(root, "show", "stash:app.py") == "stashed"
    assert {"copy", "lane"} == set((tmp_path / "hits").read_text().split())
