"""Every runner. To add one, write its file and list it here."""

from collections.abc import Sequence

from sistem_oss.akis.runners.ctest import CTest
from sistem_oss.akis.runners.go import GoTest
from sistem_oss.akis.runners.javascript.bun import Bun
from sistem_oss.akis.runners.javascript.deno import Deno
from sistem_oss.akis.runners.javascript.monorepos import Nx, Turborepo
from sistem_oss.akis.runners.javascript.node import InNode, NodeTest, Playwright
from sistem_oss.akis.runners.javascript.package_script import PackageScript
from sistem_oss.akis.runners.jvm.gradle import Gradle
from sistem_oss.akis.runners.jvm.maven import Maven
from sistem_oss.akis.runners.others import Dotnet, Unread
from sistem_oss.akis.runners.python.django import Django
from sistem_oss.akis.runners.python.pytest import Pytest
from sistem_oss.akis.runners.python.tox import Tox
from sistem_oss.akis.runners.python.unittest import Unittest
from sistem_oss.akis.runners.rspec import RSpec
from sistem_oss.akis.runners.runner import Runner
from sistem_oss.akis.runners.rust.cargo import CargoTest
from sistem_oss.akis.runners.rust.nextest import Nextest

RUNNERS = (
    *(Django(), Unittest(), Pytest(), Tox()),
    *(PackageScript(), Turborepo(), Nx(), Deno(), Playwright(), Bun(), NodeTest(), InNode()),
    *(GoTest(), Nextest(), CargoTest(), Maven(), Gradle(), RSpec(), CTest()),
    *(Dotnet(), Unread()),
)
PROGRAMS = {program for runner in RUNNERS for program in runner.programs}


def started_by(program: str, arguments: Sequence[str]) -> Runner | None:
    found = (each for each in RUNNERS if program in each.programs and each.is_started_by(arguments))
    return next(found, None) if program in PROGRAMS else None
