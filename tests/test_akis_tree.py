"""Property tests of the table and the ignore rules, the latter against git itself."""

import random
import subprocess

from sistem_oss.akis.manifest.gitignore import Ignores
from sistem_oss.akis.manifest.manifest import Manifest
from sistem_oss.akis.manifest.path_table import Table
from support import make_repo, posix_only, write


def random_entries(chance, count):
    names = [b"a", b"a.b", b"a0", b"b c", b"\xff", b"t\tb", b"long" * 200]
    return {
        b"/".join(chance.choices(names, k=chance.randint(1, 4))): b"100644 %d" % chance.randrange(3)
        for _ in range(count)
    }


def test_a_table_answers_as_a_dict_would():
    chance = random.Random(0)
    for _ in range(60):
        ours = random_entries(chance, chance.choice([0, 3, 300]))
        theirs = {p: e for p, e in ours.items() if chance.random() > 0.02} | random_entries(
            chance, 4
        )
        data = bytes(Table.of(ours))

        def table(data=data):
            return Table(b"x\0" + data + b"y\0", 2, 2 + len(data))

        assert table().parsed() == ours
        assert all(table().get(path) == ours.get(path) for path in list(theirs)[-30:])
        differing = {p: theirs.get(p) for p in ours | theirs if ours.get(p) != theirs.get(p)}
        assert dict(table().differences(Table.of(theirs))) == differing
        assert list(table().below(b"a/")) == sorted(p for p in ours if p.startswith(b"a/"))
        assert set(table().children(b"")) == {b"".join(p.partition(b"/")[:2]) for p in ours}


@posix_only
def test_ignore_rules_agree_with_git(tmp_path):
    chance = random.Random(0)
    root = make_repo(tmp_path, {})
    folders = ["", "a/", "a/b/", "a/b/a/", "b/", "c.x/"]
    paths = [
        folder + name for folder in folders for name in ("f", "f.x", "ş", "g h", "#", "[f]", "1")
    ]
    write(root, dict.fromkeys(paths, ""))
    parts = [
        "a",
        "b",
        "f",
        "*",
        "**",
        "*.x",
        "?",
        "??",
        "[a-f]",
        "[!a]",
        "[^f]*",
        "f*",
        "\\#",
        "g\\ h",
    ]
    parts += ["\\[f\\]", "[[:digit:]]", "ş"]

    def rule():
        body = "/".join(chance.choices(parts, k=chance.choice([1, 1, 2, 3])))
        return (
            chance.choice(["", "", "!", "/", "!/"])
            + body
            + chance.choice(["", "", "/", "  ", "\r"])
        )

    for _ in range(150):
        texts = {
            f: "\n".join(rule() for _ in range(chance.randint(0, 4))) + "\n" for f in folders[:3]
        }
        write(root, {folder + ".gitignore": text for folder, text in texts.items()})
        argv = ["git", "-C", root, "ls-files", "-oiz", "--exclude-standard"]
        expected = set(subprocess.check_output(argv).decode().split("\0")).intersection(paths)
        manifest = Manifest("")
        manifest.ignores = {f: text.encode().decode("latin-1") for f, text in texts.items()}
        ignores = Ignores(manifest)
        assert {path for path in paths if ignores.covers(path.encode())} == expected, texts
