"""What the tests of the score share: a scored repository, fake programs, fake personal data."""

import json
import os
import random
import shlex
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from sistem_oss.puan import config, measure
from sistem_oss.puan.cli import main
from sistem_oss.puan.result import document
from sistem_oss.puan.secret_gate.check import check
from sistem_oss.puan.secret_gate.checkpoint import Checkpoint
from sistem_oss.puan.secret_gate.gitleaks import identity, reading_history
from sistem_oss.puan.workspace import Workspace
from support import call, commit, git, make_repo, random_text, write

UNMEASURED = "ölçüm yok"
BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


class Project:
    """A repository that is the current folder, with a home and a PATH entry of its own."""

    def __init__(self, folder):
        self.root, self.home, self.bin = folder / "repo", folder / "home", folder / "bin"

    def write(self, files):
        write(self.root, files)

    def commit(self, files=None, **options):
        return commit(self.root, files, **options)

    def git(self, *args, **options):
        return git(self.root, *args, **options)

    def configure(self, text):
        self.write({"avlu.toml": text})

    def program(self, name, source):
        """Put a Python script on PATH under `name`."""
        script = write(self.bin, {f"{name}.script": source}) / f"{name}.script"
        argv = [sys.executable, "-S", str(script)]
        if os.name == "nt":
            write(self.bin, {f"{name}.cmd": "@" + " ".join(f'"{word}"' for word in argv) + " %*"})
        else:
            write(self.bin, {name: f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'})
            (self.bin / name).chmod(0o755)

    def run(self, *args):
        return call(main, *args)

    def score(self, *args):
        outcome = self.run("--json", *args)
        assert outcome.code == 0, outcome.err
        return outcome.json

    def workspace(self, refresh=False):
        path = self.root / "avlu.toml"
        loaded = config.load(str(path)) if path.exists() else config.empty(str(self.root))
        return Workspace.of(str(self.root), loaded, refresh=refresh)

    def rows(self, metric_id, refresh=False):
        """The rows of the one collector that measures `metric_id`: quicker than a whole run."""
        collector = next(each for each in measure.BUILT_IN if metric_id in each.ids)
        found = measure.readings(collector, self.workspace(refresh))
        metrics = (metric for metric in document.built_in_metrics() if metric["id"] in found)
        return {metric["id"]: document.make_row(metric, *found[metric["id"]]) for metric in metrics}

    def row(self, metric_id, refresh=False):
        return self.rows(metric_id, refresh)[metric_id]

    def gate(self):
        workspace = self.workspace()
        checkpoint = Checkpoint(workspace.root, identity(workspace.config), whole=False)
        with reading_history(workspace.root, workspace.config, checkpoint.commit) as history:
            return check(workspace, history, checkpoint)

    def findings(self):
        gate = self.gate()
        assert gate["hata"] is None
        assert gate["acik"] == (not gate["bulgular"])
        return [(item["dosya"], item["satir"], item["tur"]) for item in gate["bulgular"]]


_templates = []


@pytest.fixture(name="project")
def project_fixture(tmp_path, tmp_path_factory, monkeypatch):
    if not _templates:
        _templates.append(make_repo(tmp_path_factory.mktemp("template"), {"README.md": "Hello\n"}))
    made = Project(tmp_path)
    shutil.copytree(_templates[0], made.root)
    made.home.mkdir()
    shutil.copy(Path.home() / ".gitconfig", made.home)
    # The developer's own gh must never be reached.
    made.program("gh", "raise SystemExit(4)")
    monkeypatch.setenv("PATH", f"{made.bin}{os.pathsep}{os.environ['PATH']}")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(made.home))
    monkeypatch.setenv("GITLEAKS", "yerlesik")
    monkeypatch.chdir(made.root)
    return made


def python(source):
    """A command for avlu.toml."""
    return json.dumps(["{python}", "-S", "-c", source])


def plugin(source="print('{\"v\": 5}')", **keys):
    entry = {"id": "mine", "alan": "Mine", "agirlik": 10, "taban": 0, "hedef": 10, "alan_yolu": "v"}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in (entry | keys).items())
    return f"[[olcut]]\nkomut = {python(source)}\n{''.join(lines)}"


def by_id(scored):
    return {row["id"]: row for row in scored["olcutler"]}


def assert_unmeasured(row, reason, step):
    assert (row["deger"], row["puan"]) == (None, 0)
    assert row["aciklama"].startswith(UNMEASURED)
    assert reason in row["aciklama"]
    assert step in row["adim"]
    assert row["adim"] in row["aciklama"]


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def digits(count, seed=0):
    return random_text(count, seed, "0123456789")


def identity_number(seed=0):
    numbers = [random.Random(seed).randint(1, 9), *map(int, digits(8, seed))]
    numbers.append((7 * sum(numbers[::2]) - sum(numbers[1::2])) % 10)
    return "".join(map(str, [*numbers, sum(numbers) % 10]))


def iban(seed=0):
    account = digits(22, seed)
    return f"TR{98 - int(account + '292700') % 97:02}{account}"


def private_key(body=None, seed=0):
    if body is None:
        body = "\n".join(random_text(64, seed + line, BASE64) for line in range(4))
    return f"{'-' * 5}BEGIN PRIVATE KEY{'-' * 5}\n{body}\n{'-' * 5}END PRIVATE KEY{'-' * 5}"


def url(password, host="db.shop.com.tr", user="app"):
    return f"postgres:{'//'}{user}:{password}@{host}/shop"
