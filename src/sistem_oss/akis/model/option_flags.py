"""The flags that `Options` come from. Each is also a key under `[akis]`."""

import argparse
from collections.abc import Mapping
from typing import Any

from sistem_oss.akis.model.terms import Options
from sistem_oss.ortak.errors import AvluError

SWITCHES = {
    "kanit": "require a new test that runs the change, and fails without it",
    "kirmizi": "let tests that fail on the base go on failing",
    "siki": "refuse untested, half-done and deleted code, which is otherwise only listed",
    "mutasyon": "break the changed lines in a copy, to see whether a test notices",
}


def add(parser: argparse.ArgumentParser) -> None:
    for name, meaning in SWITCHES.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning)
    parser.add_argument(
        "--izin",
        action="append",
        default=[],
        metavar="VARIABLE",
        help="pass on this variable, though it looks secret; repeatable",
    )


def given(args: argparse.Namespace) -> Options:
    return of_table(vars(args))


def of_table(table: Mapping[str, Any]) -> Options:
    proof, red, strict, mutates = (bool(table.get(name)) for name in SWITCHES)
    names = [name for typed in table.get("izin", ()) for name in typed.replace(",", " ").split()]
    if any(mark in name for name in names for mark in "$=:/"):
        # It is not repeated, since it may be the secret itself.
        raise AvluError("`izin` takes a variable's name, such as DATABASE_URL, with no $ or value")
    return Options(proof, red, strict, mutates, tuple(names))


def as_flags(options: Options) -> list[str]:
    switches = [f"--{name}" for name, is_on in zip(SWITCHES, options, strict=False) if is_on]
    return switches + [f"--izin={name}" for name in options.passed_variables]
