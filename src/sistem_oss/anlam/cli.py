"""`sistem-anlam`: the command line. Each subcommand is a module of `commands`."""

from __future__ import annotations

import argparse
import importlib

from sistem_oss.anlam import conditions
from sistem_oss.kasa import vault
from sistem_oss.ortak import cli

_PROG = "sistem-anlam"
_COMMANDS = {
    "ara": ("search the notes", "how do I restore a backup --vault notes"),
    "dizin": ("get vectors for new text, to search by meaning", "--vault notes --kuru"),
    "durum": ("count what is searched and what is left out", "--vault notes --neden plan.md"),
    "yaz": ("add a note, with its text on stdin", '--vault notes --baslik "Backups" < text.md'),
    "mcp": ("let an agent search and read the open notes", "--vault notes"),
}


def main(argv: list[str] | None = None) -> int:
    return cli.run(_PROG, _command, argv)


def build_parser(only: str | None = None) -> cli.Parser:
    """The parser. Building `only` one subcommand shortens the start."""
    parser = cli.Parser(
        prog=_PROG,
        description="Search a folder of Markdown notes by words, by meaning, or both.",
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
        add("--sozcuk", action="store_true", help="build only the word index, which needs no key")
        add("--kuru", action="store_true", help="send nothing; print what a run would send")
    elif name == "ara":
        add("soru", nargs="*", metavar="WORD", help="the query; it needs no quotes")
        add("--project", metavar="P", help="only notes whose project is P")
        add("--k", type=cli.positive_int, default=10, help="how many notes (default: 10)")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--sozcuk", action="store_true", help="by words; needs no key or set-up")
        mode.add_argument("--karma", action="store_true", help="by words and meaning together")
        add("--fuzyon", choices=("rrf", "toplam"), help="how --karma joins the two rankings")
        for flag, (value, meaning) in conditions.FLAGS.items():
            action = "store" if flag in conditions.DATES else "append"
            add(f"--{flag}", action=action, metavar=value, help=meaning)
        add("--arsiv", action="store_true", help="also find archived and retired notes")
    elif name == "durum":
        add("--neden", metavar="NOTE", help="say why this note is or is not searched or sent")
    elif name == "yaz":
        add("--baslik", required=True, metavar="TITLE", help="the note's title")
        add("--etiket", action="append", metavar="TAG", help="a tag; repeat it for more")
        add("--yerine", metavar="NOTE", help="an earlier written note that this one corrects")
    if name == "mcp":
        add("--yaz", action="store_true", help="let the agent add notes, in one folder")
        add("--beyin", action="store_true", help="run the vault's beyin.py for the word search")
    else:
        add("--json", action="store_true", help="print one JSON document")


def _command(argv: list[str]) -> int:
    parser = build_parser(argv[0] if argv else None)
    args, unknown = parser.parse_known_args(argv)
    if args.command == "ara":
        # Words may follow a flag. A lone word may even look like one: `--force`.
        is_lone = not args.soru and len(unknown) == 1
        args.soru += [word for word in unknown if is_lone or not word.startswith("-")]
        unknown = [word for word in unknown if word not in args.soru]
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    module = importlib.import_module(f"sistem_oss.anlam.commands.{args.command}")
    return int(module.run(args))
