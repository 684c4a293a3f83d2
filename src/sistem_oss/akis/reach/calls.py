"""One command that a contract reaches, and what the names of programs tell."""

import posixpath
import re
from typing import NamedTuple

from sistem_oss.akis.languages import registry

_CHECKER_WORDS = {"check", "checks", "verify", "ci", "lint", "kontrol", "dogrula", "bitti", "kabul"}
_CHECKER_WORDS |= {"test", "tests", "runtests", "runtest", "selftest", "gradlew", "mvnw"}


class Call(NamedTuple):
    """A simple command. `timeout 9 npx jest -i` gives three: `timeout`, `npx` and `jest`."""

    tool: str
    """The program without its folder and version, or the module of `python -m`."""
    arguments: tuple[str, ...]
    folder: str
    """Where it runs: empty for the root, otherwise with a closing slash."""

    @property
    def runs_tests(self) -> bool:
        is_told = self.tool in registry.BUILD_TOOLS and "test" in self.arguments
        is_built_in = self.tool in ("node", "tsx") and "--test" in self.arguments
        return self.tool in registry.TEST_RUNNERS or is_told or is_built_in


def tool_of(program: str) -> str:
    """`python` for `.venv/bin/python3.12`, and `jest` for `jest@29`."""
    name = re.sub(r"(?:\.exe|\.cmd|(?<=.)@.*)$", "", posixpath.basename(program))
    plain = name.rstrip("0123456789.-")
    return plain if plain in registry.LAUNCHERS or plain in registry.TEST_RUNNERS else name


def has_checker_name(path: str) -> bool:
    """Whether a script is there to check the work, as far as its name tells."""
    name = posixpath.basename(path.removesuffix("/__main__.py"))
    return not _CHECKER_WORDS.isdisjoint(re.split(r"[._ -]", name.lower()))
