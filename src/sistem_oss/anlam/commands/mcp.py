"""`sistem-anlam mcp`: the vault's search, as tools for an agent."""

import argparse
import importlib
import sys

from sistem_oss.anlam import search
from sistem_oss.anlam.mcp import protocol
from sistem_oss.anlam.mcp.tools import Tools
from sistem_oss.anlam.providers import selection
from sistem_oss.kasa import vault as vaults


def run(args: argparse.Namespace) -> int:
    vault = vaults.from_arguments(args)
    if not selection.for_vault(vault).lacks():
        # Otherwise the process that each search forks would load it anew.
        importlib.import_module("sistem_oss.anlam.providers.http")
    with search.Searcher(vault, for_model=True, run_beyin=args.beyin) as searcher:
        tools = Tools(searcher, may_write=args.yaz)
        protocol.serve(tools.offered(), tools.instructions, sys.stdin.buffer, sys.stdout)
    return 0
