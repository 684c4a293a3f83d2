"""`sistem-puanla`: measures a search method on a question set."""

import argparse
import re

from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli, results_folder
from sistem_oss.puanla import measurement
from sistem_oss.puanla.methods import programs, selection
from sistem_oss.puanla.questions import question_set
from sistem_oss.puanla.results import metrics, outcome


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-puanla", _command, argv)


def _parser() -> cli.Parser:
    parser = cli.Parser(
        prog="sistem-puanla",
        description="Measure a search method on a question set: hit@k, MRR and forbidden notes.",
        example="sistem-uret --vault notes --cikti sorular.jsonl\n"
        "sistem-puanla --vault notes --sorular sorular.jsonl\n"
        'sistem-puanla --vault notes --sorular sorular.jsonl --komut "my-search {soru}"',
    )
    vaults.add_arguments(parser)
    add = parser.add_argument
    add("--sorular", required=True, metavar="FILE", help="the question set, in JSON Lines")
    add("--sonuclar", metavar="DIR", help="where the result goes (default: a folder in the vault)")
    add("--k", type=_count, default=outcome.DEFAULT_K, help="the cut-off (default: 5)")
    add("--set", choices=question_set.SETS, help="ask only this set's questions")
    add("--yontem", choices=selection.NAMES, help="default: beyin if the vault has it, else sozcuk")
    add("--komut", metavar="ARGV", help="a search command with {soru}, {k}, {proje} and {vault}")
    add("--fuzyon", choices=("rrf", "toplam"), help="how karma fuses its two lists")
    add(
        "--zaman-asimi",
        type=cli.positive_int,
        default=selection.TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="for each question of komut and rerank (default: %(default)s)",
    )
    add("--tekrar", type=_count, default=1, metavar="N", help="ask the whole set N times")
    add("--etiket", type=_label, metavar="NAME", help="a label for the result's file name")
    add("--karsilastir", action="store_true", help="compare with the folder's previous result")
    add("--sync", action="store_true", help="run `beyin.py sync` first")
    add("--jev", action="store_true", help="pass --jev to beyin.py; needs --sync")
    add("--json", action="store_true", help="print the result as JSON")
    add("--trec", metavar="DIR", help="also write qrels.txt and run.txt here")
    return parser


def _count(value: str) -> int:
    if (count := cli.positive_int(value)) > outcome.MOST_K:
        raise argparse.ArgumentTypeError(f"{value} is past the limit of {outcome.MOST_K}")
    return count


def _label(value: str) -> str:
    """Letters and digits joined by `.` or `-`, which is safe in a file name on any system."""
    label = re.sub(r"[^\w.]+", "-", value).strip("-.")
    if not 0 < len(label) <= 50:
        raise argparse.ArgumentTypeError("use 1 to 50 letters, digits and hyphens")
    return label


def _plan(parser: cli.Parser, args: argparse.Namespace) -> measurement.Plan:
    vault = vaults.from_arguments(args)
    name = args.yontem or ("komut" if args.komut else selection.default_name(vault))
    if (name == "komut") != bool(args.komut):
        parser.error('--yontem komut and --komut "PROGRAM {soru}" go together')
    if args.jev and not (args.sync and name == "beyin"):
        parser.error("--jev needs --yontem beyin and --sync")
    if args.fuzyon and name != "karma":
        parser.error("--fuzyon needs --yontem karma")
    method = selection.Method(
        name,
        command=programs.split_command(args.komut or ""),
        timeout=args.zaman_asimi,
        sync=args.sync,
        jev=args.jev,
        fusion=args.fuzyon,
    )
    return measurement.Plan(
        vault,
        args.sorular,
        method,
        folder=args.sonuclar,
        k=args.k,
        only_set=args.set,
        repeats=args.tekrar,
        label=args.etiket,
        compare=args.karsilastir,
    )


def _command(argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    plan = _plan(parser, args)
    measured = measurement.measure(plan)
    if args.trec:
        from sistem_oss.puanla.results import trec

        results_folder.make(args.trec)
        trec.write(args.trec, measured.outcomes, plan.method.name)
    if args.json:
        cli.print_json(measured.document)
    else:
        from sistem_oss.puanla import report

        print("\n".join(report.lines(measured)))
    if errors := [got for got in measured.outcomes if got.error]:
        cli.warn(f"{len(errors)} question(s) failed to run; {errors[0].id}: {errors[0].error}")
    return int(metrics.failed(measured.outcomes))
