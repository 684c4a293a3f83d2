"""`sistem-uret`: writes a question set from a vault alone."""

import os
import sys
from collections import Counter
from pathlib import Path

from sistem_oss.kasa import contents
from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call as git
from sistem_oss.ortak.system import garbage
from sistem_oss.puanla.questions import generation, question_set

_COUNT = 200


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
    add(
        "--adet",
        type=cli.positive_int,
        default=_COUNT,
        metavar="N",
        help="how many questions at most (default: %(default)s)",
    )
    add("--tohum", default="0", metavar="SEED", help="the same seed gives the same set")
    add("--cikti", metavar="FILE", help="the file to write (default: standard output)")
    args = parser.parse_args(argv)

    rows = write(vaults.from_arguments(args), args.cikti, args.adet, args.tohum)
    kinds = Counter(row["id"].partition("-")[0] for row in rows)
    cli.warn(f"{len(rows)} question(s): {', '.join(f'{n} {kind}' for kind, n in kinds.items())}")
    if local := sum("yerel" in row for row in rows):
        cli.warn(f"{local} hold words of private, local or retired notes; do not publish the set")
    return 0


def write(
    vault: vaults.Vault,
    path: str | None,
    count: int = _COUNT,
    seed: str = "0",
    start_in: str | None = None,
) -> list[generation.Row]:
    """Write a question set to `path`, or to stdout. `start_in` is the `set` of every question."""
    if path and not _is_replaceable(path):
        raise AvluError(f"{path} holds work that sistem-uret cannot make again; name another file")
    found = contents.load(vault)
    for line in found.problems:
        cli.warn(line)
    if path:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    # Nobody knows where stdout ends up.
    only_open = not path or _git_might_commit(path)
    if only_open and found.never_read:
        raise AvluError(f"nothing is written, since {contents.unopened_cause(found.never_read)}")
    if only_open and (held := sum(not note.sendable for note in found.chosen.values())):
        cli.warn(
            f"{held} note(s) that are not open give no question; to include them, "
            "pass --cikti with a file that git ignores or that lies outside any repository"
        )
    rows = generation.generate(found, count, seed, only_open=only_open)
    if not rows:
        raise AvluError(f"{vault.root} has no note with words enough for a question")
    text = "".join(files.json_line(row | ({"set": start_in} if start_in else {})) for row in rows)
    if path:
        if not only_open:
            # An earlier set at this path would pass its permissions on.
            files.close_to_others(path)
        files.write_atomic(path, text)
    else:
        sys.stdout.write(text)
    return rows


def _git_might_commit(path: str) -> bool:
    file = Path(path).resolve()
    if not any((folder / ".git").exists() for folder in file.parents):
        return False
    try:
        # This command refuses the literal paths that all our other calls of git ask for.
        literal = {"GIT_LITERAL_PATHSPECS": "0"}
        return not git.attempt(file.parent, "check-ignore", "-q", f"./{file.name}", env=literal).ok
    except AvluError:
        return True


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
