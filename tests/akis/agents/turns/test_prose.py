"""A turn that changes only prose or pictures costs no run, unless something may read them."""

import pytest

from agent_support import Answer
from sistem_oss.akis.agents.turns import prose
from support import make_repo, write
from turn_support import STOP, command, prompt, writing

UNUSED = [
    ("README.md", "pyproject.toml", 'readme = "README.md"'),
    ("README.md", "app.py", "# See README.md, or https://a.example/README.md"),
    ("docs/a.md", "app.py", 'HELP = "https://a.example/docs/a.md"'),
    ("docs/a.png", "README.md", "![](docs/a.png)"),
    ("docs/a.md", ".github/workflows/docs.yml", "run: make -C docs"),
    ("CHANGELOG.md", "app.py", "md = cmd(1)"),
]
USED = [
    ("README.md", "tests/test_a.py", 'open("README.md")'),
    ("README.md", "tests/test_a.py", 'open("readme" + ending)'),
    ("README.md", "tests/test_a.py", 'ROOT.glob("*.md")'),
    ("README.md", "tests/a.js", "if (/\\.md$/.test(name))"),
    ("README.md", "tests/a.js", "glob('*.{rst,md}')"),
    ("README.md", "tests/test_a.py", "for _, _, names in os.walk(ROOT):"),
    ("README.md", "lib.rs", '#![doc = include_str!("../README.md")]'),
    ("README.md", "a.go", "//go:embed README.md"),
    ("README.md", "package.json", '"test": "prettier --check . && jest"'),
    ("README.md", "docs/index.rst", ".. include:: ../README.md"),
    ("docs/a.md", "tests/test_a.py", 'os.listdir(ROOT / "docs")'),
    ("docs/a.rst", "pytest.ini", "testpaths = tests docs"),
    ("logo.png", "app.js", "import logo from './logo.png'"),
    ("tests/golden/a.md", "app.py", ""),
    ("shop/prompt.md", "shop/app.py", ""),
    ("requirements.txt", "app.py", ""),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("prose") / "repo", {".gitignore": ""})


@pytest.mark.parametrize(("changed", "reader", "line"), UNUSED + USED)
def test_whether_a_file_is_used(root, changed, reader, line):
    write(root, {changed: "text", reader: line + "\n"})
    is_unused = prose.is_unused(str(root), [changed], "pytest")
    for name in (changed, reader):
        (root / name).unlink()
    assert is_unused == ((changed, reader, line) in UNUSED)


def test_such_a_turn_runs_nothing_unless_the_command_names_the_file(repo):
    done = f"--bitti=touch {repo.outside.as_posix()}/ran"
    repo.hook(prompt(), done)
    assert repo.hook(writing("NEWS.md", "new"), done) == Answer()
    repo.write({"NEWS.md": "new"})
    assert repo.hook(command("Post"), done) == repo.hook(STOP, done) == Answer()
    assert not list(repo.root.parent.glob("state/**/.sayim-basladi"))
    assert not (repo.outside / "ran").exists()
    repo.hook(prompt())
    repo.write({"NEWS.md": "newer"})
    assert "[bitti]" in repo.hook(STOP, "--bitti=grep -qx new NEWS.md").block
