"""`sistem-anlam mcp`: the vault's search, as tools for an agent."""

import argparse
import importlib
import json
import sys
from typing import Any

from sistem_oss.anlam import masking, results, search
from sistem_oss.anlam.mcp import protocol
from sistem_oss.anlam.mcp.protocol import Tool
from sistem_oss.anlam.providers import selection
from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.vectors.file import VectorFile
from sistem_oss.kasa import paths
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli
from sistem_oss.ortak.errors import AvluError

MOST_RESULTS = 100
_COUNTS = {str(count): count for count in range(1, MOST_RESULTS + 1)}


def run(vault: Vault, _args: argparse.Namespace) -> int:
    provider = selection.from_environment()
    if not provider.lacks():
        # Otherwise the process that each search forks would load it anew.
        importlib.import_module("sistem_oss.anlam.providers.http")
    with search.Searcher(vault, for_model=True) as searcher:
        protocol.serve(_Tools(searcher, provider).offered(), sys.stdin.buffer, sys.stdout)
    return 0


class _Tools:
    """All that these return reaches a model, so it obeys the rules for sending."""

    def __init__(self, searcher: search.Searcher, provider: Provider) -> None:
        self._searcher = searcher
        self._provider = provider
        self._told: set[str] = set()

    def offered(self) -> list[Tool]:
        return [
            Tool(
                "ara",
                "Search the user's notes. Returns the best notes, each with its path (source), "
                "title (baslik), line (satir) and a snippet (kesit). Read a note with oku.",
                {
                    "soru": {"type": "string", "description": "A question or keywords"},
                    "proje": {"type": "string", "description": "Only notes of this project"},
                    "k": {"type": "integer", "minimum": 1, "maximum": MOST_RESULTS, "default": 10},
                },
                self._search,
            ),
            Tool(
                "oku",
                "Read one note in full.",
                {"source": {"type": "string", "description": "The note's path, as ara gave it"}},
                self._read,
            ),
        ]

    def _search(self, arguments: dict[str, Any]) -> str:
        text, project, written = map(arguments.get, ("soru", "proje", "k"))
        # Clients and models also write 5 as 5.0 or "5".
        k = 10 if written is None else _COUNTS.get(str(written).removesuffix(".0"))
        if not (k and isinstance(text, str) and isinstance(project, str | None)):
            raise AvluError(f"ara takes soru (text), proje (text) and k (1 to {MOST_RESULTS})")
        query = search.Query(text, project)
        document, problems = results.search(self._searcher, query, self._best_mode(), k)
        # These name notes that the model may not see, so they go to the user's log only.
        for problem in problems:
            if problem not in self._told:
                cli.warn(problem)
        self._told = set(problems)
        for record in document["records"]:
            record["source"] = masking.mask(record["source"])
        return json.dumps(document, ensure_ascii=False)

    def _best_mode(self) -> str:
        try:
            is_ready = not self._provider.lacks()
            has_vectors = (
                is_ready and VectorFile(self._searcher.index.vault.cache, self._provider).rows
            )
        except AvluError as error:
            cli.warn(str(error))
            return search.WORDS
        return search.BOTH if has_vectors else search.WORDS

    def _read(self, arguments: dict[str, Any]) -> str:
        source = arguments.get("source")
        if not isinstance(source, str):
            raise AvluError("oku takes source, a note's path")
        # A second look finds a note that changed just after the first.
        text = self._text(source) or self._text(source)
        if text is None:
            # One answer for all cases, so that it does not tell which private notes exist.
            raise AvluError("no such note is available; use a source that ara returned")
        return masking.mask(text)

    def _text(self, source: str) -> str | None:
        """Only a path that the index itself listed is ever opened."""
        index = self._searcher.index
        index.fresh(lambda: None)
        table, wanted = index.table, paths.key(source)
        if source in table.paths:
            note = table.paths.index(source)
        else:
            note = next((n for n, path in enumerate(table.paths) if paths.key(path) == wanted), 0)
        return index.text(note) if table.sendable[note] else None
