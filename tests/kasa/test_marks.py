import random

import pytest

from anlam_support import anlam
from sistem_oss.kasa import contents, states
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
        "visibility: private\nvisibility: public",
        "  visibility: private",
        "- visibility: private",
        "meta:\n  visibility: private",
        "meta: [{visibility: private}]",
        'broken: "open\nvisibility: private\nother: "x"',
        "tags: [a, b\nvisibility: private",
        "tags:\n  - a\n  visibility: private",
        "tags: [a visibility: private",
    ],
)
def test_visibility_fails_closed(block):
    assert with_block(block) == {states.PRIVATE}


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
        "---\ntitle: a\n```\nx\ny\n```\nvisibility: private\n---\n",
        "---\ntitle: a\n```\n---\n```\nvisibility: private\n---\n",
        "---\ntitle: a\n```\nx\n```\nvisibility: private\n\nThe block is never closed.",
        "<%*\n" + "let a = 1;\n\n" * 9 + "-%>\n---\nvisibility: private\n---\n",
        "---\ntitle: a\n```\nvisibility: private\n```\n\nThe block is never closed.",
        "---\ntitle: a\n\n~~~\nvisibility: private\n~~~\n",
        "# Title\n---\n~~~\nvisibility: private\n~~~\n---\n",
        "<%*\n" + "a()\n" * 9 + "-%>\n---\nid: 1\n```\nvisibility: private\n```\n---\n",
        "<%* a() %>---\ncreated: <% b() %>\nvisibility: private\n---\n",
        "<%* a() -%>\n---\n# mine\nvisibility: private\n```\nx\n```\n---\n",
        '<% "---" %>\nvisibility: private\n<% "---" %>\n',
        "---\n<<<<<<< HEAD\nvisibility: public\n=======\nvisibility: private\n>>>>>>> b\n---\n",
        "---\n<<<<<<< HEAD\nid: 1\n---\nbody\n=======\nvisibility: private\n---\n>>>>>>> b\n",
        "<<<<<<< HEAD\n---\nvisibility: public\n---\n" + "body\n\n" * 9 + "=======\n"
        "---\nid: 1\n\nvisibility: private\n---\nbody\n>>>>>>> b\n",
    ],
)
def test_a_damaged_block_still_keeps_a_note_private(text):
    assert codes(text) == {states.PRIVATE}


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("trust: Untrusted", states.UNTRUSTED),
        ("trust: not trusted", states.UNTRUSTED),
        ("trust: {{level}}", states.LOCAL),
        ("trust: [open", states.LOCAL),
        ("remote_allowed: false", states.LOCAL),
        ("Remote-Allowed: 'No'", states.LOCAL),
        ("remoteAllowed: maybe", states.LOCAL),
        ('remote_allowed: "true', states.LOCAL),
        ("sensitivity: SENSITIVE", states.LOCAL),
        ("sensitivity: high", states.LOCAL),
        ("sensitivity: [", states.LOCAL),
        ("status: Superseded by the new plan", states.RETIRED),
        ("Status: ARŞİVLENDİ", states.RETIRED),
        ("status: gecersiz", states.RETIRED),
        ("status: Replaced by the new plan", states.RETIRED),
        ("status: replaced (2024)", states.RETIRED),
        ('status:\n  - "[[Archived]]"', states.RETIRED),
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
        "private: false\nconfidential: 'No'\ngizli: hayır",
        "tags: [private-equity, privateer]",
        "title: Private\naliases: [Secret]",
        "about: [Draft] the private sector",
        "publish: false\npublic: true",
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


@pytest.mark.parametrize(
    "block",
    [
        "visibility:",
        "trust:",
        "status: replaced tyres",
        "visibility: draft",
        "visibility: 10 km",
        "visibility: {{choice}}",
        'visibility: "public',
        "visibility: {level: public}",
        "tags: [a, visibility: family",
        "about: x\n visibility: public, family",
        "about: x\n visibility: 'public",
        "visibility: public\n  scope: family",
        "private: true",
        "Private: 'Yes'",
        "private:",
        "private:true",
        "isPrivate: 1",
        "confidential: true",
        "Gizli: evet",
        "ÖZEL: true",
        "meta: {private: true}",
        'broken: "open\nprivate: true\nother: "x"',
        "public: false",
        "access: Confidential",
        'categories:\n  - "[[Private]]"',
        "tags: private",
        "tags: diary private",
        "tags: a, özel",
        "tags: [a, Private/health]",
        "tags: [a, private",
        "tags: #a #private",
        "tags:\n  - '#gizli'",
        "tags:\n  - #private",
    ],
)
def test_what_is_private_or_unclear_stays_local(block):
    assert with_block(block) == {states.LOCAL}


@pytest.mark.parametrize(
    ("text", "is_local"),
    [
        ("#private", True),
        ("A day. #Özel.", True),
        ("%% #status/confidential %%", True),
        ("```\nnever closed\n#private", True),
        ("private:: true", True),
        ("|#private|", True),
        ("==#private==", True),
        ("#[[private]]", True),
        ("#🔒private-notes", True),
        ("---\ntags: a;private\n---\n", True),
        ("---\nis_confidential: true\n---\n", True),
        ("---\ntags: diary private\n", True),
        ("---\npublic: false\n", True),
        ("---\ngizlilik: yüksek\n", True),
        ("<% a() %>\n---\nstatus: archived\n---\n", True),
        ('+++\ntags = [\n  "private",\n]\n+++\n', True),
        ("Title: A day\nPrivate: true\n\nbody", True),
        ("\u2014\nprivate: true\n\u2014\n", True),
        ("<!-- private: true -->", True),
        ("Privacy: we care about it\n", False),
        ("tags:: diary, gizli", True),
        ("<%* a() -%>\n---\ntags:\n  - private\n---\n", True),
        ("# Private\n\nprivate matters, #private-equity", False),
        ("`#private` and\n```js\nclass A { #private = 1 }\n```", False),
        ("[a](#private), [[#private]], [[b#private]], https://x.example/#private", False),
        ("Date: today\nVisibility: 10 km\n\n---\n\nDate: later\nVisibility: 2 km\n\n---\n", False),
    ],
)
def test_marks_in_the_text(text, is_local):
    assert codes(text) == ({states.LOCAL} if is_local else set())


@pytest.mark.parametrize(
    ("folder", "is_local"),
    [
        ("Private", True),
        ("work/_private/2024", True),
        ("🔒 90 GİZLİ", True),
        ("Özel Notlar", True),
        ("Work (Private)", True),
        ("Work - Confidential", True),
        ("PrivateJournal", True),
        ("Private Equity", False),
        ("notes", False),
    ],
)
def test_private_folders(folder, is_local):
    assert codes("x", f"{folder}/a.md") == ({states.LOCAL} if is_local else set())


@pytest.mark.parametrize(
    ("path", "block", "day"),
    [
        ("a.md", "date: 2024-03-05T10:00", "2024-03-05"),
        ("a.md", 'created: "[[2024/3/5]]"', "2024-03-05"),
        ("2020-01-01.md", "Tarih: 5.03.2024", "2024-03-05"),
        ("2020-01-01 Trip.md", "date: {{date}}", "2020-01-01"),
        ("a.md", "date: 2024-13-45", ""),
        ("a.md", "created: Tuesday, March 5th 2024, 9:00 am", "2024-03-05"),
        ("a.md", "tarih: 5 Şubat 2024", "2024-02-05"),
        ("a.md", "date: 25/12/2019", "2019-12-25"),
        ("a.md", "date: 03/04/2019", ""),
        ("202403051030 Idea.md", "id: 1", "2024-03-05"),
    ],
)
def test_a_notes_own_date(path, block, day):
    assert parse(path, f"---\n{block}\n---\n").date == day


def test_tags_come_from_the_front_matter_and_the_text():
    text = "---\ntags: [Işık, two words]\n---\n#a/b, #2024 C# `#code` #y2"
    assert parse("a.md", text).tags == ["a/b", "isik", "two words", "y2"]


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
    assert codes("x", path) == ({states.ARCHIVED} if archived else set())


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
        assert states.PRIVATE in codes(text), text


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
    assert (parsed.id, parsed.supersedes, set(parsed.reasons)) == ("a,]", ["b"], {states.RETIRED})


def test_a_file_name_can_mark_a_note():
    assert codes("x", "Diary (private).md") == codes("x", "a.private.md") == {states.LOCAL}
    names = ("secret.md", "private-diary.md", "private___therapy.md", "Secrets/bank.md")
    for name in (*names, "private-therapy-notes.md", "Özel sağlık.md"):
        assert codes("x", name) == {states.LOCAL}
    assert codes("x", "Secret Santa.md") == codes("x", "Funds - private equity.md") == set()


def test_a_damaged_block_still_supersedes():
    assert parse("a.md", '---\nsupersedes: "[[old]]"\n\nNever closed.').supersedes == ["[[old]]"]
