"""What the own scan takes for a secret or for personal data, and what it leaves alone."""

import base64
import hmac
import json
import random
import string

import pytest

from puan_support import BASE64, digits, iban, identity_number, private_key, url
from sistem_oss.puan import personal
from sistem_oss.puan.secret_gate import changes, content
from sistem_oss.puan.secret_gate.examples import judge
from support import fake_key, random_text

NUMBER = digits(7, 5)
MOBILE = f"532 {NUMBER[:3]} {NUMBER[3:5]} {NUMBER[5:]}"
STOCK_MOBILE = "0532 " + "123 45 67"
IDENTITY = identity_number()
PASSWORD = random_text(14, 2)


def found(text, path="a.txt"):
    data = text.encode() if isinstance(text, str) else text
    size = content.CHUNK_SIZE
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    return [(f["satir"], f["tur"]) for f in content.scan(chunks, path, None, personal_data=True)]


def jwt(claims, key="an unknown key"):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return (signed + b"." + encoded(hmac.digest(key.encode(), signed, "sha256"))).decode()


def off_by_one(number, place):
    return number[:place] + str((int(number[place]) + 1) % 10) + number[place:][1:]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("GitHub token", f"# for example: {fake_key()}"),
        ("API key", "sk-" + "test-" + random_text(40)),
        ("API key", "sk-" + random_text(48) + "-example"),
        ("GitHub token", fake_key() + "x" * 9),
        ("GitHub token", fake_key() + "token" * 30),
        ("private key", private_key().replace("\n", "\nComment: EXAMPLE\n", 1)),
        ("URL password", url("correct-" + "horse-battery")),
        ("JWT", jwt({"sub": "7", "exp": 4e9})),
        ("private key", private_key()),
        ("private key", private_key(random_text(64, 0, BASE64)).replace("\n", "\\n")),
        ("URL password", url(PASSWORD)),
        ("URL password", url(PASSWORD, "localhost")),
        ("URL password", url(f"$k({PASSWORD}|$x")),
        ("URL password", url("Kartal" + "1903")),
        ("URL password", url("%2F" + PASSWORD + "test")),
        ("T.C. kimlik number", f"T.C. Kimlik No: {IDENTITY}"),
        ("T.C. kimlik number", f'{{"tc_no":"{IDENTITY}"}}'),
        ("T.C. kimlik number", f"{IDENTITY} (VATANDAŞLIK)"),
        ("IBAN", iban()),
        ("IBAN", " ".join(iban()[n : n + 4] for n in range(0, 26, 4))),
        *[("mobile number", f"{trunk}{MOBILE}.") for trunk in ("0", "0 ", "+90 ", "0090", "7,0")],
        ("mobile number", f"tel:+90532{NUMBER}"),
        ("mobile number", f"0 (532) {NUMBER[:3]}-{NUMBER[3:]}"),
        ("mobile number", f"Ada: {STOCK_MOBILE}"),
    ],
    ids=lambda value: value[:12],
)
def test_real_things_are_found(kind, text):
    assert found(f"first\r\n{text}\n") == [(2, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + string.ascii_lowercase + string.digits,
        "sk-" + "deadbeef" * 4,
        "sk-" + "a1b2c3d4e5f6g7h8i9j0k1l2",
        "sk-" + "thisIsAFakeKeyForTestingOnly123",
        "glpat-" + "your-personal-access-token",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ACCA" + random_text(16, 0, "ACGT"),
        random_text(70) + "/AIza" + random_text(35),
        jwt({"sub": "7"}, "your-256-bit-secret"),
        jwt({"sub": "7", "exp": 1e9}),
        jwt({"foo": "bar"}),
        private_key("YOUR KEY HERE"),
        private_key(random_text(64) + "\n..."),
        private_key().split("\n")[0],
        *map(
            url, ["pass", "P@ssw0rd123", "${DB_PW_1}", "%(pw1)s", "x" * 9, "postgres", "5432,a:b"]
        ),
        url("Kartal" + "1903", "example.com"),
        url("your-database-login"),
        url("shop2024", user="shop2024"),
        f"order {IDENTITY}, etc",
        f"kimlik {off_by_one(IDENTITY, 10)}",
        f"kimlik {off_by_one(off_by_one(IDENTITY, 9), 10)}",
        f"kimlik 0.{IDENTITY} 1{IDENTITY} {IDENTITY}a",
        "kimlik " + "1" * 10 + "0",
        off_by_one(iban(), 12),
        f"x{iban()}",
        *[MOBILE, f"0.0532{NUMBER}", f"a0532{NUMBER}", f"0532{NUMBER}1", f"0.532{NUMBER}"],
        f"0212{NUMBER}",
        f'<path d="M 10 20 0 {MOBILE}"/>',
        "0555 555 55 55",
        f'placeholder="{STOCK_MOBILE}"',
    ],
    ids=lambda value: value[:12],
)
def test_placeholders_and_look_alikes_are_left_alone(text):
    assert found(text) == []


def test_only_a_stock_number_is_excused_by_its_path():
    assert found(STOCK_MOBILE, "docs/forms.md") == []
    assert found(f"0{MOBILE}", "docs/forms.md") == [(1, "mobile number")]


def test_a_tables_header_labels_all_of_its_rows():
    rows = "a;1\n" * 99 + f"b;{IDENTITY}"
    assert found(f"ad;TCKN\n{rows}") == [(101, "T.C. kimlik number")]
    assert found(f"On kimlik\n{rows}") == []


@pytest.mark.parametrize(
    ("home", "text", "matches"),
    [
        ("/home/zq", "cd /home/zq/src", True),
        ("/home/zq/", "file:///home/zq.", True),
        ("/home/zq", "/home/zqa /home/zq.b example.com/home/zq", False),
        ("C:\\Users\\Zq", '"c:\\\\users\\\\zq\\\\a"', True),
        ("C:\\Users\\Zq", "C:/Users/Zq", True),
        *[(home, f"{home}/.cache", False) for home in ("/root", "/", "/home/runner")],
    ],
)
def test_the_home_path(home, text, matches):
    pattern = personal.home_pattern(home)
    assert bool(pattern and pattern.search(text)) == matches


def test_random_keys_are_not_taken_for_placeholders():
    shapes = [("ghp_", 36, BASE64[:62]), ("sk-", 32, "0123456789abcdef"), ("AKIA", 16, BASE64[:26])]
    for start, length, alphabet in shapes:
        keys = (start + random_text(length, seed, alphabet) for seed in range(500))
        assert all(found(key) for key in keys)


@pytest.mark.parametrize(
    ("rule", "match", "path", "is_example"),
    [
        ("generic-api-key", "key: Ed25519PrivateKey", "a.py", True),
        ("generic-api-key", "key: " + "hkdfLabelKeyV2", "a.go", True),
        ("generic-api-key", f"key: {PASSWORD}", "a.py", False),
        ("generic-api-key", "key: " + "_ref4.jwkX5c", "a.js", True),
        ("generic-api-key", "key: " + "_ref4.jwkX5c", "a.yml", False),
        ("generic-api-key", f"key: {PASSWORD}", "docs/deploy.md", False),
        ("generic-api-key", f"key: {PASSWORD}", "docs/config.rst", False),
        ("generic-api-key", f"key: a{PASSWORD}.b{PASSWORD}", "a.js", False),
        ("generic-api-key", "key: " + "5f352379324c2246" + "3451387a0aec5d2f", "a.py", True),
        ("generic-api-key", "password: " + "SummerMorning19", "a.py", False),
        ("generic-api-key", "password: " + "MySecret12345", "a.py", True),
        ("github-pat", f"a: {fake_key()}", "docs/config.rst", False),
        ("github-pat", "a: REDACTED", "a.py", False),
        ("github-pat", "a: ghp_" + "0" * 36, "a.py", True),
        ("jwt", "a: " + jwt({"exp": 1}), "a.py", True),
        ("private-key", "a: " + private_key("..."), "a.py", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_gitleaks_reports_is_judged_too(rule, match, path, is_example):
    assert judge.is_example_leak(rule, match.partition(": ")[2], match, path) == is_example


def test_binary_and_utf_16_files_hide_nothing():
    assert found(b"\0\xff\n" + fake_key().encode()) == [(2, "GitHub token")]
    assert found(f"\nKEY={fake_key()}".encode("utf-16")) == [(2, "GitHub token")]


def test_a_key_across_two_chunks_is_found_once_on_its_line(monkeypatch):
    monkeypatch.setattr(content, "CHUNK_SIZE", 1000)
    for offset in (959, 980, 999, 1000, 2990):
        assert found("\n" * offset + fake_key() + "\n" * 2000) == [(offset + 1, "GitHub token")]


def test_no_new_line_of_a_version_is_missed():
    chance = random.Random(0)
    for seed in range(200):
        old = [random_text(chance.randrange(90), seed + n).encode() for n in range(seed)]
        new = list(old)
        for _ in range(3):
            place = chance.randint(0, len(new))
            edited = [line[1:] for line in new[place : place + 1]]
            new[place : place + chance.randrange(3)] = chance.choice([[], [b"new"], edited])
        kept = changes.new_lines(b"\n".join(new), b"\n".join(old))
        assert set(new) - set(old) <= set(kept.split(b"\n"))
    assert changes.new_lines(b"\n".join(old), b"\n".join(old)) == b""


@pytest.mark.parametrize(
    ("path", "line"),
    [
        *[(".env", f"{name}=@") for name in ("DB_PASSWORD", "API_KEY", "JWT_SECRET")],
        ("config.yml", "password: @"),
        ("settings.json", '"apiKey": "@",'),
        ("app.toml", 'client_secret = "@"'),
        ("app.py", 'token = "@"'),
        ("app.go", "// password: @"),
        ("notes/db.md", "api_key: @"),
        ("tests/.env", "DB_PASSWORD=@"),
        ("docs/deploy.md", "export API_KEY='@'"),
    ],
)
def test_a_labelled_random_value_is_found(path, line):
    for seed in range(30):
        for value in (random_text(24, seed), random_text(32, seed, "0123456789abcdef")):
            assert found("\n" + line.replace("@", value), path) == [(2, "labelled secret")]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.go", "key := hkdfLabelKeyV2"),
        ("a.js", f"key:{PASSWORD}(e),t"),
        ("a.py", r'SECRET = r"(?:\$\{?|printenv\s+)\w*(?:KEY|TOKEN)\b"'),
        ("a.py", 'refresh_token = "tGzv3JOk' + 'F0XG5Qx2TlKWIA"'),
        ("a.yml", "password: s3cr3t-" + "p4ssw0rd"),
        ("a.py", "SERVER_AUTH = '1.3.6.1.5.5.7.3.1'; KEY = 'AWS4-HMAC-SHA256'"),
        ("a.json", f'"src/token.js": "{PASSWORD}", "key": "pk_live_{PASSWORD}"'),
        ("package.json", '"key": "ctrl+shift+2"'),
        ("a.ts", f"const KEY_DATA = 'AAAAC3NzaC1lZDI1NTE5AAAAI{PASSWORD}'"),
        ("a.py", r'KEY_FORMAT = r"[\x21\x23-\x27\x2a\x2b\x2d\x2e\x30-\x39\x41-\x5a\x5e-\x7a]+"'),
        ("a.md", f"https://zoom.us/j/1?pwd={PASSWORD}"),
        ("a.yml", "token: ${{ secrets.GH_PAT_V2 }}"),
        ("a.yml", "Authorization: Basic " + base64.b64encode(b"admin:password").decode()),
        ("a.yml", "token: " + jwt({"exp": 1})),
        ("tests/test_login.py", f'token = "{PASSWORD}"'),
        ("vendor/x/a.go", f'key := "{PASSWORD}"'),
    ],
    ids=lambda value: value[:12],
)
def test_a_label_alone_makes_no_finding(path, line):
    assert found(line, path) == []


def test_a_known_shape_with_a_label_is_found_once():
    assert found(f"TOKEN={fake_key()}") == [(1, "GitHub token")]


@pytest.mark.parametrize("form", ["a{@", "a(@", "*@", "@(x)", "{@}", "[@", "$@", "@%s"])
def test_a_random_url_password_may_hold_the_signs_of_a_template(form):
    for seed in range(30):
        assert found(url(form.replace("@", random_text(20, seed)))) == [(1, "URL password")]


@pytest.mark.parametrize(
    "template",
    ["{pwd}", "{{ db_pw }}", "$(cat pw)", "{cfg.db_pw}", "([^:]+)", "{0}{1}{2}", "*" * 8],
)
def test_a_template_in_a_url_is_no_password(template):
    assert found(url(template)) == []


def test_a_new_value_is_kept_with_the_label_on_the_line_before():
    lead = b"x" * 1020 + b"\nconst key =\n"
    assert b"key =\n  new" in changes.new_lines(lead + b"  new", lead + b"  old")


@pytest.mark.parametrize(
    "value",
    [
        "mysuperjwtkeyfordjango",
        "QUICKLYTHEYVOTEDAGAIN",
        "devsigningfoxjumps2024",
        "2024myjwtkeyonly",
        "mysqlrootpwdxyz",
    ],
)
def test_a_labelled_run_of_plain_words_is_no_finding(value):
    assert found(f'SECRET_KEY = "{value}"') == []
    assert judge.is_example_leak("generic-api-key", value, f"key: {value}", "a.yml")


def test_a_short_key_of_random_small_letters_is_no_run_of_words():
    keys = [random_text(12, seed, "abcdefghijklmnopqrstuvwxyz") for seed in range(500)]
    assert sum(bool(found(f'SECRET_KEY = "{key}"')) for key in keys) >= 470
