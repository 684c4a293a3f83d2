"""`sistem-anlam durum`: what is indexed and what is held back. It sends nothing."""

import argparse
import contextlib
import os
from typing import Any

from sistem_oss.anlam import left_out
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.providers import selection
from sistem_oss.anlam.vectors import audit
from sistem_oss.anlam.vectors.placement import Placement
from sistem_oss.kasa import states
from sistem_oss.kasa.scope import gaps, settings
from sistem_oss.kasa.vault import Vault, from_arguments
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable

_ADVICE = {
    states.OUTSIDE: "--klasor . searches the whole vault",
    states.UNCHOSEN: f"gonder in {settings.FILE} chooses what may be sent",
}


def run(args: argparse.Namespace) -> int:
    vault = from_arguments(args)
    document, lines = _explain(vault, args.neden) if args.neden else _summary(vault)
    if args.json:
        cli.print_json(document)
    else:
        print(*map(printable, lines), sep="\n")
    return 0


def _summary(vault: Vault) -> tuple[dict[str, Any], list[str]]:
    provider = selection.for_vault(vault)
    store = audit.checked(vault.cache, provider, thorough=True)
    if damage := audit.complaint(store):
        cli.warn(f"{damage}; run sistem-anlam dizin")
    with contextlib.closing(Index(vault)) as index:
        placement = index.fresh(lambda: Placement(index, store))
    for problem in index.problems:
        cli.warn(problem)
    table = index.table
    if table.unopened:
        from sistem_oss.kasa import contents

        cli.warn(f"nothing is sent for now, since {contents.unopened_cause(table.unopened)}")
    folders = [folder or "." for folder in vault.folders()]
    unread = left_out.unread(index)
    document = {
        "vault": vault.root,
        "klasor": folders,
        "not": table.all_notes,
        "canli": table.live_notes,
        "gonderilebilir": sum(table.sendable),
        "nedenler": table.held_back,
        "atlanan": table.skipped_notes,
        "okunmayan": {reason: len(paths) for reason, paths in unread.items()},
        "saglayici": provider.name,
        "model": provider.model,
        "adres": provider.base,
        "hazir": not provider.lacks(),
        "boyut": store.dimensions or None,
        "parca": placement.chunks,
        "vektor": placement.placed,
        "hasarli": len(store.damaged),
        "vektorsuz_not": len(placement.lacking),
    }
    lacking = f"; {len(placement.lacking):,} notes wait for dizin" if placement.lacking else ""
    return document, [
        f"vault      {vault.root} (reads {', '.join(folders)})",
        f"notes      {table.all_notes:,}: {table.live_notes:,} searched, "
        f"{sum(table.sendable):,} may be sent",
        f"held back  {left_out.in_words(table.held_back) or 'none'}",
        *(f"           {advice}" for code, advice in _ADVICE.items() if code in table.held_back),
        *(
            f"not read   {left_out.in_words({reason: len(paths)})}, such as {paths[0]}; "
            + gaps.remedy(reason, paths[0])
            for reason, paths in unread.items()
        ),
        f"provider   {provider.lacks() or f'{provider.name}, {provider.model}, {provider.base}'}",
        f"vectors    {placement.placed:,} of {placement.chunks:,} chunks{lacking}",
    ]


def _explain(vault: Vault, name: str) -> tuple[dict[str, Any], list[str]]:
    from sistem_oss.kasa import explain

    if os.path.isabs(name) or (os.path.exists(name) and vault.root in os.path.abspath(name)):
        name = os.path.relpath(name, vault.root)
    verdict = explain.note(vault, name)
    if not verdict:
        raise AvluError(f"{vault.root} has no note {name}; give its path inside the vault")
    path, is_searched, reasons = verdict
    document = {
        "source": path,
        "aranir": is_searched,
        "gonderilir": not reasons,
        "nedenler": reasons,
    }
    if not reasons:
        return document, [f"{path} is searched, and may be sent to a provider"]
    state = (
        "is searched by words, but never sent" if is_searched else "is neither searched nor sent"
    )
    return document, [f"{path} {state}:", *(f"  {reason}" for reason in reasons.values())]
