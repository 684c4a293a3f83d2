"""One command that a contract reaches, and what the names of programs tell."""

import posixpath
import re
from typing import NamedTuple

from sistem_oss.akis.languages import registry
from sistem_oss.akis.runners import registry as runners
from sistem_oss.akis.runners.runner import Runner

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "deno")
_CHECKER_WORDS = {"check", "checks", "verify", "ci", "lint", "kontrol", "dogrula", "bitti", "kabul"}
_CHECKER_WORDS |= {"test", "tests", "runtests", "runtest", "selftest", "gradlew", "mvnw"}


class Call(NamedTuple):
    """A simple command. `timeout 9 npx jest -i` gives three: `timeout`, `npx` and `jest`."""

    tool: str
    """The program without its folder and version, or the module of `python -m`."""
    arguments: tuple[str, ...]
    folder: str
    """Where it runs: empty for the root, otherwise with a closing slash."""
    program: str = ""
    """As it was written."""
    step: tuple[int, int] = (0, 0)
    """The start and end of the part of the done command that led to it."""
    is_followed: bool = False
    """Whether it only starts the calls that are listed after it."""

    @property
    def runner(self) -> Runner | None:
        return runners.started_by(self.tool, self.arguments)

    @property
    def runs_tests(self) -> bool:
        is_test_script = self.tool in PACKAGE_MANAGERS and "test" in self.arguments
        return is_test_script or self.runner is not None


def tool_of(program: str) -> str:
    """`python` for `.venv/bin/python3.12`, and `jest` for `jest@29`."""
    name = re.sub(r"(?:\.exe|\.cmd|(?<=.)@.*)$", "", posixpath.basename(program))
    plain = name.rstrip("0123456789.-")
    return plain if plain in registry.LAUNCHERS or plain in runners.PROGRAMS else name


def has_checker_name(path: str) -> bool:
    """Whether a script is there to check the work, as far as its name tells."""
    name = posixpath.basename(path.removesuffix("/__main__.py"))
    return not _CHECKER_WORDS.isdisjoint(re.split(r"[._ -]", name.lower()))
