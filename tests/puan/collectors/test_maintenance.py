import json
import shutil

import pytest

from puan_support import assert_unmeasured, project_fixture, python  # noqa: F401
from sistem_oss.puan.collectors.maintenance import lint, skills
from support import posix_only, write


def skill(*lines, name="my-skill"):
    return "\n".join(["---", f"name: {name}", *lines, "---", "Body"])


VALID = skill("description: Does it. Use when: asked")


def test_lint_counts_tracked_files_under_pinned_rules(project):
    project.commit({"-a ş.py": f"x = '{'long' * 40}'\n"})
    project.write({"untracked.py": "import os\n"})
    assert project.row("bakim_lint")["puan"] == 3
    silencers = {
        "ruff.toml": "exclude = ['*']\n[lint.per-file-ignores]\n'*' = ['F']\n",
        ".ignore": "*",
    }
    project.commit({"b.py": "import re, sys\nprint(gone)\n", **silencers})
    row = project.row("bakim_lint")
    assert (row["deger"], row["puan"]) == (5, 2.25)
    assert "3 F401" in row["aciklama"]


def test_lint_earns_nothing_without_code_or_a_working_ruff(project, monkeypatch):
    project.commit({"__init__.py": ""})
    assert_unmeasured(project.row("bakim_lint"), "no Python code", "lint under [bakim]")
    project.commit({"a.py": "x = 1\n"})
    for source in ("print([]); raise SystemExit(2)", "print('?')"):
        project.program("ruff", source)
        assert_unmeasured(project.row("bakim_lint"), "ruff failed", "pip install ruff")
    monkeypatch.setattr(lint, "find_program", lambda *_: None)
    assert_unmeasured(project.row("bakim_lint"), "not found", "pip install ruff")


def linted(project, output, code=0):
    source = f"print({output!r}); raise SystemExit({code!r})"
    project.configure(f"[bakim]\nlint = {python(source)}")
    return project.row("bakim_lint")


def sarif(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"results": results, **run}]}, indent=1)


def cargo(*messages):
    events = [{"reason": "compiler-message", "message": message} for message in messages]
    return "\n".join(map(json.dumps, [*events, {"reason": "build-finished"}]))


RULE = {"ruleId": "r1"}
CLIPPY = [{"rendered": text, "spans": [1], "code": {"code": "r1"}} for text in "aab"]


@pytest.mark.parametrize(
    "output",
    [
        sarif(RULE, RULE, RULE | {"kind": "pass"}, RULE | {"suppressions": [{}]}),
        "> shop@1.0 lint\n[info] start\n" + sarif(RULE, RULE) + "\n2 issues",
        json.dumps([{"messages": [RULE]}, {"messages": []}, {"messages": [RULE]}]),
        cargo(*CLIPPY, {"rendered": "2 warnings", "spans": [], "code": None}),
    ],
    ids=["sarif", "banner", "eslint", "cargo"],
)
def test_the_projects_own_linter(project, output):
    row = linted(project, output, 1)
    assert (row["deger"], row["aciklama"]) == (2, "2 findings: 2 r1")


def test_a_clean_report_earns_all_and_a_broken_linter_nothing(project):
    assert linted(project, sarif())["puan"] == 3
    unfinished = sarif(invocations=[{"executionSuccessful": False}])
    for output in ("", "{}", "[]", '{"runs": []}', sarif(RULE)[:-9], unfinished):
        assert_unmeasured(linted(project, output), "whole SARIF or ESLint report", "correct lint")
    assert_unmeasured(linted(project, sarif(), "Error: no config"), "no config", "correct lint")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_go_needs_no_tool_but_go(project):
    source = 'package a\nimport "fmt"\nfunc A(x int) {\nx = x\n}\nfunc B() {\nfmt.Print()\n}\n'
    test = 'package a\nimport "testing"\nfunc TestA(t *testing.T) { A(1) }\n'
    project.commit({"go.mod": "module a\ngo 1.15\n", "a.go": source, "a_test.go": test})
    project.run("--baslat")
    assert (project.row("bakim_lint")["deger"], project.row("oss_kapsam")["deger"]) == (1, 50)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (VALID, None),
        (skill("description: >", "  two", "  lines", "metadata:", "  a: b", "license: MIT"), None),
        (skill("description: " + "x" * 1024, "allowed-tools: Bash(git:*) Read"), None),
        (skill("description: x", "argument-hint: [issue] [branch]", "model: haiku"), None),
        (skill("description: x", "context: fork", "when_to_use: Always"), None),
        (skill("description: x", "disable-model-invocation: true", "argument-hint: <pr>"), None),
        (skill("description: x", "hooks:", "  Stop:", "    - hooks:", "        - type: a"), None),
        ("# Only a title", "no front matter"),
        (skill(), "description must be"),
        (skill("description: ' '"), "description must be"),
        (skill("description: " + "x" * 1025), "description must be"),
        (skill("description: x", "compatibility: " + "x" * 501), "compatibility must be"),
        (skill("description: x", "description: y"), "repeated"),
        (skill("description: x", "colour: red"), "unknown key colour"),
        (skill("description: x", "metadata: text"), "metadata must be"),
        (skill("description: x", name="x" * 65), "name must be 1 to 64"),
        (skill("description: x", name="other"), "differs from the folder"),
        *[
            (skill("description: x", name=name), "lowercase")
            for name in ("My-skill", "my--skill", "my_skill", "my-skill-")
        ],
    ],
    ids=lambda value: (value or "")[:20],
)
def test_the_skill_format(text, fault):
    found = skills.fault(text, "my-skill")
    assert found is None if fault is None else fault in found


def test_skills_come_from_git_or_from_the_named_folders(project):
    assert_unmeasured(project.row("bakim_skill"), "no SKILL.md", "[bakim]")
    project.commit({"my-skill/SKILL.md": "\ufeff" + VALID.replace("\n", "\r\n")})
    assert project.row("bakim_skill")["puan"] == 3
    write(project.home, {"s/a/SKILL.md": VALID, "s/deep/b/SKILL.md": b"\xff"})
    project.configure("[bakim]\nskill = ['~/s', 'my-skill/SKILL.md']")
    row = project.row("bakim_skill")
    assert (row["deger"], row["puan"], row["aciklama"]) == (2, 1.8, "2 of 3 skills are invalid")
    project.configure("[bakim]\nskill = ['my-skill', 'gone']")
    assert_unmeasured(project.row("bakim_skill"), "gone does not exist", "[bakim]")


@posix_only
def test_linked_skills_count_once(project):
    write(project.home, {"my-skill/SKILL.md": VALID})
    (project.root / "my-skill").symlink_to(project.home / "my-skill")
    (project.root / "circle").symlink_to(project.root)
    project.configure("[bakim]\nskill = ['.']")
    assert project.row("bakim_skill")["aciklama"] == "0 of 1 skills are invalid"


def test_temporary_files(project):
    project.commit(dict.fromkeys(["changelog", "a.log.py", "log/a.txt", "a.template"], "x"))
    project.write({"untracked.bak": "x"})
    assert project.row("bakim_gecici")["puan"] == 2
    project.commit(dict.fromkeys(["a/b.LOG", "c.log.1", "d.py~"], "x"))
    row = project.row("bakim_gecici")
    assert (row["deger"], row["puan"]) == (4, 0.4)
    project.git("rm", "-rq", ".")
    assert_unmeasured(project.row("bakim_gecici"), "tracks no files", "Add")


def test_the_advice_for_a_skill_names_its_path(project):
    project.commit({"bots/one/skill/SKILL.md": "No front matter."})
    assert "Fix bots/one/skill/SKILL.md (" in project.row("bakim_skill")["adim"]
