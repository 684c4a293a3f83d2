"""The secret gate on real repositories."""

import json
import shutil

import pytest

from puan_support import iban, private_key, project_fixture  # noqa: F401
from sistem_oss.puan.secret_gate import blind_spots, check, content, own_scan
from support import fake_key, git, make_repo, posix_only, random_text

KEY = fake_key()
KIND = "GitHub token"
# Only gitleaks knows this shape.
FOREIGN = 'shop = "shp' + f'at_{random_text(32, 1, "0123456789abcdef")}"'
GITLEAKS = shutil.which("gitleaks")
real_gitleaks = pytest.mark.skipif(not GITLEAKS, reason="needs gitleaks")


def test_a_finding_zeroes_the_score_and_never_shows_the_value(project):
    project.commit({"LICENSE": "MIT"})
    clean = project.score()
    project.commit({"ş b.txt": f"\n{KEY}\n{iban()} {project.home}"})
    scored, text = project.score("--html", "page"), project.run().out
    assert clean["puan"] > 0
    assert (scored["puan"], scored["ham"], scored["profil"]) == (0, clean["ham"], clean["profil"])
    assert project.findings() == [
        ("ş b.txt", 2, KIND),
        ("ş b.txt", 3, "IBAN"),
        ("ş b.txt", 3, "home path"),
    ]
    for output in (json.dumps(scored), text, (project.root / "page").read_text("utf-8")):
        assert "b.txt" in output
        assert not any(value in output for value in (KEY[4:], iban(), project.home.parent.name))


def test_the_history_counts_for_keys_and_names_the_first_commit(project):
    filler = "".join(f"line {n}\n" for n in range(500))
    project.commit({"a": filler, ".gitattributes": "* -diff"})
    brought = project.commit({"a": f"{filler}{KEY}\n{iban()}\n{filler}"})
    project.commit({"a": f"more\n{filler}{KEY}\n"})
    project.commit({"a": filler})
    assert project.findings() == [("a", 501, KIND)]
    assert project.gate()["bulgular"][0]["commit"] == brought


def test_a_key_is_found_wherever_git_keeps_it(project, monkeypatch):
    monkeypatch.setattr(content, "CHUNK_SIZE", 400)
    project.git("switch", "-qc", "side")
    project.commit({"branch": "\n" * 900 + KEY, "wide": KEY.encode("utf-16")})
    project.git("switch", "-qc", "other", "main")
    project.commit({"pem": private_key("TODO")})
    project.git("switch", "-q", "main")
    project.commit(message=f"use {KEY}")
    project.git("merge", "-q", "--no-commit", "other")
    project.commit({"merged": KEY, "pem": private_key()})
    project.commit({"merged": "", "pem": "", "edited": "", "staged": "", "deleted": iban()})
    project.git("tag", "-m", KEY, "v1")
    project.write({"staged": KEY, "untracked": KEY})
    project.git("add", "staged")
    project.write({"staged": "clean", "edited": KEY})
    (project.root / "deleted").unlink()
    places = "branch wide pem merged edited staged deleted"
    expected = {*places.split(), "(commit message)", "(tag)"}
    assert {path for path, _, _ in project.findings()} == expected


def test_a_key_in_a_files_name_is_found_and_not_shown(project):
    project.commit({f"{KEY}.txt": ""})
    project.git("rm", "-q", f"{KEY}.txt")
    assert [(path, kind) for path, _, kind in project.findings()] == [("(file names)", KIND)]


def test_a_version_is_not_passed_over_for_lines_that_were_seen_before(project):
    # The private key's first line ends one block of the comparison, and its body starts the next.
    lead = "x" * 1000 + "\n"
    project.commit({"pem": lead + private_key("TODO"), "a": KEY, "b": KEY})
    project.commit({"pem": lead + private_key()})
    project.commit(dict.fromkeys(["pem", "a", "b"], ""))
    assert [path for path, _, _ in project.findings()] == ["a", "b", "pem"]


def test_replaced_and_grafted_commits_hide_nothing(project):
    base = project.git("rev-parse", "HEAD")
    leak = project.commit({"a": KEY})
    head = project.commit({"a": ""})
    project.git("replace", leak, base)
    project.write({".git/info/grafts": f"{head} {base}\n"})
    assert project.findings() == [("a", 1, KIND)]


@posix_only
def test_a_link_is_scanned_and_not_followed_and_a_submodule_is_neither(project):
    (project.home / "key").write_text(KEY)
    (project.root / "link").symlink_to(project.home / "key")
    make_repo(project.root / "inner", {"a": KEY})
    project.commit({"line\nbreak": ""})
    assert project.findings() == [("link", 1, "home path")]


def test_a_repository_with_no_commit_or_with_sha_256_ids(project):
    shutil.move(project.root / ".git", project.home / "old")
    git(project.root, "init", "-q", "--object-format=sha256")
    scored = project.score()
    assert (scored["commit"], scored["ham"], len(scored["olcum_yok"])) == (None, 0, 17)
    project.commit({"a": KEY})
    assert project.findings() == [("a", 1, KIND)]


def test_a_history_that_cannot_be_read_closes_the_gate(project):
    project.commit({"a": "old"})
    blob = project.git("rev-parse", "HEAD:a")
    project.commit({"a": "new"})
    shutil.move(project.root / ".git" / "objects" / blob[:2] / blob[2:], project.home)
    gate = project.gate()
    assert (gate["acik"], blob in gate["hata"]) == (False, True)


def test_izin_accepts_a_path_or_one_value_and_is_listed(project):
    project.commit({"tests/a.pem": private_key(), "b": KEY})
    fingerprint = next(f["parmak_izi"] for f in project.gate()["bulgular"] if f["dosya"] == "b")
    project.configure(f"[kapi]\nizin = ['tests/*.pem', '{fingerprint}']")
    project.commit({"b": f"moved\n{KEY}"})
    gate = project.gate()
    assert (gate["acik"], gate["izin"], gate["izinli_sayisi"]) == (
        True,
        ["tests/*.pem", fingerprint],
        2,
    )
    assert "tests/*.pem" in project.run().out
    project.commit({"b": fake_key(1), "c": KEY})
    assert project.findings() == [("b", 1, KIND), ("c", 1, KIND)]


def test_izin_starts_at_the_folder_of_the_configuration(project):
    project.commit({"a": KEY, "b": KEY, "sub/c": KEY, "sub/d": KEY})
    project.write({"sub/x.toml": "[kapi]\nizin = ['*', '!d', '../b']"})
    gate = project.score("--avlu", "sub/x.toml")["kapi"]
    assert [item["dosya"] for item in gate["bulgular"]] == ["a", "sub/d"]


def test_many_findings_are_counted_and_the_first_listed(project):
    project.commit({"a": "\n".join(map(fake_key, range(250)))})
    gate = project.gate()
    assert (gate["bulgu_sayisi"], len(gate["bulgular"])) == (250, check.LISTED_FINDINGS)
    assert "and 230 more" in project.run().out


def test_a_missing_gitleaks_closes_the_gate_and_offers_the_choice(project, monkeypatch):
    monkeypatch.setenv("GITLEAKS", "no-such-gitleaks")
    gate = project.gate()
    assert (gate["acik"], gate["tarayici"]) == (False, "gitleaks")
    assert "GITLEAKS=yerlesik" in project.run().out
    project.configure("[kapi]\ntarayici = 'yerlesik'")
    gate = project.gate()
    assert (gate["acik"], gate["tarayici"]) == (True, "yerlesik")


def fake_gitleaks(project, monkeypatch, body):
    monkeypatch.delenv("GITLEAKS")
    start = (
        "import glob, json, os, sys\n"
        "def flag(name): return sys.argv[sys.argv.index(name) + 1]\n"
        "def report(leaks): json.dump(leaks, open(flag('-r'), 'w'))\n"
    )
    project.program("gitleaks", start + body)


@pytest.mark.parametrize(
    "body",
    [
        "report([]); sys.exit(1)",
        "pass",
        "report({})",
        "report([]); sys.exit(int(flag('--exit-code')))",
        "report([]); print('1:00PM \\x1b[31mERR\\x1b[0m [git] fatal', file=sys.stderr)",
    ],
)
def test_a_failing_gitleaks_closes_the_gate(project, monkeypatch, body):
    fake_gitleaks(project, monkeypatch, body)
    gate = project.gate()
    assert (gate["acik"], "gitleaks failed" in gate["hata"]) == (False, True)


def test_gitleaks_sees_the_history_and_copies_of_what_it_would_miss(project, monkeypatch):
    body = f"""
assert 'useDefault = true' in open(flag('-c')).read()
print('ERR skipping finding links')
def leak(path, value='withheld', **keys):
    return dict(RuleID='r', File=path, StartLine=1, Secret=value, Match=value, **keys)
if '--no-git' in sys.argv:
    copies = glob.glob(flag('--source') + '/*/*')
    report([leak(path) for path in copies if 'allow' not in open(path).read()])
else:
    assert flag('--source').endswith('.git') and '--text' in str(sys.argv)
    report([leak('old', Commit='abc'), leak('both', {KEY!r}), leak('doc', 'x' * 20)])
sys.exit(int(flag('--exit-code')))
"""
    fake_gitleaks(project, monkeypatch, body)
    project.commit({"sub/marked": "x # gitleaks:allow", "edited": "", "both": KEY})
    project.commit({"sub/marked": "x"})
    project.write({"edited": "x"})
    by_gitleaks = [(path, 1, "gitleaks r") for path in ("edited", "sub/marked", "old")]
    assert project.findings() == [("both", 1, KIND), *by_gitleaks]
    project.write({".git/.gitleaksignore": ""})
    assert "would hide findings" in project.gate()["hata"]


@real_gitleaks
def test_nothing_in_the_repository_silences_the_real_gitleaks(project, monkeypatch):
    monkeypatch.setenv("GITLEAKS", GITLEAKS)
    assert project.findings() == []
    leak = project.commit({"plain": FOREIGN, "marked": f"{FOREIGN} # gitleaks:allow"})
    project.git("switch", "-qc", "side", "HEAD~")
    project.commit()
    project.git("merge", "-q", "--no-commit", "main")
    project.commit({"merged": FOREIGN})
    rule = "shopify-access-token"
    silencers = {
        ".gitleaks.toml": "title = 'no rules'",
        ".gitleaksignore": f"{leak}:plain:{rule}:1\nplain:{rule}:1\nedited:{rule}:1\n",
        ".gitattributes": "* -diff",
    }
    project.commit(silencers | dict.fromkeys(["plain", "marked", "merged", "edited"], ""))
    project.write({"edited": FOREIGN, ".git/info/attributes": "* -diff diff=hide"})
    settings = {"diff.hide.textconv": "true", "color.ui": "always", "diff.noprefix": "true"}
    for key, value in (settings | {"format.pretty": "oneline", "log.date": "raw"}).items():
        project.git("config", key, value)
    monkeypatch.setenv("GITLEAKS_CONFIG", str(project.root / ".gitleaks.toml"))
    expected = {(path, 1, f"gitleaks {rule}") for path in ("plain", "marked", "merged", "edited")}
    assert set(project.findings()) == expected


@real_gitleaks
def test_no_name_or_encoding_hides_a_file_from_the_real_gitleaks(project, monkeypatch):
    monkeypatch.setenv("GITLEAKS", GITLEAKS)
    names = [".gitleaks.toml", "a.svg", "cabin", "go.sum", "vendor/a", "docs/a.rst", "yarn.lock"]
    project.commit(dict.fromkeys(names, "a\nb\nc\n") | {"draft": ""})
    project.commit(dict.fromkeys(names, f"a\nb\n{FOREIGN}\nc\n"))
    project.commit({"wide": f"\n\n{FOREIGN}".encode("utf-16")})
    project.commit(dict.fromkeys([*names[::2], "wide"], ""))
    project.write({"draft": f"%PDF-1.4\n\n{FOREIGN}"})
    found = {(path, line) for path, line, _ in project.findings()}
    assert found == {(path, 3) for path in (*names, "wide", "draft")}


def test_text_that_gitleaks_would_skip_is_copied_once_with_its_lines_in_place():
    assert blind_spots.hides("web/node_modules/a.js", b"text")
    assert not blind_spots.hides("a.js", b"text")
    assert not blind_spots.hides("a.gif", b"GIF\0")
    assert [blind_spots.copy_name(path) for path in ("a/b.svg", "vendor/b.tf")] == ["file", "b.tf"]
    copier = blind_spots.Copier()
    versions = [("a", b"1\n2\n3"), ("a", b"1\nnew\n2\n3"), ("b", "1\n2\n3".encode("utf-16"))]
    copies = [b"".join(copier.copy(path, [version])) for path, version in versions]
    assert copies == [b" 1\n2\n3", b" 1\nnew\n\n3", b" 1\n2\n3"]


def test_a_committed_env_file_closes_the_gate(project):
    names = ("DB_PASSWORD", "API_KEY", "JWT_SECRET")
    project.commit({".env": "".join(f"{n}={random_text(24, i)}\n" for i, n in enumerate(names))})
    project.commit({".env": ""})
    assert project.findings() == [(".env", line, "labelled secret") for line in (1, 2, 3)]


def test_a_firebase_web_key_gets_its_own_advice_and_a_line_that_opens_the_gate(project):
    key = "AIza" + random_text(35)
    project.commit({"app.js": f'{{apiKey: "{key}", authDomain: "shop.firebaseapp.com"}}'})
    project.configure("[kapi]\nizin = ['old/*']")
    out = project.run().out
    assert ("meant to be public" in out, "Revoke" in out) == (True, False)
    [line] = [line for line in out.splitlines() if line.startswith('    izin = ["old/*", ')]
    project.configure(f"[kapi]\n{line}")
    assert project.findings() == []
    project.commit({".env": f"FIREBASE_ID=shop\nGEMINI_API_KEY={key}"})
    assert "Revoke" in project.run().out


def test_a_rerun_reads_only_the_history_that_is_new(project, monkeypatch):
    old = project.commit({"a": "1"})
    project.commit({"a": "2"})
    assert project.findings() == []
    commits, read = set(), own_scan.read

    def noting(root, sources):
        commits.update(source.commit for source in sources)
        return read(root, sources)

    monkeypatch.setattr(own_scan, "read", noting)
    project.git("switch", "-qc", "side", old)
    project.commit({"a": KEY})
    project.commit({"a": "3"})
    project.git("switch", "-q", "main")
    for _ in range(2):
        assert project.findings() == [("a", 1, KIND)]
    assert old not in commits
    project.score("--rozet")
    assert old in commits


def test_an_accepted_finding_returns_when_izin_drops_it(project):
    project.commit({"a": KEY})
    project.commit({"a": "", "avlu.toml": "[kapi]\nizin = ['a']"})
    assert project.findings() == []
    project.configure("")
    assert project.findings() == [("a", 1, KIND)]


def test_a_shallow_clone_is_scanned_again_once_it_is_deepened(project):
    project.commit({"a": KEY})
    project.write({".git/shallow": project.commit({"a": ""}) + "\n"})
    assert project.findings() == []
    (project.root / ".git" / "shallow").unlink()
    assert project.findings() == [("a", 1, KIND)]


@real_gitleaks
def test_what_the_own_scan_cleared_is_new_to_gitleaks(project, monkeypatch):
    project.commit({"a": FOREIGN})
    project.commit({"a": ""})
    assert project.findings() == []
    monkeypatch.setenv("GITLEAKS", GITLEAKS)
    assert [path for path, _, _ in project.findings()] == ["a"]
