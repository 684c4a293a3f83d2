"""The lane's own code is what runs, wherever the project is installed."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from gate_support import gate
from support import git, make_repo, posix_only, write

pytestmark = posix_only
MODULE = "src/kiln/heat.py"
BUGGY, FIXED = "def heat(c):\n    return c\n", "def heat(c):\n    return c + 273\n"
PROJECT = {
    "src/kiln/__init__.py": "from kiln._version import VERSION\n",
    MODULE: FIXED,
    "tests/test_heat.py": "from kiln.heat import heat\ndef test_heat(): assert heat(1) > 99\n",
    "pyproject.toml": '[project]\nname = "kiln"\n',
    ".gitignore": "_version.py\n",
}
FINDER = """import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "kiln":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""


def environment(folder):
    """A virtual environment that has pytest. Returns its folder of packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    return write(packages, {"tools.pth": str(Path(pytest.__file__).parent.parent)})


def install(packages, main, how):
    write(main, {"src/kiln/_version.py": "# generated at build time\nVERSION = 1\n"})
    if how == "finder":
        finder = FINDER.format(str(main / "src/kiln/__init__.py"))
        write(packages, {"kiln.pth": "import kiln_finder", "kiln_finder.py": finder})
    elif how == "copy":
        shutil.copytree(main / "src/kiln", packages / "kiln")
        write(packages, {"kiln-1.dist-info/METADATA": "Name: kiln\n"})
    else:
        write(packages, {"kiln.pth": str(main / "src")})


@pytest.mark.parametrize(
    ("how", "place"),
    [
        ("path", "../lane"),
        ("finder", ".claude/worktrees/a"),
        ("copy", "../lane"),
        ("path", "clone"),
    ],
)
def test_python_imports_the_lane(tmp_path, monkeypatch, how, place):
    main = make_repo(tmp_path / "main", PROJECT)
    install(environment(main / ".venv"), main, how)
    monkeypatch.setenv("PATH", f"{main}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(main)
    lane = (tmp_path / "job", main / place)
    if place == "clone":
        git(tmp_path, "clone", "-q", main, "clone")
        lane = (lane[0], tmp_path / "clone")
    assert "is green" in gate("ac", *lane, "--sahiplik=src", "--bitti=python -m pytest").out
    write(lane[1], {MODULE: "def heat(c: not Python"})
    assert gate("hukum", *lane).code == 1
    (lane[1] / MODULE).unlink()
    assert gate("hukum", *lane).code == 1
    write(main, {MODULE: BUGGY})
    write(lane[1], {MODULE: "from kiln.more import heat\n", "src/kiln/more.py": FIXED})
    assert gate("hukum", *lane).code == 0


def test_a_copy_imports_its_own_source_and_cannot_reinstall_the_lanes(tmp_path):
    main = make_repo(tmp_path / "main", PROJECT | {MODULE: BUGGY})
    packages = environment(main / ".venv")
    install(packages, main, "path")
    relative = packages.relative_to(main)
    done = f'echo "$PWD/src" > {relative}/kiln.pth; .venv/bin/python -m pytest'
    lane = (tmp_path / "job", main)
    assert gate("ac", *lane, "--sahiplik=**", "--bitti", done).code == 0
    write(main, {MODULE: FIXED})
    assert gate("taban", *lane, "HEAD").code == 0
    assert (packages / "kiln.pth").read_text() == f"{main}/src\n"
    assert gate("hukum", *lane, "--json").json["yesile_donen"] == ["tests.test_heat::test_heat"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("place", ["../lane", ".claude/worktrees/a"])
def test_a_workspace_package_that_resolves_to_the_main_checkout(tmp_path, monkeypatch, place):
    test = "require('node:test')('heat', () => require('assert').ok(require('@kiln/units')))"
    files = {
        "units/package.json": '{"name": "@kiln/units"}',
        "units/index.js": "",
        "a.test.js": test,
    }
    main = make_repo(tmp_path / "main", files)
    links = "mkdir -p node_modules/@kiln && ln -s ../../units node_modules/@kiln/units"
    subprocess.run(["bash", "-c", links], cwd=main, check=True)
    monkeypatch.chdir(main)
    lane = (tmp_path / "job", main / place)
    opening = ("ac", *lane, "--sahiplik=**", "--bitti=node --test a.test.js", "--kanit")
    shared = [f"--hazirlik=ln -s {main}/node_modules ."] if place == "../lane" else []
    refused = gate(*opening, *shared)
    assert (refused.code, "npm ci" in refused.err) == (2, True)
    assert gate(*opening, "--hazirlik", links, "--kip=ekle").code == 0
    more = "\nrequire('node:test')('k', () => require('assert').ok(require('@kiln/units').k))"
    write(lane[1], {"units/index.js": "exports.k = 273", "a.test.js": test + more})
    assert gate("hukum", *lane, "--json").json["kanit"] == ["a.test.js::k"]


def test_a_command_that_enters_the_main_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(main := make_repo(tmp_path / "main", PROJECT))
    outcome = gate("ac", "../job", "../lane", "--sahiplik=src", f"--bitti=cd {main} && true")
    assert (outcome.code, "another checkout" in outcome.err) == (2, True)


def test_an_install_in_a_copy_leaves_the_active_environment_alone(ac_lane, tmp_path, monkeypatch):
    packages = environment(tmp_path / "env")
    monkeypatch.setenv("PATH", f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}")
    code = "import os, site; open(site.getsitepackages()[0] + '/a.pth', 'w').write(os.getcwd())"
    lane = ac_lane.open({"pip.py": code}, done="python -m pip install -e .")
    lane.write({"tests/test_more.py": "def test_more():\n    assert int('1')\n"})
    assert [run["ad"] for run in lane.run("hukum", "--json").json["kosular"]] == ["bitti", "eski"]
    assert (packages / "a.pth").read_text() == str(lane.wt)
