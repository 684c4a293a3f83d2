"""For every weight of the ranking, a small vault in which it puts the right note first."""

import re

import pytest

from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.anlam.words import weights
from sistem_oss.kasa.vault import Vault
from support import write

# The query, the note that must win, and its rival. `word*3` repeats a word, `_` is filler, `|` is
# a line break, and a note may begin with its `path=`. A fourth text links to the winner.
CASES = {
    "EXACT": ("nests", "_*30 nests", "_*30 nest*3"),
    "INFLECTED": ("nesting", "_*30 nests _*22", "_*30 nestle*70"),
    "SAME_START": ("migration", "_*30 migratory", "_*30 migraine*9"),
    "SAME_STEM": ("migration osprey", "_*30 osprey _*20 migrant", "_*30 osprey*2"),
    "RECURRENCE": ("osprey heron", "_*400 osprey*3 _*900", "_*400 heron*2 _*90"),
    "SLIP": ("thermostta kiln", "_*30 thermostat _*20 kiln", "_*30 kiln"),
    "SHORT_SLIP": ("klin thermostat", "_*30 thermostat _*20 kiln", "_*30 thermostat"),
    "JOINED": ("log in page", "_*30 page _*20 login", "_*30 page"),
    "SPLIT": ("watertank kiln", "_*30 kiln _*20 water tank", "_*30 kiln*12"),
    "VAGUE_WORD": ("first osprey", "_*30 osprey _*20 first", "_*30 osprey"),
    "WORD_REPEAT": ("osprey or heron or osprey", "_*30 osprey _*9", "_*30 heron"),
    "TITLE": ("osprey", "# Osprey of the far northern lakes|_*30", "_*30 osprey*9"),
    "ALIAS": (
        "osprey",
        "---|aliases: [Osprey of the far northern lakes]|---|_*30",
        "_*30 osprey*3",
    ),
    "HEADING": (
        "osprey",
        "_*200|## Osprey of the far northern lakes|_*70",
        "_*200|Osprey of the far northern lakes|_*9",
    ),
    "LINK_TEXT": (
        "osprey",
        "_*30 osprey _*15",
        "_*30 osprey",
        "_*3000 [the osprey of far lakes](w.md)",
    ),
    "TAG": ("osprey", "---|tags: [osprey]|---|_*30", "_*30 osprey _*120"),
    "PROPERTY": ("osprey", "---|bird: osprey|---|_*30", "_*30 osprey _*150"),
    "FOLDER": ("osprey heron", "osprey/w.md=_*30 heron", "_*30 heron*3"),
    "LENGTH_EFFECT": ("osprey", "_*30 osprey*3", "_*30 osprey*3 _*100"),
    "SATURATION": ("osprey", "_*30 osprey*5", "_*9 osprey"),
    "CANDIDATE_SATURATION": ("osprey salmon", "# Osprey|_*30", "_*300 osprey _*1200 salmon"),
    "CANDIDATE_PRESENCE": ("osprey salmon", "_*20000 osprey salmon _*20000", "_*30 osprey*4"),
    "EARLY": ("osprey", "osprey _*30 _*12", "_*30 osprey"),
    "PASSAGE": (
        "osprey salmon",
        "_*400 osprey _*20 salmon _*400",
        "_*210 osprey*4 _*400 salmon _*210",
    ),
    "NAME_IN_PASSAGE": ("osprey", "# Osprey of the far northern lakes|_*30", "_*30 osprey*6"),
    "OPENING_PASSAGE": ("osprey", "_*140 osprey _*300", "_*300 osprey*2 _*90"),
    "NEXT_TO": ("blue heron", "_*30 blue heron _*12", "_*30 heron blue"),
    "SAME_GAP": ("bird of prey", "_*30 bird in prey _*12", "_*30 prey in bird"),
    "NEAR": ("osprey salmon", "_*30 salmon _*3 osprey _*45", "_*30 salmon _*12 osprey _*9"),
    "SYNONYM": ("delete account", "_*30 remove account _*12", "_*30 rename account"),
    "NAME_OVERLAP": (
        "osprey nest pine",
        "# Osprey|_*30 nest _*20 pine",
        "# Osprey lake shore|_*30 nest*3 _*20 pine",
    ),
    "WHOLE_NAME": ("osprey", "# Osprey|_*30", "_*200|## Osprey|_*9 osprey*12"),
    "WHOLE_HEADING": ("osprey", "_*200|## Osprey|_*9", "_*30 osprey*6"),
    "WHOLE_LINK_TEXT": ("osprey", "_*30", "_*30 osprey*3", "[osprey](w.md)"),
    "LIKENESS": ("osprey salmon", "_*30 osprey salmon", "_*30|## Osprey lake|_*12 salmon"),
    "TITLE_STOP_WORD": (
        "why ospreys dive",
        "# Why ospreys dive|_*45",
        "# How ospreys dive|_*30 why ospreys",
    ),
    "PHRASING": ("turn on heater", "_*30 turn on heater _*9", "_*30 turn off heater"),
}


def written(short):
    text = re.sub(r"(\w+)\*(\d+)", lambda found: " ".join([found[1]] * int(found[2])), short)
    return text.replace("_", "lorem").replace("|", "\n")


def winner_comes_first(root, query, winner, rival, linking="_"):
    path, _, text = winner.rpartition("=")
    path = path or "w.md"
    files = {"a.md": rival, path: text, "x.md": f"{linking} _*300"}
    files |= {f"{number}.md": "_*60" for number in range(6)}
    write(root, {name: written(short) for name, short in files.items()})
    with Searcher(Vault(root)) as searcher:
        (answer,) = searcher.search([Query(query)], "sozcuk", 1)
    return [hit.source for hit in answer.hits] == [path]


@pytest.mark.parametrize("name", [name for name in vars(weights) if name.isupper()])
def test_the_right_note_comes_first_and_would_not_without_the_weight(tmp_path, monkeypatch, name):
    assert winner_comes_first(tmp_path, *CASES[name])
    monkeypatch.setattr(weights, name, 0)
    assert not winner_comes_first(tmp_path, *CASES[name])
