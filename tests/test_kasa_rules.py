import random

import pytest

from anlam_support import anlam
from sistem_oss.kasa import contents, rules
from sistem_oss.kasa.note import parse
from sistem_oss.kasa.vault import Vault
from support import write


def codes(text, path="a.md"):
    return set(parse(path, text).reasons)


def with_block(block):
    return codes(f"---\ntitle: t\n{block}\n---\nbody\n")


@pytest.mark.parametrize(
    "block",
    [
        "visibility: private",
        "Visibility : 'PRIVATE'  # mine",
        "VİSİBİLİTY: private",
        '"visibility": "private"',
        "visibility:private",
        "visibility = private",
        "visibility\uff1aprivate",
        "visibility private",
        "visibility: [public, private]",
        "visibility:\n  - private",
        "visibility: >\n  private",
        "visibility: privat",
        "visibility: [public, [private]]",
        "meta:\n  visibility: private\n  visibility: public",
        "meta: {visibility: private, visibility: public}",
        "visibility: gizli",
        "visibility:",
        "visibility: {{choice}}",
        'visibility: "public',
        "visibility: {level: public}",
        "visibility: private\nvisibility: public",
        "  visibility: private",
        "- visibility: private",
        "meta:\n  visibility: private",
        "meta: [{visibility: private}]",
        'broken: "open\nvisibility: private\nother: "x"',
        "tags: [a, b\nvisibility: private",
        "tags:\n  - a\n  visibility: private",
        "tags: [a visibility: private",
        "tags: [a, visibility: family",
        "about: x\n visibility: public, family",
        "about: x\n visibility: 'public",
        "visibility: public\n  scope: family",
    ],
)
def test_visibility_fails_closed(block):
    assert with_block(block) == {rules.PRIVATE}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff\n\n---\nvisibility: private\n---\n",
        "---\n---\n---\nvisibility: private\n---\n",
        "---\n---\nvisibility: private\n---\n",
        "---\nid: 1\n---\n\n---\nvisibility: private\n---\n",
        "---\nprose\n---\n---\nvisibility: private\n---\n",
        "---\nvisibility: private\n\nThe block is never closed.",
        "visibility: private\n---\n",
        "<!-- a comment -->\n\n---\nid: 1\nvisibility: private\n---\n",
        "---\nvisibility private\n---\n",
        "---\nvisibility\uff1aprivate\n---\n",
        '+++\nvisibility = "private"\n+++\n',
        '{"visibility": "private"}\n\nbody',
        '---\n{"visibility": "private", "visibility": "public"}\n---\n',
        '---\n{"id": 1 "visibility": "private"\n---\n',
        "---\nvisibility: private\nstray\nlines\nhere\n---\n",
    ],
)
def test_a_damaged_block_still_keeps_a_note_private(text):
    assert codes(text) == {rules.PRIVATE}


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("trust: Untrusted", rules.UNTRUSTED),
        ("trust: not trusted", rules.UNTRUSTED),
        ("trust: {{level}}", rules.UNTRUSTED),
        ("trust: [open", rules.UNTRUSTED),
        ("remote_allowed: false", rules.LOCAL),
        ("Remote-Allowed: 'No'", rules.LOCAL),
        ("remoteAllowed: maybe", rules.LOCAL),
        ('remote_allowed: "true', rules.LOCAL),
        ("sensitivity: SENSITIVE", rules.LOCAL),
        ("sensitivity: high", rules.LOCAL),
        ("sensitivity: [", rules.LOCAL),
        ("status: Superseded by the new plan", rules.RETIRED),
        ("Status: ARŞİVLENDİ", rules.RETIRED),
        ("status: gecersiz", rules.RETIRED),
        ('status:\n  - "[[Archived]]"', rules.RETIRED),
    ],
)
def test_other_keys(block, expected):
    assert with_block(block) == {expected}


@pytest.mark.parametrize(
    "block",
    [
        "visibility: Public\ntrust: verified\nremote_allowed: yes\nsensitivity: normal",
        "visibility: internal",
        "visibility: Herkese açık",
        "status: eskişehir",
        "status: not archived",
        "# visibility: private",
        'about: "visibility: private"',
        "about: |\n  visibility: private",
        'broken: "open',
        "about: [Draft] Zero trust: a guide",
        "about: a long text on\n  zero trust: the idea",
        "about: x\n visibility: public",
        'visibility: "[[Public]]"\ntrust: "[[Verified]]"',
    ],
)
def test_an_open_note_stays_open(block):
    assert with_block(block) == set()


@pytest.mark.parametrize(
    "text",
    [
        '---\n{"visibility": "public", "trust": "high",}\n---\n',
        '+++\nvisibility = "public"\n+++\n',
        "---\nid: 1\n---\nIntro\n\n---\nTrust: the second slide\n---\n",
        "---\n\n## Teams\n\nTrust: hard to earn.\n",
    ],
)
def test_a_plainly_open_value_needs_no_sound_block(text):
    assert codes(text) == set()


def test_the_body_may_talk_about_privacy_keys():
    assert codes("---\nid: 1\n---\n---\nZero trust: a start\n```\nvisibility: hidden;") == set()
    assert (
        codes("# Rules\n\nvisibility: private\n\n```\n---\nvisibility: private\n---\n```") == set()
    )


@pytest.mark.parametrize(
    ("path", "archived"),
    [
        ("archive/a.md", True),
        ("notes/ARŞİV/2020/a.md", True),
        ("📦 900-Archive/a.md", True),
        ("ars\u0327iv/a.md", True),
        ("archive.md", False),
        ("archive-tools/a.md", False),
    ],
)
def test_archive_folders(path, archived):
    assert codes("x", path) == ({rules.ARCHIVED} if archived else set())


def test_damage_to_other_lines_never_opens_a_private_note():
    rng = random.Random(3)
    lines = ["title: A", "tags:", "  - a", "- b", "c: [d, e]", 'q: "r"', "m:", "  n: o", "# p", ""]
    for _ in range(4000):
        block = rng.choices(lines, k=rng.randrange(6))
        for at in rng.sample(range(len(block)), k=len(block) // 2):
            cut = rng.randrange(len(block[at]) + 1)
            block[at] = block[at][:cut] + rng.choice("\"'[]{}:#- \t") + block[at][cut + 1 :]
        block.insert(rng.randrange(len(block) + 1), rng.choice(["", " "]) + "visibility: private")
        text = "---\n" + "\n".join(block) + rng.choice(["\n---\n", "\n--\n", "\n"]) + "body"
        assert rules.PRIVATE in codes(text), text


@pytest.mark.parametrize(
    "name",
    [
        "old-1",
        "notes/Eski Işık.md",
        "./NOTES/eski işık",
        "notes\\Eski Is\u0327ık.md",
        "Eski Işık.md",
        '"[[Eski Işık#Top|the old one]]"',
        "[[Eski Işık]], [[missing]]",
        "missing, old-1",
        "[the old one](../Eski%20Işık.md)",
        "\n  - missing\n  - old-1",
    ],
)
def test_supersession_by_any_name(tmp_path, name):
    files = {
        "notes/Eski Işık.md": "---\nid: old-1\n---\n",
        "notes/x/new.md": f"---\nsupersedes: {name}\n---\n",
    }
    vault = contents.load(Vault(write(tmp_path, files)))
    assert vault.superseded_by == {"notes/Eski Işık.md": ["notes/x/new.md"]}
    assert [path for path, note in vault.notes.items() if note.live] == ["notes/x/new.md"]


def test_an_ambiguous_name_or_ones_own_supersedes_nothing(tmp_path):
    files = {"a/plan.md": "", "b/plan.md": "", "a/new.md": "---\nsupersedes: [plan, new]\n---\n"}
    assert contents.load(Vault(write(tmp_path, files))).superseded_by == {}
    status = anlam("durum", tmp_path, "--json")
    assert "a/new.md fits 2 notes" in status.err and status.json["atlanan"] == 0


def test_a_name_with_a_comma_hides_only_the_note_that_has_it(tmp_path):
    files = {"Plan, v1.md": "", "Plan.md": "", "new.md": "---\nsupersedes: Plan, v1\n---\n"}
    assert list(contents.load(Vault(write(tmp_path, files))).superseded_by) == ["Plan, v1.md"]


def test_a_last_comma_in_one_line_of_json_costs_no_key():
    parsed = parse("a.md", '---\n{"id": "a,]", "supersedes": ["b",], "status": "retired",}\n---\n')
    assert (parsed.id, parsed.supersedes, set(parsed.reasons)) == ("a,]", ["b"], {rules.RETIRED})
