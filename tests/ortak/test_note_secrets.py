import re

import pytest

from sistem_oss.ortak.secrets import notes, secret_shapes
from sistem_oss.ortak.secrets.secret_shapes import MASK
from support import random_text

CHOSEN = ["Tulip-Garden-42", "Summer2024!", "hunter2", "Çiçek.Bahçesi7", "p@ssW0rd", "48213377"]
CERTAIN = [
    *("password: @", "Password:@", "şifre: @", "ŞİFRE: @", "Sifre : @", "Wifi şifresi: @"),
    *("parolam: @", "DB_PASSWORD=@", "export PGPASSWORD='@' # prod", "SMTP_PASS=@", "pw: @"),
    *("DB_PASSWORD_PROD=@", '{"password": "@", "id": 1}', "password:: @", "- **Password:** @"),
    *("**Password**: `@`", "Password (prod): @", "Password for the router: @", "password：@"),
    *("<password>@</password>", "Server=a;Pwd=@;Database=b", "passphrase = @\r\nnext line"),
    *("password: @, user: deniz", "password: @ (since May)", "Passwort: @", "adminPassword: @"),
    "| Site | Password |\n|---|---|\n| router | @ |",
    "| Field | Value |\n|---|---|\n| Şifre | `@` |",
    *("curl -u deniz:@ localhost", "mysql -u root -p@ shop", "psql --password @"),
    *("Пароль: @", "路由器密码：@", "パスワード: @"),
]
LOOSE = [
    *("The wifi password is @.", "The password for the NAS is @ until May.", "Password - @"),
    *("Modemin şifresi @", "password changed to `@`", "Password → @", "pass: @", "PIN: @"),
    *("login deniz password @", "login: deniz / @", "password: now it is @", "secret: @"),
    *("WiFi key: @", "api_key = @"),
    "- Router password\n  collapsed:: true\n\t- @\n- Room B204",
    *("Password:\n@\n", "## Password\n\n```\n@\n```", "Passwords:\n- router: @\n- nas: @\n\nv2"),
]


@pytest.mark.parametrize("form", CERTAIN + LOOSE)
def test_a_chosen_password_is_masked_and_its_label_stays(form):
    for value in [*CHOSEN, random_text(20), *(["sunshine"] if form in CERTAIN else [])]:
        assert notes.mask("ğ\n" + form.replace("@", value)) == "ğ\n" + form.replace("@", MASK)


@pytest.mark.parametrize(
    "value", ["[[sunshine]]", "#[[Tulip 42]]", "[hunter2, plum]", "['hunter2']"]
)
def test_a_password_in_brackets_is_masked_with_them(value):
    assert notes.mask(f"- password:: {value}\npw: {value}") == f"- password:: {MASK}\npw: {MASK}"


@pytest.mark.parametrize("form", ["passphrase: @", 'password = "@"'])
def test_a_passphrase_is_masked_whole(form):
    assert notes.mask(form.replace("@", "plum river oak lantern")) == form.replace("@", MASK)


@pytest.mark.parametrize(
    "text",
    [
        *("password: see the safe", "Password - somewhere safe", "şifre: kasada yazılı"),
        *("The password is case-sensitive.", "The password is SHA-256 hashed", "password: str"),
        *(
            "Change your password every 90 days.",
            "password: ${DB_PASSWORD}",
            "password: [optional]",
        ),
        *("password = os.environ['PW']", "password = getpass()", "Password: in 1Password"),
        *("PASSWORD_MIN_LENGTH=1200", "password_file: secrets2.conf", "pwd: /srv/app2"),
        *("Şifreleme: AES256GCM", "password hashing: argon2id", "Password changed 2024-05-01"),
        *("All tests pass 100%", "the second pass: slower", "mapping: table2", "password: ****"),
        *("passport: U1234567", "## Passwords\n\nUse a manager.\n\nRoom B204", "password:"),
        "| Site | Password | Owner |\n|---|---|---|\n| router | see the safe | Deniz |",
    ],
)
def test_talk_about_passwords_stays(text):
    assert notes.mask(text) == text


def test_the_scan_of_a_repository_does_not_take_it_for_a_key():
    assert not secret_shapes.contains("password: Tulip-Garden-42\nDB_PASSWORD=Summer2024!")


def test_blanking_keeps_offsets_and_lines():
    key = "-----BEGIN PRIVATE" + f" KEY-----\n{random_text(64)}\n-----END PRIVATE KEY-----"
    text = f"a\n{key}\npassword: sk-{random_text(30)} z"
    blanked = notes.blank(text)
    assert blanked.split() == ["a", "password:", "z"]
    assert [*map(len, blanked.split("\n"))] == [*map(len, text.split("\n"))]


def test_the_quick_look_for_labels_passes_no_secret_by(monkeypatch):
    labels = """password pw pwd PIN PİN şifre ŞİFRE parola kennwort contraseña secret credentials
        creds login api API APİ myApi access auth oauth Authorization key token anahtar bearer
        Cookie DB_PASS passphrase author spin rapid""".split()  # noqa: SIM905
    forms = ["{}: {}", "{}={}", "{} {}", "{} is {}", "{}:: {}", "| {} | {} |", "x --{} {}"]
    forms += ["{}: id={}", "{} - {}", "curl -u {}:{}", "curl -b {}={}", "mysql -u{} -p{}"]
    texts = [form.format(label, random_text(24, 5)) for label in labels for form in forms]
    quick = [notes.find(text) for text in texts]
    monkeypatch.setattr(notes, "_SIGNS", [re.compile(b"")])
    assert quick == [notes.find(text) for text in texts]
    assert sum(map(bool, quick)) > len(texts) / 2
