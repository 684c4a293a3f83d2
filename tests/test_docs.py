"""The docs must keep up with the commands, and their examples must run."""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from gate_support import FIXED
from sistem_oss.akis.kapi import COMMANDS
from sistem_oss.akis.lane import plan
from sistem_oss.akis.rules.table import RULES
from support import ROOT, call, commit, make_repo, posix_only


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


SCRIPTS = tomllib.loads(read("pyproject.toml"))["project"]["scripts"]
SOURCE = "\n".join(read(path) for path in (ROOT / "src").rglob("*.py"))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "ornek/ortam/README.md"]


def help_of(script, *words):
    module, _, function = SCRIPTS[script].partition(":")
    outcome = call(getattr(importlib.import_module(module), function), *words, "--help")
    assert outcome.code == 0
    return outcome.out


def every_command():
    search_commands = re.findall(r"^    (\w+)  ", help_of("sistem-anlam"), re.M)
    assert "ara" in search_commands
    subcommands = {"sistem-kapi": COMMANDS, "sistem-anlam": search_commands}
    return [f"{s} {word}".strip() for s in SCRIPTS for word in subcommands.get(s, [""])]


def flags(text):
    return set(re.findall(r"--[a-z][\w-]*", text)) - {"--help", "--version"}


@pytest.mark.parametrize("command", every_command())
def test_the_reference_has_each_command_with_just_its_flags(command):
    page = read("docs/reference.md")
    (row,) = re.findall(rf"^\| `{command} ([^`]*)`", page, re.M)
    row = row.replace("OPTIONS", re.search(r"`OPTIONS` stands for[^`]*`([^`]*)`", page)[1])
    usage, _, example = help_of(*command.split()).partition("\n\n")
    assert flags(row) == flags(usage)
    assert "example:" in example


def test_the_reference_has_each_variable():
    prefixed = re.findall(r'"((?:AKIS|BEYIN|SISTEM)_[A-Z_]+|[A-Z]+_API_KEY)"', SOURCE)
    looked_up = re.findall(r'environ(?:\.get\(|\[)"([A-Z][A-Z_]+)"', SOURCE)
    not_ours = {"TERM", "XDG_CONFIG_HOME", "PYTEST_ADDOPTS", "PATH", "PWD"}
    listed = re.findall(r"`([A-Z_]{6,})`", read("docs/reference.md"))
    assert len(prefixed) > 10
    assert {*prefixed, *looked_up} - not_ours <= set(listed)


def table_of(page, heading):
    """Each name in a table's first column, with its row's last cell."""
    table = read(page).partition(f"| `{heading}` |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| (`.*?`) \|.*\| (.*) \|$", table, re.M)
    return {name: last for names, last in rows for name in names.split("`")[1::2]}


@pytest.mark.parametrize(
    ("page", "heading", "cells"),
    [
        ("docs/gate.md", "kural", {"approve": "`onay`", "fix": "`duzelt`"}),
        ("docs/tested.md", "tur", {"strict": "yes", "look": "no"}),
    ],
)
def test_the_pages_have_each_rule_with_its_answer(page, heading, cells):
    rules = {name: cells[rule.answer] for name, rule in RULES.items() if rule.answer in cells}
    assert table_of(page, heading) == rules


def test_the_gate_page_shows_each_setting():
    example = re.search(r"```toml\n(.*?)```", read("docs/gate.md"), re.S)[1]
    assert plan._settings(example).keys() == plan._KEYS.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_named_modules_exist(page):
    text = read(page)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", read(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    for module in re.findall(r"`((?:ortak|akis|kasa|anlam|puanla|puan)/[\w/]+\.py)`", text):
        assert (ROOT / "src/sistem_oss" / module).exists(), module


def test_the_readme_lists_every_page():
    assert [
        p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in read("README.md")
    ] == []


def test_the_gates_library_example(capsys):
    exec(re.search(r"```python\n(.*?)```", read("docs/gate.md"), re.S)[1], {})
    assert "sonnet" in capsys.readouterr().out


def test_the_readmes_server_lets_an_agent_write_a_note(tmp_path):
    command = re.search(r'^claude mcp add .* sistem-anlam\)" (.*)', read("README.md"), re.M)[1]
    words = [word.replace("~/notes", str(tmp_path)) for word in shlex.split(command)]
    note = {"name": "yaz", "arguments": {"baslik": "Staging", "metin": "It listens on port 5432."}}
    calls = [{"method": "initialize"}, {"method": "tools/call", "params": note}]
    session = "".join(json.dumps({"jsonrpc": "2.0", "id": 1, **each}) + "\n" for each in calls)
    server = [sys.executable, "-m", "sistem_oss.anlam", *words]
    subprocess.run(server, input=session, capture_output=True, text=True, check=True)
    (written,) = tmp_path.glob("hafiza/*.md")
    assert "port 5432" in read(written)


def sessions():
    """Each `$ command` of the README, with the lines that it is shown to print."""
    for block in re.findall(r"```console\n(.*?)```", read("README.md"), re.S):
        yield [step.partition("\n")[::2] for step in re.split(r"^\$ ", block, flags=re.M)[1:]]


@posix_only
@pytest.mark.parametrize("steps", list(sessions()), ids=lambda steps: steps[0][0].split()[0])
def test_the_readmes_examples_print_what_it_shows(steps, tmp_path):
    test = "from price import add\n\n\ndef test_add():\n    assert add(2, 1) == 3\n"
    project = {"price.py": FIXED, "tests/test_price.py": test, "LICENSE": "MIT\n"}
    root = make_repo(tmp_path / "shop", project)
    shutil.copytree(ROOT / "ornek/kasa", root / "ornek/kasa", ignore=shutil.ignore_patterns(".tmp"))
    commit(root, {})
    env = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.defpath}
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-c", command], cwd=root, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode in (0, 1), done.stderr
        # Three dots stand for whatever the README leaves out.
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
        assert re.fullmatch(pattern, done.stdout.strip(), re.S) or not shown, done.stdout
