"""`sistem-anlam ara`: one search."""

from __future__ import annotations

import argparse

from sistem_oss.anlam import conditions
from sistem_oss.anlam.index import stamps
from sistem_oss.kasa import states
from sistem_oss.kasa.vault import Vault, root_from_arguments
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import parallel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sistem_oss.anlam.search import Searcher
    from sistem_oss.anlam.vectors.query import VectorSearch


def run(args: argparse.Namespace) -> int:
    if args.fuzyon and not args.karma:
        raise AvluError("--fuzyon joins the two sides of --karma; add --karma")
    # Here `--klasor` is only a filter. Given to the vault, it would change the index.
    vault = Vault(root_from_arguments(args))
    text = " ".join(args.soru)
    can_embed = not args.sozcuk and 0 < len(text.strip()) <= conditions.QUERY_LIMIT
    by_meaning = can_embed and (args.karma or _has_provider(vault, args))
    # Other processes ask the provider and check the notes, while this one loads the search.
    meaning = _start_meaning(vault, text) if by_meaning else None
    try:
        with parallel.Background(stamps.take, vault) as checking:
            from sistem_oss.anlam import search

            with search.Searcher(vault) as searcher:
                searcher.index.checking, searcher.started = checking, meaning
                mode = search.BOTH if args.karma else search.MEANING
                _search(searcher, text, mode if by_meaning else search.WORDS, args)
    finally:
        if meaning:
            meaning.close()
    return 0


def _start_meaning(vault: Vault, text: str) -> VectorSearch | None:
    """If it cannot start, the search finds that out again, and knows what then to do."""
    from sistem_oss.anlam.providers import selection
    from sistem_oss.anlam.vectors.query import VectorSearch

    try:
        return VectorSearch(vault, selection.for_vault(vault), [text])
    except AvluError:
        return None


def _search(searcher: Searcher, text: str, mode: str, args: argparse.Namespace) -> None:
    from sistem_oss.anlam import results, search, terminal

    folders = [searcher.index.vault.folder(typed) for typed in args.klasor or ()]
    wanted = conditions.to_filter(vars(args), folders=folders, archive=args.arsiv)
    query = search.Query(text, args.project, wanted)
    if not args.soru and not query.has_conditions:
        raise AvluError("ara needs a query, or a filter to list notes by, such as --sonra 7d")
    try:
        found = results.search(searcher, query, mode, args.k, args.fuzyon)
    except AvluError as error:
        if mode != search.MEANING:
            raise
        raise AvluError(f"{error}, or use --sozcuk, which needs no key") from None
    for problem in found.problems:
        cli.warn(problem)
    if args.json:
        cli.print_json(found.document)
    else:
        terminal.show(found)
    advice = "--sozcuk --arsiv" if mode == search.MEANING else "--arsiv"
    if found.archived:
        cli.warn(f"{found.archived:,} archived or retired note(s) match too; {advice} finds them")
    if (more := found.document.get("toplam", 0) - len(found.snippets)) > 0:
        cli.warn(f"{more:,} more note(s); --k lists more")
    if "disarida" in found.document and len(found.snippets) < args.k:
        from sistem_oss.anlam import left_out

        counts = found.document["disarida"]
        archive = f"{advice} adds old notes, and " if states.ARCHIVE_CODES & counts.keys() else ""
        cli.warn(f"not searched: {left_out.in_words(counts)}; {archive}durum tells more")
    elif not folders and (outside := searcher.index.table.held_back.get(states.OUTSIDE)):
        cli.warn(f"{outside} note(s) lie outside the chosen folders; --klasor . searches them all")


def _has_provider(vault: Vault, args: argparse.Namespace) -> bool:
    from sistem_oss.anlam.providers import selection
    from sistem_oss.anlam.vectors import file as vector_file

    # A program, or someone who has set up a provider, must not get words in place of meaning.
    if args.json or selection.is_chosen(vault) or vector_file.any_in(vault.cache):
        return True
    if lack := selection.for_vault(vault).lacks():
        cli.warn(f"searched by words. Search by meaning is optional; for that, {lack}")
    return not lack
