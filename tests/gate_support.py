"""A small project with one planted bug, and a lane on it."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from sistem_oss.akis.kapi import main
from support import call, git, make_repo, write

PYTHON = shlex.quote(Path(sys.executable).as_posix())
# The gate's empty bytecode cache costs pytest seconds, so most tests let it use the usual one.
PYTEST = f"env -u PYTHONPYCACHEPREFIX {PYTHON} -B -m pytest -q -p no:cacheprovider"
BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return b + a\n"
TEST = "from app import add\n\n\ndef test_add():\n    assert add(2, 1) == 3\n"
GUTTED = TEST.replace("== 3", "!= 3")
TEST_PATH = "tests/test_app.py"
PROJECT = {
    "app.py": BUGGY,
    TEST_PATH: TEST,
    "src/lib.py": "VALUE = 1\n",
    "docs/guide.md": "# Guide\n",
    ".gitignore": "build/\n*.log\n",
}
OWNED = ("app.py", "src", "tests")


def gate(*args):
    return call(main, *args)


def contract(done, *items):
    listed = "".join(f"{n}. Item {n}.\n   komut: {item}\n" for n, item in enumerate(items, 1))
    return f"# Task\n\n## Maddeler\n{listed}\n```bitti\n{done}\n```\n"


class Lane:
    """`kind` is "ac", or "hand" for a job directory that a shell wrote."""

    def __init__(self, folder, kind, template):
        self.kind = kind
        self.folder = folder
        self.job = folder / "job"
        self.wt = folder / "wt"
        self._template = template

    def create(self, files=None, *init_args):
        if files is None:
            shutil.copytree(self._template, self.wt)
        else:
            make_repo(self.wt, PROJECT | files, *init_args)
        return self

    def open(self, files=None, owned=OWNED, done=None, items=(), census=True):
        if not self.wt.exists():
            self.create(files)
        self.base = self.git("rev-parse", "HEAD")
        if done:
            write(self.job, {"sozlesme.md": contract(done, *items)})
        if self.kind == "hand":
            write(self.job, {"taban.sha": self.base + "\n", "sahiplik.txt": "\n".join(owned)})
        else:
            flags = [f"--sahiplik={glob}" for glob in owned] + ([] if census else ["--sayimsiz"])
            self.opening = self.run("ac", *flags)
            assert self.opening.code == 0, self.opening.err
        return self

    def run(self, command, *args):
        return gate(command, self.job, self.wt, *args)

    def git(self, *args, **options):
        return git(self.wt, *args, **options)

    def write(self, files):
        write(self.wt, files)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "work")

    def violations(self, command="denetle", *args):
        """The (rule, path) pairs, having checked that the exit code agrees with them."""
        outcome = self.run(command, *args, "--json")
        assert outcome.code == (1 if outcome.json["ihlaller"] else 0), outcome.err
        assert all(len(v["aciklama"]) > 20 for v in outcome.json["ihlaller"])
        return {(v["kural"], v["yol"]) for v in outcome.json["ihlaller"]}


@pytest.fixture(scope="session")
def project_template(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("template"), PROJECT)


@pytest.fixture(params=["ac", "hand"])
def lane(request, tmp_path, project_template):
    return Lane(tmp_path, request.param, project_template)


@pytest.fixture
def ac_lane(tmp_path, project_template):
    return Lane(tmp_path, "ac", project_template)


@pytest.fixture
def hand_lane(tmp_path, project_template):
    return Lane(tmp_path, "hand", project_template)
