"""Contracts and reports, as people and agents really write them."""

import json
import random

import pytest

from gate_support import gate
from sistem_oss.akis import bitti
from sistem_oss.akis.documents import contract, item_log, report
from sistem_oss.akis.model.verdict import ItemRun
from sistem_oss.akis.rules import claims
from support import write

CONTRACT = """\
# Task

1. This is prose.

## Maddeler
1. Rejects negatives.
   komut: `pytest -k "a or b"`
2. Prints `a*b`.
   komut: echo `date` *.py

## Notes
3. Prose again.

```bitti
pytest -q
```
"""
ITEMS = [(1, 'pytest -k "a or b"'), (2, "echo `date` *.py")]
REPORT = "Durum: BITTI\n\n## Maddeler\n1. GECTI: shown\n2. GECTI: shown too\n"


@pytest.fixture
def job(tmp_path):
    rows = [ItemRun(n, bitti.command_hash(command), "", 0, "") for n, command in ITEMS]
    return write(tmp_path / "job", {"sozlesme.md": CONTRACT, "madde.log": item_log.render(rows)})


def check(job, text, *args):
    write(job.parent, {"r.md": text})
    return gate("rapor", job, job.parent / "r.md", *(args or [1]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        ("# Task", "\ufeff# Task"),
        ("## Maddeler", "### MADDELER:"),
        ("## Maddeler", "**Maddeler**"),
        ("   komut:", "- **Komut:**"),
        ("   komut:", "\tKOMUT :"),
        ("2. Prints", "  2) Prints"),
        ("1. Rejects negatives.", "**1.** Rejects\n   1. zero\n   2. less\n### Detail"),
        ("komut: echo `date` *.py", "komut:\n   ```sh\n   echo `date` *.py\n   ```"),
        ("```bitti", "``` BİTTİ"),
        ("2. Prints", "## 2. Prints"),
        ('b"`', 'b"` (quick)\n   That is all.'),
        ("```", "~~~"),
        ("## Notes", "```\n9. code\n```\n## Notes"),
    ],
)
def test_the_same_contract(job, old, new):
    write(job, {"sozlesme.md": CONTRACT.replace(old, new)})
    assert (
        gate("sozlesme-dogrula", job / "sozlesme.md").out
        == "temiz: 2 item(s), and a `bitti` block\n"
    )
    assert [(n, gate("madde-cmd", job, n).out.strip()) for n in (1, 2)] == ITEMS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("## Maddeler", "## Items", "no items"),
        ("2. Prints", "1. Prints", ":8: item 1 appears twice"),
        ("   komut: echo `date` *.py\n", "", ":8: item 2 has no command"),
        ("echo `date` *.py", "``", "item 2 has no command"),
        ("pytest -q\n", "# soon\n", "is empty"),
        ("2. Prints", "1a. Prints", "second `komut:`"),
        ('b"`', 'b"` && `false`', "more than one piece"),
        ("*.py\n", "*.py\n          false\n", "may be part of it"),
        ("## Notes", "```bitti\ntrue\n```", "second `bitti` block"),
        ("pytest -q\n```", "pytest -q", "never closed"),
    ],
)
def test_an_unusable_contract(job, old, new, cause):
    write(job, {"sozlesme.md": CONTRACT.replace(old, new)})
    outcome = gate("sozlesme-dogrula", job / "sozlesme.md")
    assert (outcome.code, cause in outcome.out) == (1, True)
    assert gate("madde-cmd", job, 1).code == 2


@pytest.mark.parametrize(
    "text",
    [
        REPORT,
        "\ufeff" + REPORT.replace("\n", " \r\n"),
        "# Report\n**Durum:** Bitti ✅\n**Maddeler**\n- 1. **Geçti** - a\n* **2)** GEÇTİ: b\n",
        "- Durum : BİTTİ (green)\nMaddeler:\n1. geçti\n   1. first\n   2. second\n2. `GECTI`: b",
        "✅ Durum: BITTI (engel yok)\n## 📋 Maddeler (2)\n### 1. GECTI\n"
        "- durum: 200\n- Madde 2: GECTI",
        "## Durum\nBITTI\n## Maddeler\n1 - GECTI\n- [x] 2. GECTI\nChanged files:\n1. a.py\n2. b.py",
        "Durum: BITTI\n## Maddeler\n| No | Sonuç |\n|--|--|\n| 1 | GECTI | a |\n| 2 | GECTI | b |",
        f"Here it is:\n```markdown\n{REPORT}```\n",
        REPORT + "```\n3. KALDI\nDurum: ENGEL\n```\n## Next\n1. tidy up\n",
    ],
)
def test_the_same_report(job, text):
    assert check(job, text).code == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2. GECTI: shown too\n", "", "Item 2 is missing"),
        ("shown too", "a\n2. GECTI: b", "more than once"),
        ("shown too", "a\n3. GECTI: b", "no item 3"),
        ("2. GECTI", "2. KALDI", "does not go with"),
        ("2. GECTI", "2. maybe", "must start with"),
        ("2. GECTI", "2. GECTI değil", "must start with"),
        ("BITTI", "BITTI değil", "exactly one"),
        ("BITTI", "BITTI | KISMI | ENGEL", "exactly one"),
        ("BITTI", "BITTI\nDurum: ENGEL", "exactly one"),
        ("shown too", "what shows it", "not filled in"),
    ],
)
def test_an_invalid_report(job, old, new, cause):
    outcome = check(job, REPORT.replace(old, new))
    assert (outcome.code, cause in outcome.out) == (1, True)


def test_claims_need_evidence(job):
    assert "needs a green done command" in check(job, REPORT, 0).out
    assert check(job, REPORT.replace("BITTI", "ENGEL"), 0, "-", "yazici").code == 0
    log = (job / "madde.log").read_text()
    write(job.parent, {"red.log": log + log.replace('"cikis": 0', '"cikis": 1'), "bad.log": "{}"})
    assert "shows no pass" in check(job, REPORT, 1, job.parent / "red.log").out
    assert check(job, REPORT, 1, job.parent / "bad.log").code == 2
    write(job, {"sozlesme.md": CONTRACT.replace("a or b", "c")})
    assert "Item 1 says GECTI" in check(job, REPORT).out


def test_a_reviewers_report(job):
    approval = REPORT.replace("Durum: BITTI", "Karar: ONAY")
    refusal = approval.replace("ONAY", "RET") + "## Bulgular\n"
    assert check(job, approval, 1, "reviewer").code == 0
    assert check(job, approval, 0, "-", "reviewer").code == 1
    assert check(job, REPORT, 1, "-", "reviewer").code == 1
    assert "RET needs a finding" in check(job, refusal + "- None found.", 1, "-", "reviewer").out
    assert check(job, refusal + "- a.py:4 off by one", 1, "-", "reviewer").code == 0


@pytest.mark.parametrize(
    "line",
    [
        "- src/a.py:41 x",
        "1. **`./src/a.py:41-43`**: x",
        "* In src\\a.py, line 41",
        "src/a.py#L41 x",
    ],
)
def test_a_findings_place(line):
    (finding,) = report.parse(f"## Bulgular\n{line}\n  - see b.py:9").findings
    assert (finding.path, finding.line) == ("src/a.py", 41)


@pytest.mark.parametrize("role", ["yazici", "reviewer"])
def test_the_template_is_no_report(job, role):
    assert "not filled in" in check(job, gate("bicim", role).out, 1, "-", role).out


def test_only_a_valid_report_is_saved_and_none_is_overwritten(job):
    assert check(job, REPORT, 0, "--kaydet").code == 1
    assert not (job / "rapor.log").exists()
    for _ in range(2):
        assert check(job, REPORT, 1, "--kaydet", "-", "yazici").code == 0
    rows = list(map(json.loads, (job / "rapor.log").read_text().splitlines()))
    assert len({row["dosya"] for row in rows}) == 2
    assert {(job / row["dosya"]).read_text() for row in rows} == {REPORT}


def test_mangled_documents_never_crash_and_never_pass_without_their_words():
    chance = random.Random(1)
    pieces = [
        *"`*#-|:.)\n\t 12",
        "```",
        "~~~",
        "komut:",
        "bitti",
        "KALDI",
        "\0",
        "²",
        "İ",
        "\u2028",
    ]
    for _ in range(1500):
        text = chance.choice([CONTRACT, REPORT])
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.randint(0, 6) :]
        parsed = contract.parse(text)
        assert parsed.problems or all(item.command for item in parsed.items)
        if not claims.problems(report.parse(text), "yazici", [1, 2], [1, 2], True):
            words = "".join(filter(str.isalpha, text.replace("İ", "I"))).upper()
            assert "DURUM" in words and words.count("GECTI") + words.count("KALDI") >= 2


@pytest.mark.parametrize("unit", [" ", "*", "`", "1", "a", "a:", "(", "- ", "#", "'a", "` "])
@pytest.mark.parametrize("start", ["", "1. ", "komut: `", "Durum: ", "## Bulgular\n- "])
def test_a_long_line_is_read_in_one_pass(start, unit):
    # Quadratic matching would take minutes here.
    text = f"## Maddeler\n1. a\n{start}{unit * 100_000}!"
    assert report.parse(text).decision is None
    assert contract.parse(text).items[0].number == 1
