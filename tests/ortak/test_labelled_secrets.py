import random
import string

import pytest

from sistem_oss.ortak.secrets import randomness
from sistem_oss.ortak.secrets.secret_shapes import MASK, mask
from support import random_text

HEX = "0123456789abcdef"
SYMBOLS = string.ascii_letters + string.digits + "!@#$%^&*(){}"
VALUES = [random_text(20), random_text(32, 1, HEX), random_text(24, 2, SYMBOLS)]
FORMS = [
    *("DB_PASSWORD=@", "export PGPASSWORD='@'", "  - JWT_SECRET=@ # prod", "api_key: @"),
    *('{"clientSecret":"@","id":1}', r'"{\"apiKey\": \"@\"}"', 'secret_key_base = "@"'),
    *('token := "@"', 'var apiKey string = "@"', 'api_key: str = "@"', "'db_pass' => '@',"),
    *('const ACCESS_TOKEN =\n  "@";', 'os.environ["API_KEY"] = "@"', 'getenv("API_KEY", "@")'),
    *("<password>@</password>", "--password=@ -v", "Server=a;Pwd=@;Database=b"),
    *("Authorization: Bearer @", "Authorization: Basic @", "X-Api-Key: @"),
    *("https://a.example/?page=2&api_key=@&lang=tr", "**Şifre:** @", "The password: `@`."),
]


@pytest.mark.parametrize("form", FORMS)
def test_the_value_is_masked_and_its_label_stays(form):
    for value in VALUES:
        assert mask("ğ " + form.replace("@", value)) == "ğ " + form.replace("@", MASK)


def test_a_bearer_token_needs_no_label():
    assert mask(f"send Bearer {VALUES[0]} along") == f"send Bearer {MASK} along"


@pytest.mark.parametrize(
    "text",
    [
        *("password: see the safe", "API_KEY=your-key-here", "token = self.refresh_token"),
        *("secret: ${JWT_SECRET}", "key: Ed25519PrivateKey", "api_key = os.environ['API_KEY']"),
        *("max_tokens: 100000000000", "Bearer authentication", "anahtar: kapının altında"),
        *(f"{name}: {VALUES[1]}" for name in ("commit", "key_id", "cache_key", "publicKey")),
        *(f"{name}={VALUES[1]}" for name in ("author", "password_hash", "tokenizer", "passport")),
        *(f'"key": "{keys}"' for keys in ("ctrl+shift+j", "CmdOrCtrl+Shift+F12", "ctrl+alt+]")),
        f"token: https://a.example/{VALUES[1]}",
        f'<trusted-key id="{VALUES[1]}">',
    ],
    ids=lambda text: text[:20],
)
def test_prose_placeholders_and_public_values_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "alphabet",
    [HEX, string.ascii_letters + string.digits + "+/", string.ascii_lowercase, SYMBOLS],
    ids=len,
)
def test_drawn_values_are_random(alphabet):
    chance = random.Random(0)
    for length, fewest in ((32, 199), (16, 190)):
        values = ("".join(chance.choices(alphabet, k=length)) for _ in range(200))
        assert sum(map(randomness.is_random, values)) >= fewest


@pytest.mark.parametrize(
    "text", ["", "İİİ", "kullanici_sifresi", "SummerMorning19", "1234567890abcdef", "deadbeef" * 4]
)
def test_typed_values_are_not(text):
    assert not randomness.is_random(text)
