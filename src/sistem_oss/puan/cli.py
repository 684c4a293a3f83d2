"""`sistem-puani`: scores the repository that it is run in."""

from __future__ import annotations

import os

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable
from sistem_oss.puan.result import badge, document

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

    from sistem_oss.puan.config import Config

CONFIG_NAME = "avlu.toml"
_MEASURING_FLAGS = ("rozet", "html", "gerileme", "yenile")


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-puani", _command, argv)


def _parser() -> cli.Parser:
    parser = cli.Parser(
        prog="sistem-puani",
        description="Score this git repository and the agent setup around it, from 0 to 100.\n"
        "It runs the repository's tests and the commands in avlu.toml: use it on code you trust.",
        example="sistem-puani --baslat\nsistem-puani\nsistem-puani --rozet --html puan.html",
    )
    add = parser.add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add("--avlu", metavar="FILE", help=f"read the settings from FILE (default: {CONFIG_NAME})")
    add("--rozet", action="store_true", help="write PUAN.json and the badge, rozet.json")
    add("--html", metavar="FILE", help="write the report and the trend as one web page")
    add("--gerileme", action="store_true", help="exit 1 if a metric earns less than in PUAN.json")
    add("--yenile", action="store_true", help="measure memory, the reviewer and coverage again")
    alone = parser.add_mutually_exclusive_group().add_argument
    alone("--dogrula", action="store_true", help="check PUAN.json and rozet.json; measure nothing")
    alone("--baslat", action="store_true", help=f"write an {CONFIG_NAME} that fits this repository")
    alone("--ornek-ci", action="store_true", help="write a GitHub workflow for the CI points")
    return parser


def _command(argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if "" in (args.avlu, args.html):
        parser.error("--avlu and --html need a file name")
    if args.dogrula or args.baslat or args.ornek_ci:
        for flag in _MEASURING_FLAGS:
            if getattr(args, flag):
                parser.error(f"--{flag} needs a measuring run; use it without the other flag")
        return (_verify if args.dogrula else _start if args.baslat else _write_workflow)(args)
    from sistem_oss.puan import config, run

    root = _root()
    chosen = _config(args, root) or config.empty(root)
    if args.avlu:
        chosen = config.in_place_of(os.path.join(root, CONFIG_NAME), chosen)
    return run.score(root, chosen, args)


def _verify(args: argparse.Namespace) -> int:
    from sistem_oss.puan.result import verify

    # Starting git would cost more than the whole check.
    root = "." if os.path.exists(document.FILE_NAME) else _root()
    documents = []
    for name in (document.FILE_NAME, badge.FILE_NAME):
        if not os.path.exists(path := os.path.join(root, name)):
            raise AvluError(f"there is no {name} to check; sistem-puani --rozet writes it")
        documents.append(files.read_json(path, document.SIZE_LIMIT))
    stored, stored_badge = documents
    document.require_known_version(stored, document.FILE_NAME)
    config = _config(args, root) if args.avlu or not stored.get("baska_avlu") else None
    faults = verify.disagreements(stored, stored_badge, config.definition if config else None)
    if args.json:
        cli.print_json({"surum": 1, "gecerli": not faults, "hatalar": faults})
    elif faults:
        print("\n".join(map(printable, faults)))
        print("Neither file is for editing; sistem-puani --rozet writes both again.")
    else:
        print(f"{document.FILE_NAME} and {badge.FILE_NAME} agree: {stored['puan']:g}/100")
    return int(bool(faults))


def _start(args: argparse.Namespace) -> int:
    from sistem_oss.puan.starter import template

    root = _root()
    path = args.avlu or os.path.join(root, CONFIG_NAME)
    settings, excluded = template.write(root, path)
    if args.json:
        cli.print_json({"surum": 1, "dosya": path, "ayarlar": settings, "disinda": excluded})
    else:
        print("\n".join(map(printable, template.summary(path, settings, excluded))))
    return 0


def _write_workflow(args: argparse.Namespace) -> int:
    from sistem_oss.puan.starter import workflow

    path = workflow.write(_root())
    if args.json:
        cli.print_json({"surum": 1, "dosya": path})
    else:
        print(printable(f"Wrote {path}. Check its commands, then commit and push it."))
    return 0


def _root() -> str:
    from sistem_oss.ortak.git import project

    root = project.root_of(".")
    if root is None:
        raise AvluError(
            "this folder is not in a git repository; to score it, first run "
            '`git init && git add -A && git commit -m "Start"`'
        )
    return root


def _config(args: argparse.Namespace, root: str) -> Config | None:
    path = args.avlu or os.path.join(root, CONFIG_NAME)
    if not args.avlu and not os.path.lexists(path):
        return None
    from sistem_oss.puan import config

    return config.load(path)
