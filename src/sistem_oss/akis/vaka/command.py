"""The command line of `sistem-vaka`."""

import os

from sistem_oss.ortak import cli


def parser() -> cli.Parser:
    parser = cli.Parser(
        prog="sistem-vaka",
        usage="%(prog)s [--cikti DIR] [--adet N] [--paralel N] [--izin NAME]... [--json] -- CMD...",
        description=(
            "Measure a code reviewer on small changes, each shown once with a planted fault and\n"
            "once without. CMD runs in a temporary checkout, gets the prompt on stdin and prints\n"
            "a reviewer's report, within AKIS_BITTI_SURE (15m). An interrupted run resumes."
        ),
        example="sistem-vaka --adet 3 --izin ANTHROPIC_API_KEY -- claude -p",
    )
    add = parser.add_argument
    add("--cikti", metavar="DIR", help="where results go (default: olcumler/vakalar)")
    add("--adet", metavar="N", type=cli.positive_int, help="try only N cases, of two reviews each")
    add("--paralel", metavar="N", type=cli.positive_int, default=1, help="reviews at once (1)")
    add("--izin", metavar="NAME", action="append", default=[], help="pass this secret variable on")
    add("--json", action="store_true", help="print the result as JSON")
    add("command", metavar="CMD", nargs="*", help="the reviewer and its arguments; no shell")
    return parser


def command(argv: list[str]) -> int:
    # Split here: argparse would also swallow a later `--`, which belongs to the reviewer.
    split = argv.index("--") if "--" in argv else len(argv)
    options, reviewer = parser().parse_args(argv[:split]), argv[split + 1 :]
    if options.command or not reviewer:
        parser().error("name the reviewer after `--`, as in: sistem-vaka -- my-reviewer")
    for name in options.izin:
        if name not in os.environ:
            # Only a name is repeated: `--izin $KEY` is an easy slip.
            cli.warn("--izin takes the name of a variable, and one that you gave is not set")

    from sistem_oss.akis.vaka import results, run, table
    from sistem_oss.ortak.git import project

    result, path = run.run_cases(
        reviewer,
        options.cikti or results.prepare_default_folder(project.root_of(".") or "."),
        allowed=options.izin,
        count=options.adet,
        parallel=options.paralel,
    )
    if options.json:
        cli.print_json(result)
    else:
        print(table.render(result))
    cli.warn(f"saved {path}")
    return 0
