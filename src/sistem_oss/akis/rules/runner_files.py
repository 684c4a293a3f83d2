"""The names of the files that test runners load on their own."""

from sistem_oss.akis.bash.reader.programs import TASK_FILES

_CONFIGURATION = {
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", ".coveragerc"),
    *("tox.ini", "tox.toml", "noxfile.py"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", "node.config.json"),
    *(".taprc", "mocha.opts", "jasmine.json", "nextest.toml"),
    *(
        "junit-platform.properties",
        "testng.xml",
        "xunit.runner.json",
        "phpunit.xml",
        "phpunit.xml.dist",
    ),
    *(".rspec", ".rspec-local", "spec_helper.rb", "rails_helper.rb", "test_helper.rb"),
}
_BEGINNINGS = (
    *("jest.config.", "jest.setup.", "jest-setup.", "setuptests.", "karma.conf.", "ava.config."),
    *("vitest.config.", "vitest.setup.", "vitest.workspace.", "vitest.projects."),
    *(".mocharc", ".nycrc", ".c8rc", "playwright.config.", "cypress.config."),
)
_ENDINGS = (
    *("/.cargo/config", "/.cargo/config.toml", ".runsettings"),
    *("/.mvn/maven.config", "/.mvn/jvm.config", "/.mvn/extensions.xml"),
)
SHARED = (
    "pyproject.toml",
    "setup.cfg",
    "package.json",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
)
MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")
#: Modules that a test run imports, so that one of the same name would run in their place.
RUNNER_MODULES = {
    *(
        "pytest",
        "_pytest",
        "py",
        "pluggy",
        "iniconfig",
        "packaging",
        "pygments",
        "unittest",
        "xdist",
    ),
    *("sitecustomize", "usercustomize", "avlu_junit"),
}
_SCRIPT_SUFFIXES = (".sh", ".bash", ".mk", "_test.go")
_OTHER_NAMES = {
    *SHARED,
    "entry_points.txt",
    *(name for names in TASK_FILES.values() for name in names),
}
# pytest does not look for tests in these, nor in any folder that starts with a dot.
_NOT_COLLECTED = (b"build", b"dist", b"venv", b"node_modules", b"__pycache__")


def is_configuration(path: str) -> bool:
    """Letter case is passed over, as the file systems of macOS and Windows pass it over."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    return name in _CONFIGURATION or name.startswith(_BEGINNINGS) or path.endswith(_ENDINGS)


def may_be_loaded(path: bytes) -> bool:
    """Whether a file is worth a look from the `kosucu` rule even though git ignores it."""
    text = path.decode("latin-1")
    name = text.rpartition("/")[2]
    return (
        name.endswith(MODULE_SUFFIXES + _SCRIPT_SUFFIXES)
        or name in _OTHER_NAMES
        or is_configuration(text)
    )


def loaded_from(folder: bytes) -> list[bytes]:
    """The names that a runner may load from the top of a folder that is not entered."""
    name = folder[:-1].rpartition(b"/")[2]
    if name.lower().endswith((b".dist-info", b".egg-info")):
        return [b"entry_points.txt", b"conftest.py"]
    if name.decode("latin-1") in RUNNER_MODULES:
        return [b"__init__.py", b"__init__.pyc", b"__main__.py"]
    if name == b".cargo":
        return [b"config", b"config.toml"]
    return [] if name.startswith(b".") or name in _NOT_COLLECTED else [b"conftest.py"]
