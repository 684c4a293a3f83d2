"""Filters and audiences narrow a search, and leave the index as it is."""

import os
from datetime import date, datetime

import pytest

from anlam_support import note
from sistem_oss.anlam.index import links
from sistem_oss.anlam.index.filters import Filter
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault
from support import write


def search(root, text, *, for_model=False, **conditions):
    with Searcher(Vault(root), for_model=for_model) as searcher:
        (answer,) = searcher.search([Query(text, None, Filter(**conditions))], "sozcuk", 10)
    return [(hit.source, hit.score) for hit in answer.hits]


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    files = {
        "knowledge/a.md": note(
            "Osprey over the **Blue\nRiver**.", tags="[Kuş/av]", date="2026-03-01"
        ),
        "knowledge/b.md": "Osprey nests. #kus The river is blue. <!-- blue river --> 東京都の猫",
        "notes/2025-12-31.md": "Osprey in a blue riverbed, version 2.7.4.",
        "notes/archive/c.md": "Osprey",
        "daily/d.md": "Osprey",
    }
    root = write(tmp_path_factory.mktemp("vault"), files)
    noon = datetime(2026, 6, 1, 12).timestamp()
    os.utime(root / "knowledge/b.md", (noon, noon))
    return root


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({}, "2ab"),
        ({"archive": True}, "2abc"),
        ({"archive": True, "for_model": True}, "2ab"),
        ({"folders": ["daily/"]}, "d"),
        ({"folders": ["daily/", "notes/"], "for_model": True}, "2"),
        ({"tags": ["#KUS"]}, "ab"),
        ({"tags": ["kus", "kuş/av"]}, "a"),
        ({"tags": ["ku"]}, ""),
        ({"globs": ["Knowledge/b*", "notes"]}, "2b"),
        ({"after": date(2026, 3, 1)}, "ab"),
        ({"after": date(2026, 1, 1), "before": date(2026, 5, 31)}, "a"),
        ({"before": date(2025, 12, 31)}, "2"),
        ({"phrases": ["blue river"]}, "a"),
        ({"phrases": ["京都"]}, "b"),
        ({"phrases": ["2.7.4", "in a"]}, "2"),
        ({"without": ["nest"]}, "2a"),
        ({"without": ["blue river", "猫"]}, "2"),
    ],
)
def test_a_filter(vault, conditions, expected):
    found = search(vault, "osprey", **conditions)
    assert "".join(sorted(path.rpartition("/")[2][0] for path, _ in found)) == expected


def test_no_filter_changes_the_index(vault):
    versions = set()
    with Searcher(Vault(vault)) as searcher:
        for wanted in (Filter(), Filter(folders=["daily/"]), Filter(archive=True), Filter()):
            searcher.search([Query("osprey", None, wanted)], "sozcuk", 10)
            versions.add(searcher.index.table.version)
    assert len(versions) == 1


@pytest.mark.parametrize("query", ["osprey", "ospray", "salmon osprey", "heron", "fish ladder"])
def test_a_model_cannot_tell_whether_local_notes_exist(tmp_path, query):
    shared = {"a.md": "An osprey and a fish.", "b.md": "Osprey, osprey. A ladder."}
    local = note("Ospray salmon osprey fishladder [[a|heron]]", remote_allowed="no")
    alone = search(write(tmp_path / "alone", shared), query, for_model=True)
    beside = write(tmp_path / "beside", {**shared, "c.md": local, "archive/d.md": local})
    assert search(beside, query, for_model=True) == alone


def test_links_are_followed_among_open_notes(tmp_path):
    files = {
        "a.md": note("x", aliases="[Nick]"),
        "b.md": "[[nick]] <!-- [[e]] -->",
        "c.md": note("[[a]]", remote_allowed="no"),
        "e.md": "[first](a.md)",
    }
    with Searcher(Vault(write(tmp_path, files))) as searcher:
        index = searcher.index

        def backlinks(name):
            target = links.resolve(index.database, index.table, name)
            found = links.sources(index.database, index.table, target) if target else None
            return found and [index.table.paths[note] for note in found]

        answers = index.fresh(lambda: list(map(backlinks, ["[[Nick|x]]", "e.md", "c"])))
    assert answers == [["b.md", "e.md"], [], None]


def test_half_a_surrogate_pair_in_a_tag_does_no_harm(tmp_path):
    head = r'{"tags": ["a\ud800"], "project": "\ud800", "title": "\ud800", "aliases": ["\ud800"]}'
    write(tmp_path, {"a.md": f"---\n{head}\n---\nosprey"})
    assert len(search(tmp_path, "osprey", tags=["a\ud800"])) == 1
