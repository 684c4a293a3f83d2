"""`sistem-uret`: writes a question set from a vault alone."""

import os
import sys
from collections import Counter

from sistem_oss.kasa import contents
from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import garbage
from sistem_oss.puanla.questions import generation, question_set


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-uret", _command, argv)


@garbage.not_collected()
def _command(argv: list[str]) -> int:
    parser = cli.Parser(
        prog="sistem-uret",
        description="Make a question set from a vault's words and links, with no model.",
        example="sistem-uret --vault notes --cikti sorular.jsonl",
    )
    vaults.add_arguments(parser)
    add = parser.add_argument
    add("--adet", type=cli.positive_int, default=200, metavar="N", help="at most (default: 200)")
    add("--tohum", default="0", metavar="SEED", help="the same seed gives the same set")
    add("--cikti", metavar="FILE", help="default: standard output")
    args = parser.parse_args(argv)

    vault = vaults.from_arguments(args)
    if args.cikti and not _is_replaceable(args.cikti):
        raise AvluError(
            f"{args.cikti} holds work that sistem-uret cannot make again; name another file"
        )
    found = contents.load(vault)
    for line in found.problems:
        cli.warn(line)
    rows = generation.generate(found, args.adet, args.tohum)
    if not rows:
        raise AvluError(f"{vault.root} has no note with words enough for a question")
    text = "".join(map(files.json_line, rows))
    if args.cikti:
        os.makedirs(os.path.dirname(os.path.abspath(args.cikti)), exist_ok=True)
        files.write_atomic(args.cikti, text)
    else:
        sys.stdout.write(text)
    kinds = Counter(row["id"].partition("-")[0] for row in rows)
    cli.warn(f"{len(rows)} question(s): {', '.join(f'{n} {kind}' for kind, n in kinds.items())}")
    if local := sum("yerel" in row for row in rows):
        cli.warn(f"{local} hold words of private, local or retired notes; do not publish the set")
    return 0


def _is_replaceable(path: str) -> bool:
    """Whether the file is missing, or has only generated rows that nobody has changed."""
    if not os.path.exists(path):
        return True
    try:
        return os.path.isfile(path) and all(
            row.get("id") == generation.row_id(row)
            for _, row in files.read_json_lines(path, question_set.FILE_LIMIT)
        )
    except AvluError:
        return False


if __name__ == "__main__":
    sys.exit(main())
