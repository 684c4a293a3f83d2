import random
import string
import subprocess
import sys

import pytest

from puan_support import digits, private_key, url
from sistem_oss.ortak.secrets.secret_shapes import MASK, contains, find, mask
from support import fake_key, random_text

R = random_text
KEYS = [
    ("API key", "sk-" + R(48)),
    ("API key", "sk-" + "proj-" + R(30) + "_" + R(90, 1)),
    ("API key", "sk-" + "ant-oat01-" + R(95)),
    ("API key", "sk-" + "or-v1-" + R(64, 0, "0123456789abcdef")),
    ("Stripe key", "sk_" + "live_" + R(24)),
    ("Groq key", "gsk_" + R(52)),
    ("xAI key", "xai-" + R(80)),
    ("Hugging Face token", "hf_" + R(34)),
    ("GitLab token", "glpat-" + R(9) + "-" + R(10, 1)),
    ("npm token", "npm_" + R(36)),
    ("PyPI token", "pypi-" + R(150)),
    ("Slack token", "xoxb-" + digits(12) + "-" + R(24)),
    ("Slack webhook", "hooks.slack.com/" + "services/T" + R(8) + "/B" + R(8, 1) + "/" + R(24, 2)),
    ("AWS key", "AKIA" + R(16, 0, string.ascii_uppercase + "234567")),
    ("AWS secret", "aws_secret_access_key = " + R(20) + "/" + R(19, 1)),
    ("GitHub token", fake_key()),
    ("GitHub token", "ghs_" + R(40) + "." + R(200, 1) + "-_." + R(80, 2)),
    ("GitHub token", "github_pat_" + R(22) + "_" + R(59, 1)),
    ("Google key", "AIza" + R(35)),
    ("Google key", "AQ." + R(50)),
    ("Google key", "GOCSPX-" + R(28)),
    ("SendGrid key", "SG." + R(22) + "." + R(43, 1)),
    ("Nebius key", "v1." + R(120) + "." + R(86, 1)),
    ("Nebius token", "ne1" + R(70) + "." + R(86, 1)),
    ("Nebius token", "nd1" + R(150)),
    ("Nebius token", "v0." + R(150)),
    ("API key", "sk-" + "-".join(R(11, seed) for seed in range(9))),
    ("JWT", "eyJ" + R(17) + ".eyJ" + R(60, 1) + "." + R(43, 2)),
    ("private key", private_key()),
]


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
def test_each_shape_is_found_whole_also_after_letters_that_are_not_ascii(kind, key):
    assert (kind, 6, 6 + len(key)) in find(f'şğ🙂 ="{key}" end')
    assert mask(f"a {key} b").replace("\n", "") == f"a {MASK} b"


@pytest.mark.parametrize(
    "before", ["", "x=", "\\n", "%3d", "\\u003d", "\x1b[32m", "\x1b[1;4m", "\x1b[m", "MY_", "ç"]
)
def test_a_key_is_found_after_an_escape(before):
    assert mask(before + fake_key()) == before + MASK


@pytest.mark.parametrize(
    "text",
    [
        "",
        "task-" + R(40),
        "sk-learn-is-a-library-for-machine-learning",
        "https://example.com:8080/a@b",
        "v0." + "1-" + R(90, 0, "0123456789abcdef"),
        R(30) + "/ne1" + R(90),
        "assets/sk-SK-C5VTKIMK-Bc3dEfGh.js",
        "git@github.com:a/b.git",
        "ssh://git@host/x",
        "-----BEGIN PUBLIC KEY-----",
        "AKIA" + R(17, 0, string.ascii_uppercase),
        R(40, 0, "0123456789abcdef"),
    ],
)
def test_everyday_text_is_left_alone(text):
    assert not contains(text)
    assert mask(text) == text


def test_known_values_are_masked_whatever_their_shape_unless_they_are_short():
    known = ["on", "open sesame", "open sesame\nagain"]
    assert mask("one open sesame\nagain, open sesame", known) == f"one {MASK}\n, {MASK}"


def test_masking_is_generous_with_placeholders():
    assert contains("ghp_" + "x" * 36)
    assert contains(url("pass", "localhost"))


@pytest.mark.parametrize(("user", "password"), [("", "qz81"), ("a", "q@z:81"), ("a@b.c", "qz81")])
def test_no_part_of_a_password_in_a_url_is_left(user, password):
    assert mask(url(password, "host", user)) == f"postgres{MASK}host/shop"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n"])
def test_a_private_key_that_was_cut_short_is_masked(line_end):
    head, *lines = private_key().split("\n")[:-1]
    text = line_end.join([head, "Proc-Type: 4,ENCRYPTED\n", *lines])
    assert mask(text).strip() == MASK


def test_masking_keeps_lines_and_leaves_no_key():
    chance = random.Random(1)
    pieces = [key for _, key in KEYS] + ["plain words", "ğüş", url(fake_key(3))]
    for _ in range(200):
        chosen = chance.choices(pieces, k=4)
        text = "".join(piece + chance.choice(" \n\"'") for piece in chosen)
        masked = mask(text)
        assert masked.count("\n") == text.count("\n")
        assert not contains(masked)
        assert masked.count("plain words") == chosen.count("plain words")


def test_no_pattern_takes_quadratic_time():
    # On lines this long, a quadratic pattern would run for minutes.
    source = """
from sistem_oss.ortak.secrets import secret_shapes
from sistem_oss.puan.secret_gate import content
starts = ["sk-", "pypi-", "eyJ", "1meyJ", "-eyJ", "v1.", "ghs_.", "://", "://a:", ":@", "AKIA",
          "-----BEGIN " + "PRIVATE KEY-----", "5", "0 5", "TR00", "1 ", " ", "\\\\n",
          "ne1", "1mne1A", "key", "key=", "key='", "key: a ", "pass=a&bb=", "bearer ", "Key=aB3"]
for start in starts:
    for text in (start * (150_000 // len(start)), start + "a" * 150_000, start + " " * 150_000):
        secret_shapes.mask(text)
        list(content.scan([text.encode()], "a", None, personal_data=True))
"""
    assert subprocess.run([sys.executable, "-c", source], timeout=60).returncode == 0
