"""`sistem-anlam`: the command line. Each subcommand is a module of `commands`."""

from __future__ import annotations

import argparse
import importlib

from sistem_oss.kasa import vault
from sistem_oss.ortak import cli

_PROG = "sistem-anlam"
_COMMANDS = {
    "dizin": ("index the vault, buying only the vectors that it lacks", "--vault notlar --kuru"),
    "ara": ("search the vault", '"how are backups restored" --vault notlar --sozcuk'),
    "durum": ("show what is indexed, and what is held back", "--vault notlar --neden plan.md"),
    "mcp": ("serve search to an agent over stdio", "--vault notlar"),
}


def main(argv: list[str] | None = None) -> int:
    return cli.run(_PROG, _command, argv)


def build_parser(only: str | None = None) -> cli.Parser:
    """The parser. Building `only` one subcommand shortens the start."""
    parser = cli.Parser(
        prog=_PROG,
        description="Search a folder of markdown notes by words, by meaning, or both.",
        example=f"{_PROG} ara {_COMMANDS['ara'][1]}",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [only] if only in _COMMANDS else _COMMANDS:
        summary, example = _COMMANDS[name]
        sub = commands.add_parser(
            name, help=summary, description=summary, example=f"{_PROG} {name} {example}"
        )
        vault.add_arguments(sub)
        _add_arguments(name, sub)
    return parser


def _add_arguments(name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if name == "dizin":
        add("--sozcuk", action="store_true", help="only the word index, which needs no key")
        add("--kuru", action="store_true", help="send nothing; print what a run would take")
    elif name == "ara":
        add("soru", nargs="?", help="the query")
        add("--project", metavar="P", help="only notes whose project is P")
        add("--k", type=cli.positive_int, default=10, help="how many notes (default: 10)")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--sozcuk", action="store_true", help="by words; needs no key or set-up")
        mode.add_argument("--karma", action="store_true", help="by words and meaning together")
        add("--fuzyon", choices=("rrf", "toplam"), help="how --karma joins the two rankings")
    elif name == "durum":
        add("--neden", metavar="NOTE", help="say why this note is or is not searched or sent")
    if name != "mcp":
        add("--json", action="store_true", help="print one JSON document")


def _command(argv: list[str]) -> int:
    parser = build_parser(argv[0] if argv else None)
    args, unknown = parser.parse_known_args(argv)
    if args.command == "ara" and args.soru is None:
        if len(unknown) != 1:
            parser.error("ara needs one query, in quotes")
        # A query may look like a flag: `--force`.
        args.soru = unknown.pop()
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    module = importlib.import_module(f"sistem_oss.anlam.commands.{args.command}")
    return int(module.run(vault.from_arguments(args), args))
