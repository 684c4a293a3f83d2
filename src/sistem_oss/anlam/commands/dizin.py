"""`sistem-anlam dizin`: bring the word index and the vectors up to date."""

import argparse
import contextlib
import os

from sistem_oss.anlam import left_out
from sistem_oss.anlam.index.vault_index import FILE, Index
from sistem_oss.anlam.providers import selection
from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.vectors import audit
from sistem_oss.anlam.vectors.bit_index import BitIndex
from sistem_oss.anlam.vectors.file import VectorFile
from sistem_oss.anlam.vectors.placement import Placement
from sistem_oss.kasa import states
from sistem_oss.kasa.vault import from_arguments
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system.lock import locked

Report = tuple[dict[str, object], str]


def run(args: argparse.Namespace) -> int:
    vault = from_arguments(args)
    is_first_dry_run = args.kuru and not os.path.exists(os.path.join(vault.cache, FILE))
    with contextlib.closing(Index(vault, in_memory=is_first_dry_run)) as index:
        try:
            if args.sozcuk:
                document, line = _words(index, args.kuru)
            else:
                work = _estimate if args.kuru else _vectors
                document, line = work(index, selection.for_vault(vault))
        finally:
            for problem in index.problems:
                cli.warn(problem)
    if counts := left_out.counts(index, states.LOCAL_CODES if args.sozcuk else ()):
        cli.warn(f"left out: {left_out.in_words(counts)}; durum tells more")
    if args.json:
        cli.print_json({"not": index.table.live_notes, **document})
    else:
        print(f"{index.table.live_notes:,} notes; {line}")
    return 0


def _words(index: Index, is_dry: bool) -> Report:
    index.fresh(lambda: None)
    if is_dry:
        return {"parca": 0, "karakter": 0, "cagri": 0}, "the word index sends nothing"
    if index.unsaved:
        index.problems.remove(index.unsaved)
        raise AvluError(index.unsaved)
    index.vault.make_cache(remember_folders=True)
    return {}, "the word index is up to date"


def _estimate(index: Index, provider: Provider) -> Report:
    from sistem_oss.anlam.vectors.embed import Embedder

    store = audit.checked(index.vault.cache, provider)
    placement = index.fresh(lambda: Placement(index, store))
    _refuse_unopened(index)
    chunks, characters, calls = Embedder(index, provider, store, placement).estimate()
    return (
        {"parca": chunks, "karakter": characters, "cagri": calls},
        f"a run would send {chunks} chunks, {characters} characters, "
        f"in {calls} calls to {provider.name}",
    )


def _vectors(index: Index, provider: Provider) -> Report:
    cache = index.vault.cache
    # First of all, so that a run that fails does not leave the next one sending everything.
    index.vault.make_cache(remember_folders=True)
    if lack := provider.lacks():
        raise AvluError(f"{lack}, or use --sozcuk, which needs no key")
    # A second run waits here, and then finds nothing left to buy.
    with locked(os.path.join(cache, f"{provider.name}.lock")):
        store = audit.checked(cache, provider, thorough=True)
        if damage := audit.complaint(store):
            cli.warn(f"{damage}; those that are needed are bought again")
            store.repair()
            store = audit.checked(cache, provider, thorough=True)
        placement = index.fresh(lambda: Placement(index, store))
        _refuse_unopened(index)
        bought = _buy(index, provider, store, placement) if placement.lacking else 0
        store.describe()
        _remember(index, provider)
        if bought:
            store = audit.checked(cache, provider)
            placement = index.fresh(lambda: Placement(index, store))
        if store.rows:
            BitIndex(store)
        if provider.writes_context and not placement.lacking:
            from sistem_oss.anlam.vectors.contexts import Contexts

            Contexts(cache).keep_only(placement.used_keys(store))
    line = (
        f"{placement.placed:,} of {placement.chunks:,} chunks have vectors, {bought:,} of them new"
    )
    return {"parca": placement.chunks, "yeni": bought}, line


def _remember(index: Index, provider: Provider) -> None:
    try:
        selection.remember(index.vault, provider)
    except (OSError, AvluError) as error:
        cli.warn(f"the provider is not remembered: {cli.describe(error)}")


def _refuse_unopened(index: Index) -> None:
    if unopened := index.table.unopened:
        from sistem_oss.kasa import contents

        raise AvluError(f"nothing is sent, since {contents.unopened_cause(unopened)}")


def _buy(index: Index, provider: Provider, store: VectorFile, placement: Placement) -> int:
    from sistem_oss.anlam.vectors.embed import Embedder

    embedder = Embedder(index, provider, store, placement)
    try:
        embedder.run()
    except AvluError as error:
        saved = f" ({embedder.bought:,} new vectors are saved, and dizin goes on from there)"
        raise AvluError(f"{error}{saved if embedder.bought else ''}") from None
    finally:
        # A run that goes on from here must not turn to the default provider.
        if embedder.bought:
            _remember(index, provider)
    return embedder.bought
