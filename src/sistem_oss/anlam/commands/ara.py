"""`sistem-anlam ara`: one search."""

import argparse

from sistem_oss.anlam import results, search
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable


def run(vault: Vault, args: argparse.Namespace) -> int:
    if args.fuzyon and not args.karma:
        raise AvluError("--fuzyon joins the two sides of --karma; add --karma")
    mode = search.WORDS if args.sozcuk else search.BOTH if args.karma else search.MEANING
    with search.Searcher(vault) as searcher:
        query = search.Query(args.soru, args.project)
        try:
            document, problems = results.search(searcher, query, mode, args.k, args.fuzyon)
        except AvluError as error:
            if mode != search.MEANING:
                raise
            raise AvluError(f"{error}, or use --sozcuk, which needs no key") from None
    for problem in problems:
        cli.warn(problem)
    if args.json:
        cli.print_json(document)
        return 0
    from sistem_oss.ortak.terminal import paint

    for record in document["records"]:
        place = paint(printable(f"{record['source']}:{record['satir']}"), "green")
        print(f"{place}  {paint(printable(record['baslik']), 'bold')}")
        if record["kesit"]:
            print(f"    {printable(' '.join(record['kesit'].split()))}")
    if not document["records"]:
        cli.warn("no note matches")
    return 0
