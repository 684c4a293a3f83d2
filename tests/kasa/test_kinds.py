import pytest

from anlam_support import by_words, note
from sistem_oss.anlam import masking
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.mcp import oku
from sistem_oss.kasa import contents
from sistem_oss.kasa.note import parse
from sistem_oss.kasa.scope import copies
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import markup
from sistem_oss.puanla import karne
from support import call, write

BLOCK = "61024cd6-1951-47cc-8050-25f68960d729"
PRIVATE_VAULT = "workspace:\n  vaults:\n    -\n      fsPath: ./mine\n      visibility: private\n"


def held_back(root):
    return {path: set(n.reasons) for path, n in contents.load(Vault(root)).notes.items()}


def read(root, source):
    index = Index(Vault(root))
    try:
        return oku.read(index, source, None, None, 1)
    finally:
        index.close()


def broken(root):
    findings = call(karne.main, "--vault", root, "--json").json["bulgular"]
    return [finding["hedef"] for finding in findings["kirik_baglantilar"]]


def test_logseq_links(tmp_path):
    pages = {
        "home/garden": ("pages/home___garden.md", "- roses"),
        "old/style": ("pages/old.style.md", "- dots"),
        "Motor, car": ("pages/Automobile.md", "alias:: Auto, [[Motor, car]]\n\n- wheels"),
        "Why?": ("pages/Why%3F.md", "- because"),
        "C#": ("pages/C%23.md", "- sharp"),
        "C": ("pages/C.md", "- plain"),
        "A: b": ("pages/A_ b.md", "title:: A: b\n\n- titled"),
        "Sat, 20.02.2021": ("journals/2021_02_20.md", "- dog"),
    }
    linking = " ".join(f"[[{name}]]" for name in [*pages, "Feb 20th, 2021", "Faq page", "gone"])
    write(tmp_path, dict(pages.values()) | {"pages/a.md": f"- {linking} [x]([[home/garden]])"})
    write(tmp_path, {"logseq/config.edn": '{:journal/page-title-format "E, dd.MM.yyyy"}'})
    write(tmp_path, {"pages/faq.org": "#+TITLE: Faq page\n"})
    assert broken(tmp_path) == ["gone"]
    assert [read(tmp_path, f"[[{name}]]")[0] for name in pages] == [t for _, t in pages.values()]
    assert contents.load(Vault(tmp_path)).notes["pages/home___garden.md"].title == "home/garden"


def test_dendron_links(tmp_path):
    listed = "vaults:\n  - fsPath: a\n    name: main\n  - fsPath: b\n"
    soups = {
        "a/food.soup.md": "leek\n\n## Hot pot\nboil",
        "b/food.soup.md": "pea",
        "a/label.md": "",
    }
    root = "[[label|food.soup]] [[dendron://old/food.soup]] ![[food.*]] [[food.soup|gone]]"
    root += " [[dendron://old/root]]"
    write(tmp_path, {"dendron.yml": listed, "a/root.md": root, **soups})
    assert broken(tmp_path) == ["gone"]
    assert read(tmp_path, "[[label|dendron://b/food.soup]]")[0] == "pea"
    assert read(tmp_path, "[[dendron://main/food.soup#hot-pot]]")[0] == "## Hot pot\nboil"


def test_a_new_marker_has_the_notes_read_again(tmp_path):
    write(tmp_path, {"pages/a___b.md": "- roses"})
    with pytest.raises(AvluError):
        read(tmp_path, "[[a/b]]")
    assert read(write(tmp_path, {"logseq/config.edn": "{}"}), "[[a/b]]")[0] == "- roses"


def test_a_block_is_shown_only_from_an_open_note(tmp_path):
    source = f"- first\n- Sow in\n  May %% sly %%\n  id:: {BLOCK}\n- last\n"
    referring = f"- (({BLOCK}))\n- {{{{embed (({BLOCK}))}}}} `(({BLOCK}))`\n"
    write(tmp_path, {"logseq/config.edn": "{}", "a.md": source, "b.md": referring})
    assert read(tmp_path, "b.md")[0] == f"- Sow in May\n- Sow in May `(({BLOCK}))`\n"
    assert read(write(tmp_path, {"a.md": f"{source}(({BLOCK}))"}), "a.md")[0].endswith("in May")
    write(tmp_path, {"a.md": f"private:: true\n\n{source}"})
    assert read(tmp_path, "b.md") == [referring]


def test_an_embedded_block_of_plain_markdown(tmp_path):
    write(tmp_path, {"a.md": "# A\n\nfirst\n\n- one\n- Sow in May ^sow\n", "b.md": "![[a#^sow]]!"})
    assert read(tmp_path, "b.md")[0] == "Sow in May!"


def test_oku_leaves_asides_out_and_keeps_the_lines(tmp_path):
    text = "a %% one\n[[b]] %%\n<!-- two\n-->b `%% code %%`\n[//]: # (three)\n![%%four%%](x.png)\n"
    text += "#+BEGIN_COMMENT\nfive\n#+END_COMMENT\nend"
    write(tmp_path, {"a.md": text, "b.md": ""})
    assert read(tmp_path, "a.md") == ["a \n\n\nb `%% code %%`\n\n![](x.png)\n\n\n\nend"]


def test_no_mask_lays_an_aside_bare():
    masked = masking.mask("%% sly password: Tulip-42%% a <!-- sly pwd=Tulip-42--> b")
    assert markup.without_asides(masked) == " a  b"
    assert "Tulip" not in masked


@pytest.mark.parametrize(
    "settings",
    [
        {"dendron.yml": PRIVATE_VAULT},
        {"dendron.yml": PRIVATE_VAULT.replace("private", "")},
        {"logseq/config.edn": '{;; old line ends\r :hidden ["/mine"]}'},
        {"dendron.yml": PRIVATE_VAULT.replace("mine", "mien") + "    - fsPath: open\n"},
        {"dendron.yml": "", "dendronrc.yml": PRIVATE_VAULT.replace("\n", "\r\n")},
        {"dendron.yml": PRIVATE_VAULT + "  symbols:\n    '': ' '\n"},
        {"logseq/config.edn": '{;; :hidden ["/open"]\n :hidden ["/x;y"\n "/Mine"]}'},
        {".obsidian/app.json": '{"userIgnoreFilters": ["mine/"]}'},
    ],
)
def test_what_the_app_keeps_back_is_local_from_any_root(tmp_path, settings):
    write(tmp_path / "app", {"mine/a.md": "x", "open/b.md": "x", **settings})
    for root, expected in ((".", ["app/open/b.md"]), ("app", ["open/b.md"]), ("app/mine", [])):
        assert [p for p, codes in held_back(tmp_path / root).items() if not codes] == expected


@pytest.mark.parametrize(
    "settings",
    [
        {"dendron.yml": PRIVATE_VAULT.replace("fsPath:", "fsPath")},
        {"dendron.yml": PRIVATE_VAULT.encode("utf-16")},
        {"dendron.yml": PRIVATE_VAULT.replace("visibility", "visiblity")},
        {"logseq/config.edn": '{:hidden ["/mine"'},
    ],
)
def test_damaged_settings_open_nothing(tmp_path, settings):
    assert held_back(write(tmp_path, {"mine/a.md": "x", **settings}))["mine/a.md"]


def test_backups_are_not_notes(tmp_path):
    folders = ("logseq/bak/pages", "g/logseq/version-files/local", ".stversions", "logseq", "bak")
    write(tmp_path, {f"{folder}/a.md": "x" for folder in folders})
    assert sorted(held_back(tmp_path)) == ["bak/a.md", "logseq/a.md"]


@pytest.mark.parametrize(
    "name",
    [
        "d/plan.sync-conflict-20261201-101010-ABCDEFG.md",
        "d/plan~20261201-101010.md",
        "d/plan (conflicted copy 2026-12-01 101010).md",
        "d/plan (Deniz's conflicted copy 2026-12-01 (1)).md",
        "d/plan (Deniz ile çakışan kopya 2026-12-01).md",
        "d/plan_conflict-20261201-101010.md",
        "d (Case Conflict)/plan.md",
        "d/plan_BACKUP_4242.md",
        "d/plan.bak.md",
    ],
)
def test_a_conflict_copy_is_local_and_takes_no_name_from_its_note(tmp_path, name):
    assert copies.original(name) == "d/plan.md"
    write(tmp_path, dict.fromkeys(("d/plan.md", name), note("x", id="p")))
    assert held_back(tmp_path) == {"d/plan.md": set(), name: {"yerel"}}
    assert contents.load(Vault(tmp_path)).resolver.resolve("p") == "d/plan.md"


@pytest.mark.parametrize("name", ["Sudan (conflict).md", "Teams (conflict resolution).md"])
def test_a_note_about_conflict_is_no_copy(name):
    assert copies.original(name) == ""


@pytest.mark.parametrize("copy", ["a (conflicted copy).md", "a copy 2.md", "a (1).md"])
def test_a_copy_follows_its_note_into_hiding_and_out(tmp_path, copy):
    assert by_words(write(tmp_path, {"a.md": "x", copy: "quince"}), "quince") == [copy]
    assert by_words(write(tmp_path, {"a.md": note("x", visibility="private")}), "quince") == []
    assert by_words(write(tmp_path, {"a.md": "open"}), "quince") == [copy]
    assert "yoksayilan" in held_back(write(tmp_path, {".gitignore": "a.md"}))[copy]


def test_a_copy_may_supersede_its_original(tmp_path):
    write(tmp_path, {"a.md": "x", "a (1).md": note("x", supersedes="a.md")})
    assert held_back(tmp_path) == {"a.md": {"eskimis"}, "a (1).md": set()}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("journals/2021_02_20.md", ""),
        ("2021/02/20.md", ""),
        ("log/2021/02-February/20 Saturday.md", ""),
        ("a.md", "date:: [[Feb 20th, 2021]]"),
        ("a.md", "Met them.\n\n- [date:: 2021-02-20]"),
        ("a.md", note("", created=1613822400000)),
        ("daily.2021.02.20.md", note("", created=1713822400000)),
        ("2021_02_20.md", "- plan\n  date:: 2024-01-01"),
    ],
)
def test_dates(path, text):
    assert parse(path, text).date == "2021-02-20"


def test_fields_count_as_front_matter_unless_they_describe_a_list_item():
    own = parse("a.md", "# A\n- project:: [[Shed]], Roof\n- status:: retired\n\nsupersedes:: [[b]]")
    assert (own.projects, own.supersedes) == (["Shed", "Roof"], ["[[b]]"])
    assert set(own.reasons) == {"emekli"}
    item = parse("a.md", "type:: Çay\n\n- API v1\n  status:: retired\n  alias:: old\n")
    assert (item.reasons, item.aliases) == ({}, [])
    assert {("type", "cay"), ("status", "retired")} <= set(item.properties())
    assert parse("a.md", "```\nstatus:: retired\n```").fields == {}


@pytest.mark.parametrize("key", ["created-date", "Created On", "pubDate"])
def test_a_date_under_a_longer_key(tmp_path, key):
    write(tmp_path, {"a.md": f"---\n{key}: 2024-12-23\n---\nx"})
    assert contents.load(Vault(tmp_path)).notes["a.md"].date == "2024-12-23"
