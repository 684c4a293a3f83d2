"""`sistem-anlam yaz`: add one note, whose text comes on stdin."""

import argparse
import sys

from sistem_oss.anlam import search
from sistem_oss.anlam.writing import compose, write
from sistem_oss.kasa import vault as vaults
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable


def run(args: argparse.Namespace) -> int:
    vault = vaults.from_arguments(args)
    draft = compose.draft(args.baslik, _text(), args.etiket or [])
    with search.Searcher(vault, for_model=True, run_beyin=False) as searcher:
        written = write.write(searcher, draft, args.yerine or "")
    if written.warning:
        cli.warn(written.warning)
    if args.json:
        cli.print_json(written.document())
    else:
        print(printable(written.source))
    return 0


def _text() -> str:
    if sys.stdin.isatty():
        cli.warn("type the note, then Ctrl-D (on Windows Ctrl-Z and Enter)")
    # A character has at most four bytes. What is cut here is past the limit anyway.
    data = sys.stdin.buffer.read(most := 4 * compose.TEXT_LIMIT + 8)
    try:
        return data.decode("utf-8-sig", "replace" if len(data) == most else "strict")
    except UnicodeDecodeError:
        raise AvluError("the text on stdin is not UTF-8; save it as UTF-8") from None
