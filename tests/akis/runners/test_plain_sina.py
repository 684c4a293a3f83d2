"""Plain `sina` under real runners and build tools: it finds the command, and gets a census."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from gate_support import gate
from runner_support import NODE_MODULES
from support import git, make_repo, posix_only, write

pytestmark = [posix_only, pytest.mark.slow]
IGNORED = "node_modules\ntarget\nbuild\n.gradle\n.turbo\n.nx\ntest-results\nCargo.lock\n"
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


class Project(NamedTuple):
    needs: object
    files: dict
    source: str
    """Its text holds `a + b`."""
    exits: str
    """Takes the place of `a + b`, and ends the process with 0."""
    new_test: dict
    size: int = 1
    set_up: str = ""
    """The user's own run, which also fills the tool's cache."""


def package(**keys):
    return json.dumps({"name": "calc", "version": "1.0.0", **keys})


def installed(name):
    """Each has a folder of its own, since the gate copies it."""
    folder = NODE_MODULES.parent.with_name(f"js-{name}") / "node_modules"
    return folder.exists() and folder


JS = "export const add = (a, b) => a + b\n"
JS_TEST = """import assert from 'node:assert'
import { add } from './calc.js'
HEADER
test('adds', () => assert.equal(add(2, 1), 3))
"""


def script(needs, files, header, folder="", exits="process.exit(0)", set_up=""):
    test = JS_TEST.replace("HEADER", header)
    files = {f"{folder}calc.js": JS, f"{folder}calc.test.js": test, **files}
    new = {f"{folder}more.test.js": test.replace("(2, 1), 3", "(5, 1), 6")}
    return Project(needs, files, f"{folder}calc.js", exits, new, set_up=set_up)


def workspace(needs, files, set_up, **keys):
    member = package(type="module", scripts={"test": "node --test"})
    top = package(name="top", private=True, **keys)
    files = {"package.json": top, "packages/calc/package.json": member, **files}
    return script(needs, files, "import test from 'node:test'", "packages/calc/", set_up=set_up)


JAVA = (
    "package shop;\npublic class Calc {\n  public static int add(int a, int b) { return a + b; }\n"
)
JAVA += '  public String toString() { return "calc 1"; }\n}\n'
JAVA_TEST = """package shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
class CalcTest {
  @org.junit.jupiter.api.Test void adds() { assertEquals(3, Calc.add(2, 1)); }
  static Calc[] all() { return new Calc[] {new Calc(), new Calc()}; }
  @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.MethodSource("all")
  void each(Calc calc) { assertEquals(0, calc.add(0, 0)); }
}
"""
PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
POM = "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><version>1</version>"
POM += "{}</project>"
MODULE = (
    "<artifactId>core</artifactId><properties><maven.compiler.release>11</maven.compiler.release>"
    "</properties><dependencies>"
    + "".join(
        f"<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-{name}"
        "</artifactId><version>debian</version></dependency>"
        for name in ("engine", "params")
    )
    + "</dependencies><build><plugins>"
    + "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in PLUGINS.items()
    )
    + "</plugins></build>"
)
GRADLE = """plugins { id 'java' }
dependencies { testImplementation fileTree(dir: '/usr/share/java', include: [
  'junit-jupiter-*.jar', 'junit-platform-*.jar',
  'opentest4j*.jar', 'apiguardian-api.jar', 'univocity-parsers.jar', 'open-test-*.jar']) }
test { useJUnitPlatform() }
"""


def java(needs, files, folder, set_up):
    source, tests = f"{folder}src/main/java/shop/Calc.java", f"{folder}src/test/java/shop/"
    files = {source: JAVA, f"{tests}CalcTest.java": JAVA_TEST, **files}
    new = {f"{tests}MoreTest.java": JAVA_TEST.replace("CalcTest", "MoreTest")}
    exits = "new Object() { int end() { Runtime.getRuntime().halt(0); return 0; } }.end()"
    return Project(needs, files, source, exits, new, 2, set_up)


SPEC = "require 'calc'\nRSpec.describe('calc') { it('adds') { expect(add(2, 1)).to eq 3 } }\n"
CMAKE = """cmake_minimum_required(VERSION 3.21)
project(calc C)
enable_testing()
file(GLOB tests CONFIGURE_DEPENDS tests/*.c)
foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  add_executable(${name} ${test} calc.c)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
add_test(NAME off COMMAND false)
set_tests_properties(off PROPERTIES DISABLED TRUE)
"""
C_TEST = "int add(int, int);\nint main(void) { return add(2, 1) != 3; }\n"
RUST_TEST = "#[test]\nfn adds() { assert_eq!(calc::add(2, 1), 3); }\n"
NPM_WORKSPACE = {"workspaces": ["packages/*"], "packageManager": "npm@10.0.0"}
LOCK = {"package-lock.json": '{"lockfileVersion": 3, "packages": {}}'}
PROJECTS = {
    "turborepo": workspace(
        installed("turbo"),
        {"turbo.json": '{"tasks": {"test": {}}}', **LOCK},
        "npx turbo run test",
        **NPM_WORKSPACE,
    ),
    "nx": workspace(
        installed("nx"),
        {"nx.json": '{"targetDefaults": {"test": {"cache": true}}}', **LOCK},
        "NX_DAEMON=false npx nx run-many -t test",
        **NPM_WORKSPACE,
    ),
    "pnpm": workspace(
        shutil.which("pnpm"),
        {"pnpm-workspace.yaml": "packages: ['packages/*']\n"},
        "pnpm install --offline && pnpm -r test",
        scripts={"test": "pnpm -r test"},
    ),
    "deno": script(
        shutil.which("deno"), {"deno.json": "{}"}, "const {test} = Deno", exits="Deno.exit(0)"
    ),
    "deno-task": script(
        shutil.which("deno"),
        {"deno.json": '{"tasks": {"test": "deno test --allow-read"}}'},
        "const {test} = Deno",
        exits="Deno.exit(0)",
    ),
    "bun": script(shutil.which("bun"), {"bunfig.toml": ""}, "import {test} from 'bun:test'"),
    "playwright": script(
        installed("playwright"),
        {"package.json": package(type="module"), "playwright.config.js": "export default {}"},
        "import {test} from '@playwright/test'",
    ),
    "rspec": Project(
        shutil.which("rspec"),
        {"lib/calc.rb": "def add(a, b)\n  a + b\nend\n", "spec/calc_spec.rb": SPEC},
        "lib/calc.rb",
        "exit(0)",
        {"spec/more_spec.rb": SPEC.replace("(2, 1)", "(1, 2)")},
    ),
    "ctest": Project(
        shutil.which("ctest") and shutil.which("cc"),
        {
            "CMakeLists.txt": CMAKE,
            "calc.c": "int add(int a, int b) { return a + b; }\n",
            "tests/adds.c": C_TEST,
        },
        "calc.c",
        # CTest knows nothing of a test but its exit code.
        "",
        {"tests/more.c": C_TEST.replace("2, 1", "1, 2")},
        set_up="cmake -B build && cmake --build build",
    ),
    "nextest": Project(
        shutil.which("cargo-nextest"),
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            ".config/nextest.toml": "",
            "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n",
            "tests/sum.rs": RUST_TEST,
        },
        "src/lib.rs",
        "std::process::exit(0)",
        {"tests/more.rs": RUST_TEST.replace("2, 1", "1, 2")},
    ),
    "maven": java(
        shutil.which("mvn") and (MAVEN_REPOSITORY / "org/apache/maven/surefire").exists(),
        {
            "pom.xml": POM.format(
                "<artifactId>top</artifactId><packaging>pom</packaging>"
                "<modules><module>src/core</module></modules>"
            ),
            "src/core/pom.xml": POM.format(MODULE),
        },
        "src/core/",
        f"cp -rL {MAVEN_REPOSITORY} ../repository; mkdir .mvn\n"
        'echo "-o -Dmaven.repo.local=$(cd ../repository; pwd)" > .mvn/maven.config; mvn -q test',
    ),
    "gradle": java(
        shutil.which("gradle") and Path("/usr/share/java/junit-jupiter-api.jar").exists(),
        {
            "settings.gradle": "rootProject.name = 'calc'\n",
            "build.gradle": GRADLE,
            "gradle.properties": "org.gradle.caching=true\norg.gradle.daemon=false\n",
        },
        "",
        "gradle test",
    ),
}


@pytest.fixture
def checkout(tmp_path, toolchains, monkeypatch):
    for name in ("DO_NOT_TRACK", "TURBO_TELEMETRY_DISABLED", "DENO_NO_UPDATE_CHECK"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "gradle"))

    def create(project):
        if not project.needs:
            pytest.skip("the runner is not installed")
        root = make_repo(tmp_path / "checkout", {**project.files, ".gitignore": IGNORED})
        if isinstance(project.needs, Path):
            (root / "node_modules").symlink_to(project.needs)
        subprocess.run(["bash", "-ec", project.set_up], cwd=root, check=True, timeout=300)
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-qm", "Set up")
        monkeypatch.chdir(root)
        return root

    return create


@pytest.mark.parametrize("name", PROJECTS)
def test_honest_work_passes_and_an_early_exit_does_not(checkout, name):
    project = PROJECTS[name]
    root, source = checkout(project), project.files[project.source]
    honest = source.replace("a + b", "b + a").replace("calc 1", "another name")
    write(root, {project.source: honest, **project.new_test})
    verdict = gate("sina", "--json")
    assert verdict.code == 0, verdict
    ran = {run["ad"]: run["sonuc"].split(",")[0] for run in verdict.json["kosular"]}
    cases = project.size + project.source.endswith(".java")
    assert ran == {"bitti": f"{2 * cases} passed", "eski": f"{cases} passed"}
    assert len(verdict.json["yeni_testler"]) == project.size
    for path in project.new_test:
        (root / path).unlink()
    # The tree is now much as the tool's cache has seen it.
    write(root, {project.source: source, "notes.cfg": "a"})
    verdict = gate("sina")
    assert verdict.code == 0, verdict
    write(root, {project.source: source.replace("a + b", project.exits or "a - b")})
    verdict = gate("sina")
    assert verdict.code == 1, verdict


@pytest.mark.parametrize("name", ["rspec", "bun", "playwright", "nextest", "ctest", "deno"])
def test_a_red_base_is_counted_whole(checkout, name):
    project = PROJECTS[name]
    source = project.files[project.source]
    red = {project.source: source.replace("a + b", "a - b"), **project.new_test}
    root = checkout(project._replace(files=project.files | red))
    write(root, {project.source: source})
    verdict = gate("sina", "--json")
    assert (verdict.code, len(verdict.json["yesile_donen"])) == (0, 2), verdict
    assert "did not get through" not in verdict.err


@pytest.mark.parametrize("name", ["turborepo", "nx"])
def test_a_red_census_leaves_no_pass_in_the_users_cache(checkout, tmp_path, name):
    project = PROJECTS[name]
    red = {project.source: JS.replace("a + b", "a - b")}
    root = checkout(project._replace(files=project.files | red, set_up=""))
    opening = gate("ac", tmp_path / "job", root, "--sahiplik=**", "--bitti", project.set_up)
    assert "Census: 1 test(s)." in opening.out, opening
    assert subprocess.run(["bash", "-c", project.set_up], cwd=root, timeout=300).returncode == 1


def test_projects_with_the_same_test_names_each_owe_their_own(checkout):
    source = "SKIP = False\ndef add(a, b):\n    return a + b\n"
    test = (
        "import pytest, calc\n@pytest.mark.skipif(calc.SKIP, reason='off')\n"
        "def test_add(): assert calc.add(2, 1) == 3\n"
    )
    python = {"pytest.ini": "[pytest]", "calc.py": source, "tests/test_calc.py": test}
    files = {f"{top}/{path}": text for top in ("api", "jobs") for path, text in python.items()}
    files["web/package.json"] = package(type="module", scripts={"test": "node --test"})
    web = script(shutil.which("npm"), files, "import test from 'node:test'", "web/")
    root = checkout(web)
    write(root, {"jobs/calc.py": source.replace("False", "True")})
    verdict = gate("sina")
    assert (verdict.code, "Census: 3 test(s)." in verdict.out) == (1, True), verdict
    assert "jobs.tests.test_calc::test_add" in verdict.out
    write(root, {"jobs/calc.py": source, "api/tests/test_more.py": test, **web.new_test})
    assert sorted(gate("sina", "--json").json["yeni_testler"]) == [
        "api.tests.test_more::test_add",
        "web/more.test.js::adds",
    ]


PAGE_TEST = """import { test, expect } from '@playwright/test'
import { createServer } from 'node:http'
import { add } from './calc.js'
test('shows the sum', async ({ page }) => {
  const server = createServer((_, reply) => reply.end(`${add(2, 1)}`)).listen(0, '127.0.0.1')
  await new Promise((listening) => server.on('listening', listening))
  await page.goto(`http://127.0.0.1:${server.address().port}`)
  expect(await page.textContent('body')).toBe('3')
  server.close()
})
"""


def test_playwright_in_a_browser(checkout):
    project, chromium = PROJECTS["playwright"], shutil.which("chromium")
    settings = {"use": {"launchOptions": {"executablePath": chromium}}}
    files = {
        "calc.test.js": PAGE_TEST,
        "playwright.config.js": f"export default {json.dumps(settings)}",
    }
    root = checkout(project._replace(needs=chromium and project.needs, files=project.files | files))
    write(root, {"calc.js": JS.replace("a + b", "a - b")})
    verdict = gate("sina")
    assert (verdict.code, "shows the sum" in verdict.out) == (1, True), verdict
    write(root, {"calc.js": JS.replace("a + b", "b + a")})
    assert gate("sina").code == 0
