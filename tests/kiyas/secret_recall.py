"""Counts the labelled random secrets that avlu's own scan and gitleaks find.

usage: python tests/kiyas/secret_recall.py [SEED]

gitleaks is found through GITLEAKS or PATH. Each secret lies in a file of its own.
"""

import itertools
import json
import os
import random
import string
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sistem_oss.puan.secret_gate import content

FORMS = {
    ".env": "{upper}={value}\n",
    "config.yml": "service:\n  {snake}: {value}\n",
    "settings.json": '{{\n  "{camel}": "{value}"\n}}\n',
    "app.toml": '[service]\n{snake} = "{value}"\n',
    "app.py": '{upper} = "{value}"\n',
    "app.js": "const {camel} = '{value}';\n",
    "app.go": '{camel} := "{value}"\n',
}
NAMES = (
    *("db_password", "api_key", "jwt_secret", "access_token", "client_secret", "secret_key"),
    *("password", "token", "encryption_key", "smtp_passwd", "basic_auth", "webhook_secret_prod"),
)
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = ("0123456789abcdef", *(ALPHANUMERIC + more for more in ("", "-_", "+/", "!@$%^&*")))
LENGTHS = (12, 16, 24, 32, 64)


def plant(folder, chance):
    """Yields each file's path and the length of its secret."""
    cases = itertools.product(FORMS.items(), NAMES, ALPHABETS, LENGTHS)
    for number, ((file_name, form), name, alphabet, length) in enumerate(cases):
        first, *rest = name.split("_")
        camel = first + "".join(map(str.title, rest))
        value = "".join(chance.choices(alphabet, k=length))
        path = folder / str(number) / file_name
        path.parent.mkdir()
        path.write_text(form.format(upper=name.upper(), snake=name, camel=camel, value=value))
        yield path, length


def found_by_gitleaks(folder):
    report = folder / "report.json"
    argv = [os.environ.get("GITLEAKS", "gitleaks"), "detect", "--no-git", "--exit-code", "0"]
    subprocess.run([*argv, "-s", folder, "-f", "json", "-r", report], check=True)
    return {Path(leak["File"]) for leak in json.loads(report.read_text())}


def main(seed="0"):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        planted = dict(plant(Path(folder), random.Random(seed)))
        theirs = found_by_gitleaks(Path(folder))
        for path, length in planted.items():
            ours = any(content.scan([path.read_bytes()], path.name, None, personal_data=False))
            flags = (True, ours, path in theirs, path in theirs and not ours)
            counts.update((length, column) for column, flag in enumerate(flags) if flag)
    print("| Length | Planted | avlu | gitleaks | gitleaks alone |\n|---|---|---|---|---|")
    for length in LENGTHS:
        print(f"| {length} |", *(f"{counts[length, column]} |" for column in range(4)))


if __name__ == "__main__":
    main(*sys.argv[1:])
