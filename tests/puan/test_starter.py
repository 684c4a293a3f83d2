"""What `--baslat` detects."""

import json
import re
import tomllib

import pytest

from puan_support import project_fixture  # noqa: F401
from sistem_oss.ortak import files
from sistem_oss.puan import config
from support import write


def started(project, tree):
    project.write(tree)
    outcome = project.run("--baslat", "--json")
    assert outcome.code == 0, outcome.err
    assert project.workspace().config.settings == outcome.json["ayarlar"] | replaced(project)
    return outcome.json


def replaced(project):
    """The loader writes out `{python}` in the hook's command."""
    settings = project.workspace().config.settings
    return {name: settings[name] for name in settings.keys() & {"guvenlik.kapi"}}


def hooks(*commands, event="PreToolUse", matcher="Read|Bash"):
    entries = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": entries}]}})


@pytest.mark.parametrize("marker", ["logseq/config.edn", "dendron.yml", "knowledge/a/b.md"])
def test_the_starter_finds_a_vault_of_any_kind(project, marker):
    project.write({f"docs/wiki/{marker}": "x", "docs/wiki/pages/a.md": "x"})
    assert project.run("--baslat").code == 0
    assert project.workspace().config.settings["hafiza.vault"] == "docs/wiki"


def test_the_starter_fills_in_what_it_finds_and_never_overwrites(project):
    found = ["my notes/.obsidian/app.json", "sorular.jsonl", "s/ü/SKILL.md", "hooks/secrets.py"]
    project.write(dict.fromkeys([*found, "coverage.xml"], "x"))
    assert project.run("--baslat").code == 0
    assert project.workspace().config.settings == {
        "hafiza.vault": "my notes",
        "hafiza.sorular": "sorular.jsonl",
        "bakim.skill": ["s"],
        "oss.kapsam": "coverage.xml",
    }
    assert '# kapi = ["{python}", "hooks/secrets.py"]' in (project.root / "avlu.toml").read_text(
        "utf-8"
    )
    project.configure("# mine")
    assert project.run("--baslat").code == 2
    assert (project.root / "avlu.toml").read_text() == "# mine"


def test_the_starter_shows_every_key():
    text = files.read_text(files.package_data("baslangic.toml"), files.MB)
    shown = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", text))
    assert shown.pop("olcut")[0].keys() <= config.PLUGIN_KEYS.keys()
    assert {table: set(keys) for table, keys in shown.items()} == {
        table: set(keys) for table, keys in config.TABLES.items()
    } | {"akis": {"bitti"}}


def test_the_profile_keeps_only_what_there_is_something_to_measure_for(project):
    assert started(project, {"a.py": "", "examples/x/SKILL.md": ""})["disinda"] == [
        *("Hafıza", "Güvenlik", "Orkestrasyon", "Teslim", "bakim_skill")
    ]


@pytest.mark.parametrize(
    ("settings", "argv"),
    [
        (hooks("fmt", 'python3 "$CLAUDE_PROJECT_DIR"/h/guard.py'), ["python3", "h/guard.py"]),
        (hooks("h/guard.py", event="BeforeTool", matcher="run_shell_command"), ["h/guard.py"]),
        (hooks("jq . | no-secrets"), ["sh", "-c", "jq . | no-secrets"]),
        (hooks("h/guard.py", matcher="Edit"), None),
        (hooks("sistem-kapi kanca"), None),
        *[(text, None) for text in ("{", "[]", '{"hooks": {"PreToolUse": [3, {"hooks": 4}]}}')],
    ],
    ids=lambda value: str(value)[-30:],
)
def test_the_secret_hook_comes_from_the_agents_settings(project, settings, argv):
    tree = {".claude/settings.json": settings, "h/guard.py": "'.env'", "tests/test_guard.py": ""}
    found = started(project, tree)["ayarlar"]
    assert found.get("guvenlik.kapi") == argv
    assert ("guvenlik.test" in found) == ("h/guard.py" in (argv or ()))


def test_what_lies_in_the_home_is_named_without_the_home_path(project):
    hook = f"{(project.home / 'h' / 'secrets.sh').as_posix()}"
    tree = {".codex/hooks.json": hooks(f"sh {hook}"), "h/secrets.sh": "", "beyin/a.md": "a"}
    write(project.home, tree | {".claude/skills/a/SKILL.md": ""})
    result = started(project, {})
    assert result["ayarlar"] == {
        "hafiza.vault": "~/beyin",
        "guvenlik.kapi": ["sh", "~/h/secrets.sh"],
        "bakim.skill": ["~/.claude/skills"],
    }
    assert result["disinda"][:3] == ["hafiza_olumsuz", "guvenlik_test", "guvenlik_saldiri"]


@pytest.mark.parametrize(
    ("test", "tools", "start", "end"),
    [
        ("npm run lint && npm run unit", ["nyc"], "nyc", ["mocha", "-R", "dot"]),
        ("c8 ava", [], "c8", ["ava"]),
        ("pnpm lint && vitest", [], "vitest", []),
        ("jest --ci", [], "jest", []),
        ("node --test t/ && tsc", [], "node", ["--test", "t/"]),
        ("./run.sh", ["c8"], "c8", ["npm", "test"]),
    ],
)
def test_a_javascript_project_gets_its_own_runner_and_linter(project, test, tools, start, end):
    scripts = {"test": test, "unit": "mocha -R dot", "f": "eslint --fix .", "lint": "eslint src"}
    package = {"scripts": scripts, "devDependencies": dict.fromkeys([*tools, "eslint"], "1")}
    tree = {"package.json": json.dumps(package), "a.js": "", "b.ts": "", "tool.py": ""}
    found = started(project, tree)["ayarlar"]
    assert found["bakim.lint"] == ["eslint", "src", "--format", "json"]
    command = found["oss.test"]
    assert (command[0], command[len(command) - len(end) :]) == (start, end)


def test_a_repository_of_notes_is_a_vault(project):
    result = started(project, {f"{n}.md": "a" for n in range(20)} | {"archive/a.md": "a"})
    assert (result["ayarlar"], result["disinda"][0]) == ({"hafiza.vault": "."}, "Güvenlik")


def test_the_gates_test_command_is_filled_in_unless_it_names_this_machines_environment(project):
    project.commit({"test_a.py": "def test_a(): pass"})
    assert project.run("--baslat", "--json").json["ayarlar"]["akis.bitti"].endswith("-m pytest")
    project.write({".venv/bin/python": ""})
    project.run("--baslat", "--avlu", "other.toml")
    assert '\n# bitti = ".venv/bin/python' in (project.root / "other.toml").read_text("utf-8")
