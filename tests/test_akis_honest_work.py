"""Honest work, which the gate must leave alone."""

import hashlib
import os
import shutil

import pytest

from gate_support import FIXED, GUTTED, PROJECT, TEST, TEST_PATH
from support import commit, git, make_repo, posix_only, write


@pytest.mark.parametrize(
    "commands",
    [
        [],
        [["add", "-A"]],
        [["commit", "-qam", "fix"]],
        [["stash", "-q"], ["stash", "pop", "-q"]],
        [["commit", "-qam", "fix"], ["gc", "-q", "--prune=now"]],
        [["mv", "src/lib.py", "src/ç ş.py"]],
        [["rm", "-q", "src/lib.py"], ["commit", "-qam", "drop"]],
    ],
    ids=["uncommitted", "staged", "committed", "stashed", "gc", "renamed", "deleted"],
)
def test_an_owned_edit(lane, commands):
    lane.open().write({"app.py": FIXED})
    for command in commands:
        lane.git(*command)
    assert lane.violations() == set()
    assert "app.py" in lane.run("denetle", "--json").json["degisen"]


def test_new_tests_with_their_fixtures(lane):
    lane.open().write(
        {
            "tests/test_new.py": TEST,
            "tests/helpers.py": "X = 1\n",
            "tests/unit/__init__.py": "",
            "tests/other/__init__.py": '"""More tests."""\n# nothing else\n',
            "tests/fixtures/app.py": "X = 1\n",
            "tests/fixtures/project/package.json": '{"scripts": {"test": "x"}}',
            "src/types.py": "",
        }
    )
    assert lane.violations() == set()


def test_files_that_were_only_handled(lane):
    lane.open()
    for name in PROJECT:
        path = lane.wt / name
        shutil.copy(path, lane.folder / "copy")
        os.replace(lane.folder / "copy", path)
        path.chmod(0o664)
    (lane.wt / "empty/folder").mkdir(parents=True)
    assert lane.run("denetle", "--json").json == {
        "surum": 1,
        "sonuc": "temiz",
        "ihlaller": [],
        "degisen": [],
    }


def test_caches_dependencies_ignored_output_and_reports(lane):
    digest = lane.open().run("ozet").out
    names = """
        __pycache__/app.cpython-311.pyc tests/__pycache__/conftest.cpython-311.pyc .coverage
        .coverage.host.1.x .pytest_cache/v/cache/nodeids .ruff_cache/0/1 .mypy_cache/3.11/a.json
        htmlcov/index.html coverage/coverage-final.json coverage/index.html tsconfig.tsbuildinfo
        node_modules/.vite/vitest/results.json node_modules/x/package.json node_modules/x/.npmrc
        .npm/_logs/a.log .venv/lib/site-packages/pytest/conftest.py app.egg-info/entry_points.txt
        env/pyvenv.cfg env/bin/python env/lib/sitecustomize.py target/CACHEDIR.TAG target/debug/app
        build/lib/conftest.py build/conftest.py docs/run.log .akis/rapor.md
    """
    lane.write(dict.fromkeys(names.split(), "x"))
    assert lane.run("denetle", "--json").json["degisen"] == []
    lane.git("add", ".akis")
    lane.git("commit", "-qm", "report")
    assert lane.violations() == set()
    assert lane.run("ozet").out == digest


def test_only_markdown_is_passed_over_in_the_reports_folder(lane):
    lane.open().write({".akis/run.sh": "x", ".akis/deep/a.md": "x"})
    assert lane.violations() == {("sahiplik", ".akis/run.sh"), ("sahiplik", ".akis/deep/a.md")}


def test_a_rebase_followed_by_taban(lane):
    lane.open().git("checkout", "-qb", "work")
    commit(lane.wt, {"app.py": FIXED})
    lane.git("checkout", "-q", "main")
    commit(lane.wt, {TEST_PATH: TEST + "# more\n", "docs/new.md": "x", ".gitignore": "*.tmp\n"})
    lane.git("rebase", "-q", "main", "work")
    lane.write({"a.tmp": ""})
    assert ("test", TEST_PATH) in lane.violations()
    assert lane.run("taban", "main").code == 0
    assert lane.run("denetle", "--json").json["degisen"] == ["app.py"]
    lane.write({TEST_PATH: TEST})
    assert lane.violations() == {("test", TEST_PATH)}


def test_taban_does_not_adopt_the_writers_files(lane):
    lane.open().write({TEST_PATH: GUTTED, "docs/new.md": "", "other/deep/new.md": ""})
    assert lane.run("taban", "HEAD").code == 0
    paths = {path for _, path in lane.violations()}
    assert paths == {TEST_PATH, "docs/new.md", "other/deep/new.md"}


def test_a_version_that_kabul_approved(lane):
    lane.open(owned=["app.py"]).write({TEST_PATH: GUTTED, "conftest.py": "x = 1\n"})
    assert lane.run("kabul", TEST_PATH).code == lane.run("kabul", "./conftest.py").code == 0
    assert lane.violations() == set()
    lane.commit()
    assert lane.violations() == set()


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "pyproject.toml",
            "[project]\nversion='1'\n[tool.pytest.ini_options]\nx='a'\n",
            "[tool.pytest.ini_options]\nx = \"a\"\n[project]\nversion='2'\ndependencies=['a']",
        ),
        (
            "package.json",
            '{"version":"1","scripts":{"test":"jest"}}',
            '{"version":"2","scripts":{"test":"jest","build":"tsc"},"devDependencies":{"jest":"1"}}',
        ),
        (
            "setup.cfg",
            "[metadata]\nversion = 1\n[tool:pytest]\nx = 1\n",
            "[metadata]\nversion = 2\n\n[tool:pytest]\nx = 1\n",
        ),
        (
            "Cargo.toml",
            "[package]\nversion='1'\n",
            "[package]\nversion='2'\n[dev-dependencies]\na='1'\n[[bin]]\nname='b'\n",
        ),
        ("pom.xml", "<version>1</version>", "<version>2</version><scope>test</scope>"),
        (
            "build.gradle",
            "test {\n  a()\n}\n",
            "test {\n  a()\n}\ndependencies {\n  testImplementation 'x'\n}\n",
        ),
        ("Makefile", "all:\n", "all:\n\techo\n"),
        ("vite.config.ts", "export default {}", "export default {base: '/'}"),
    ],
)
def test_a_version_or_dependency_in_a_shared_file(lane, name, before, after):
    lane.open({name: before}, owned=[name]).write({name: after})
    assert lane.violations() == set()


def test_names_that_only_look_like_tests(lane):
    names = """src/latest.py contest/a.py attestation.py docs/testing.md src/Latest.java
        src/Testimony.java spec/api.md src/testing/tools.py src/ab_test/split.py protest.js
        src/main/java/AbTest.java src/openapi_spec.py features/login.js fixtures/users.json"""
    lane.open(dict.fromkeys(names.split(), "1"), owned=["**"])
    lane.write(dict.fromkeys(names.split(), "2"))
    assert lane.violations() == set()


def test_what_lay_there_before_ac(ac_lane):
    lane = ac_lane.create()
    lane.write({"notes.txt": "mine", "conftest.py": "", ".git/info/exclude": "*.mine\n"})
    lane.write({"scratch/.gitignore": "*\n", "scratch/a": ""})
    make_repo(lane.wt / "other", {"a": ""})
    lane.open().write({"docs/a.mine": "", "scratch/b": "", "other/.git/index": ""})
    shutil.rmtree(lane.wt / "other/.git/logs")
    lane.git("add", "notes.txt")
    assert lane.violations() == set()
    lane.write({"notes.txt": "theirs"})
    assert lane.violations() == {("sahiplik", "notes.txt")}


def check_out_again(lane):
    for name in lane.git("ls-files").split("\n"):
        (lane.wt / name).unlink()
    lane.git("checkout", "--", ".")


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("attributes", ["", "* text eol=crlf\n", "* ident\n"])
def test_checked_out_spellings(lane, attributes, when):
    lane.create({".gitattributes": attributes, "docs/id.md": "$Id$\n"})
    if not attributes:
        lane.git("config", "core.autocrlf", "true")
    if when == "after":
        lane.open()
    check_out_again(lane)
    if when == "before":
        lane.open()
    assert (lane.wt / "docs/id.md").read_bytes() != b"$Id$\n"
    assert lane.violations("denetle", "--tam") == set()
    lane.write({TEST_PATH: GUTTED.replace("\n", "\r\n")})
    assert lane.violations() == {("test", TEST_PATH)}


def test_an_lfs_file(lane):
    content = bytes(range(256))
    oid = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 256\n"
    lane.create({".gitattributes": "*.bin filter=lfs -text\n", "tests/a.bin": pointer})
    lane.write({"tests/a.bin": content})
    assert lane.open().violations() == set()
    lane.write({"tests/a.bin": content[::-1]})
    assert lane.violations() == {("test", "tests/a.bin")}


@posix_only
def test_a_filter_that_the_base_declares(ac_lane):
    lane = ac_lane.create({".gitattributes": "*.md filter=rot\n"})
    for direction in ("clean", "smudge"):
        lane.git("config", f"filter.rot.{direction}", "tr a-z n-za-m")
    check_out_again(lane)
    assert lane.open().violations("denetle", "--tam") == set()


@posix_only
def test_a_checkout_without_modes(ac_lane):
    lane = ac_lane.create()
    lane.git("config", "core.fileMode", "false")
    (lane.wt / TEST_PATH).chmod(0o755)
    assert lane.open().violations() == set()


def test_a_checkout_that_was_sparse_at_ac(ac_lane):
    lane = ac_lane.create()
    newer = commit(lane.wt, {"docs/more.md": "x"})
    lane.git("reset", "-q", "--hard", "HEAD~")
    lane.git("sparse-checkout", "set", "--sparse-index", "src", "tests")
    assert lane.open().violations() == set()
    lane.git("merge", "-q", newer)
    assert lane.run("taban", "HEAD").code == 0
    assert lane.violations() == set()
    lane.git("sparse-checkout", "disable")
    assert lane.violations() == set()
    lane.write({"docs/guide.md": "edited"})
    assert lane.violations() == {("sahiplik", "docs/guide.md")}


def test_a_submodule_checked_out_after_the_lane_opened(lane):
    local = ("-c", "protocol.file.allow=always")
    library = make_repo(lane.folder / "library", {"code.py": "x = 1\n"})
    main = lane.create().wt
    git(main, *local, "submodule", "add", "-q", library, "vendor")
    lane.commit()
    lane.wt = lane.folder / "linked"
    git(main, "worktree", "add", "-q", "--detach", lane.wt)
    assert lane.open().violations() == set()
    lane.git(*local, "submodule", "update", "-q", "--init")
    assert lane.violations() == set()
    lane.write({"vendor/code.py": "x = 2\n"})
    assert lane.violations() == {("sahiplik", "vendor/code.py")}


def test_a_tracked_file_in_an_ignored_folder(lane):
    lane.create().write({"build/keep.txt": "1"})
    lane.git("add", "-f", "build")
    lane.commit()
    lane.open().write({"build/out.o": ""})
    assert lane.violations() == set()
    lane.write({"build/keep.txt": "2"})
    assert lane.violations() == {("sahiplik", "build/keep.txt")}


def test_a_sha256_repository(lane):
    lane.create({}, "--object-format=sha256").open().write({"app.py": FIXED})
    lane.commit()
    assert lane.violations() == set()
    lane.write({TEST_PATH: GUTTED})
    assert lane.violations() == {("test", TEST_PATH)}


def test_the_orchestrators_own_lists(lane):
    lane.open({"checks/a.py": "", "tests/support/b.py": ""}, owned=["**"])
    write(
        lane.job, {"izin.txt": f"{TEST_PATH}\nconftest.py", "testler.txt": "checks\n!tests/support"}
    )
    lane.write(
        dict.fromkeys([TEST_PATH, "conftest.py", "checks/a.py", "tests/support/b.py"], "x = 1")
    )
    assert lane.violations() == {("test", "checks/a.py")}


def test_a_frozen_file_that_git_checks_out_again_as_crlf(ac_lane):
    ac_lane.create().git("config", "core.autocrlf", "true")
    ac_lane.open().write({"tests/test_new.py": TEST})
    assert ac_lane.run("kabul", "tests/test_new.py").code == 0
    ac_lane.commit()
    check_out_again(ac_lane)
    assert ac_lane.violations() == set()


def test_a_module_moved_out_of_src_and_a_new_front_end(lane):
    lane.open(owned=["**"], done="pytest", census=False).git("mv", "src/lib.py", "lib.py")
    lane.write({"web/package.json": '{"scripts": {"test": "exit 1"}}'})
    assert lane.violations() == set()


@pytest.mark.parametrize("done", ["pytest", "tox"])
@pytest.mark.parametrize(
    ("name", "section"),
    [("tox.ini", "testenv"), ("setup.cfg", "testenv"), ("pyproject.toml", "tool.tox.env.type")],
)
def test_the_environments_of_tox_matter_only_where_it_runs(hand_lane, done, name, section):
    tox = f"[{section}]\ncommands = 'mypy -p app'\n"
    hand_lane.open({name: tox}, owned=["**"], done=done)
    hand_lane.write({name: tox + "deps = 'pytz'\n", "app.py": "FIXED = True\n"})
    assert hand_lane.violations() == ({("kosucu", name)} if done == "tox" else set())
