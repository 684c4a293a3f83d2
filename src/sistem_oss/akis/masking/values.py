"""The secret values in a variable or a secret file, without the short and everyday ones."""

import binascii
import contextlib
import json
import os
import re
from collections.abc import Iterator

from sistem_oss.akis import gizli
from sistem_oss.akis.masking.secret_files import SIZE_LIMIT, SecretFiles
from sistem_oss.ortak import files, patterns
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.secrets import randomness

_SHORTEST = 6
_SHORTEST_UNNAMED = 8
_LARGEST_SETTINGS = 64_000
# One reader for dotenv, shell, INI, JSON, YAML, TOML, XML and netrc, so that no file is too broken.
_SETTING = patterns.lazy(
    r"""(?<![\w.-])([\w.-]{1,200}+)["']?+(?:[ \t]*+(?:=>|[=:](?!//))|>(?=[^<\n]++</)"""
    # In netrc only a space follows the name, as it does in any sentence about passwords.
    r"""|(?<=password)[ \t]++(?="|\S++(?:[ \t\r]*+(?:\n|\Z)|\s++(?:machine|login|#))))[ \t]*+"""
    # YAML may put an anchor or a tag before the value, or the value on the next line.
    r"(?:(?:&|!!)\w++[ \t]++)?(?:(?:[>|][-+]?)?\r?\n[ \t]++(?:- )?(?!#|[^\n]{0,200}?(?::\s|=.)))?"
    # The value is only looked at, since it may hold more settings.
    r"""(?=("((?:[^"\\]|\\.){0,20000}+)"|'([^']{0,20000}+)'|(?![\[{])([^\r\n]{0,2000}+)))"""
)
_OTHER_QUOTES = patterns.lazy("\"\"\"|'''|[\u201c\u201d]")
_AFTER_A_VALUE = patterns.lazy(r"\s[#;]|;\s*$|\s\w+=|\s(?:machine|login)\s|\s\\$|</\w")
_KEY = patterns.lazy(
    r"""(?m)^[ \t]*+(?:export )?["']?([A-Za-z_][\w.-]{0,60})["']?[ \t]*+[=:][^=\n]"""
)
_WORD = patterns.lazy(r"""[^\s"'`,;:=\\]{8,}+=*+""")
_URL_PASSWORD = patterns.lazy(r"""://[^\s:/@]*+:(?!\d+/|[$%{]\S*/@)((?:(?!://)[^\s"]){1,500})@""")
# Go's MySQL driver takes an address with no scheme.
_GO_PASSWORD = patterns.lazy(r":([^\s:]{1,200})@(?:tcp|unix)\(")
_PGPASS = patterns.lazy(r"(?m)^[\w.*/-]++:(?:\d++|\*):[\w*-]++:[\w.*@-]++:(\S++)")
_PART_NAME = patterns.lazy(r"[?&;](\w++)=([^&;\s]++)")
_NAMES_A_PASSWORD = patterns.lazy(
    r"(?i:(?<!by)(?<!com)pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|(?<![a-z])pin(?:_code)?|sifre|parola"
    r"|mnemonic|seed_?phrase|salt|psk"
    r"|(?:api|app|secret|access|private|signing|encryption|master|jwt|\A)[_-]?key)"
    r"(?i:_?\d+|[_-](?:prod(?:uction)?|dev|test|staging|local|live|admin|root|old|new|base))?\Z"
)
_NAMES_A_REFERENCE = patterns.lazy(r"(?:\Akey|Key|Secret)\Z")
_NAMES_A_USER = patterns.lazy(r"(?i:user(?:name)?|name|db|database)\Z")
_PLAIN_WORDS = patterns.lazy(r"(?:[A-Z]?[a-z]*+[ ._,/-]?)++|[A-Z_]++|[\d.,: -]++")
_SENTENCE = patterns.lazy(r"[A-Z][^\W\d_]*+(?: [^\W\d_]++)++[.?!:]?")
_EVERYDAY = patterns.lazy(
    r"(?i:true|false|localhost|postgres(?:ql)?|mysql|redis|password|secret|default|example|testing"
    r"|development|production|(?:en|dis)abled|required|optional|undefined|change[-_]?(?:me|this)"
    r"|mypass|your[-_][a-z_-]*|x+)|\W*|\$\{[^}]*\}|\$\(.*\)|\$[A-Z_]+|<[^>]*>|\{\{.*\}\}"
)
# Such as `eu-west-1`, `gpt-4o-mini`, `db2.internal:5432`, a locale, a flag, a place or a time zone.
_NAME_OR_PLACE = patterns.lazy(
    r"[a-z\d]{1,10}|[a-z\d]*+[._:,@+/-][a-z\d._:,@+/-]*+|[a-z]{2}_[A-Z]{2}\b.*|-.*"
    r"|[\w+.-]++://.*|[~.]{0,2}/.*|\w:[\\/].*|\w++/[\w./-]++|\$\{?[A-Z_]++\}?[/:].*"
    # A model such as `Qwen2.5-72B`, or a class with its modules.
    r"|[\w/-]*\d\.\d++-[\w.-]++|(?:[a-z_]++\.){2,}\w++"
)


def read(path: str) -> str:
    data = files.read_bytes(path, SIZE_LIMIT)
    # What does not decode must not hide the rest. PowerShell's `>>` adds UTF-16 to any file, and
    # without its NULs that reads as ASCII does.
    text = data.decode("utf-8-sig", "replace").replace("\0", "")
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return f"{data.decode('utf-16', 'replace')}\n{text}" if is_wide else text


def keys(text: str) -> list[str]:
    """The names that a secret file sets."""
    return [name for name in dict.fromkeys(_KEY.findall(text)) if not _is_random(name)]


def in_environment() -> set[str]:
    # An agent's own ids are random too, and stand in the paths that it needs.
    withheld = {n for n in gizli.withheld(os.environ) if not n.endswith("ID") or _is_telling(n)}
    found: set[str] = set()
    for name, value in os.environ.items():
        found.update(_inside(value), _whole(name, value) if name in withheld else ())
    return found


def of_file(path: str, secret_files: SecretFiles) -> set[str]:
    is_secret_file = secret_files.names(path)
    with open(path, "rb") as file:
        # A Keynote talk is called `*.key` too.
        if not is_secret_file and b"\0\0" in file.read(512):
            return set()
    text = read(path)
    found = _in_text(text, is_certain=is_secret_file or secret_files.is_a_store(path))
    if re.fullmatch(r"[^\s=:#{\[]++=*+", text.strip()):
        # A value alone in its file has the file's name.
        found.update(_whole(os.path.basename(path).removesuffix(".txt"), text.strip()))
    # So may a translation be called `credentials.json`.
    return found if is_secret_file else {each for each in found if not _SENTENCE.fullmatch(each)}


def in_private_settings(secret_files: SecretFiles) -> set[str]:
    """These files hold much else, so only a value that is neither plain words nor code counts."""
    found: set[str] = set()
    for path in secret_files.settings():
        with contextlib.suppress(OSError, AvluError):
            if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_SETTINGS:
                own = set(filter(_stands_out, of_file(path, secret_files)))
                found |= own if own and secret_files.is_private(path) else set()
    return found


def of_the_project(known: set[str], secret_files: SecretFiles) -> set[str]:
    """With `DB_PASSWORD=django`, a mask would hide that word in every file and every command."""
    plain = {value for value in known if _PLAIN_WORDS.fullmatch(value) and not _is_random(value)}
    found: set[str] = set()
    for path in secret_files.public() if plain else ():
        with contextlib.suppress(OSError, AvluError):
            text = f"{os.path.basename(path)} {read(path)}".lower()
            found.update(value for value in plain if value.lower() in text)
    return found


def _stands_out(value: str) -> bool:
    is_plain = _PLAIN_WORDS.fullmatch(value) or re.search(r"\s|\A[\w.$]++[(\[]", value)
    return not is_plain or (_is_random(value) and " " not in value)


def _in_text(text: str, *, is_certain: bool) -> set[str]:
    """In a file that is certain to be secret, a value needs no telling name."""
    found: set[str] = set(_inside(text))
    users, end = set(), 0
    for setting in _SETTING.finditer(_OTHER_QUOTES.sub('"', text)):
        name, _, double, single, bare = setting.groups("")
        value = (double or single).strip() or _AFTER_A_VALUE.split(bare)[0].strip().strip("\"'`,")
        is_inside_another, end = setting.start() < end, max(end, setting.end(2))
        if _NAMES_A_USER.search(name):
            users.add(value)
        # In a manifest, `secretKey: db-login` only says where the secret is.
        is_reference = (
            not is_certain and _NAMES_A_REFERENCE.search(name) and _PLAIN_WORDS.fullmatch(value)
        )
        is_named = _NAMES_A_PASSWORD.search(name) and not is_reference
        if is_named or (is_certain and not is_inside_another):
            found.update(part for reading in _readings(value) for part in _whole(name, reading))
    if is_certain or "PRIVATE KEY" in text:
        found.update(part for value in _PGPASS.findall(text) for part in _whole("password", value))
        # A key's lines, a token alone in its file, and whatever stands on a broken line.
        words = _WORD.findall(text.replace("\\n", "\n"))
        found.update(filter(_looks_secret, words))
        # The token inside an address may be printed alone.
        found.update(filter(randomness.is_random, re.findall(r"[\w-]{16,}", " ".join(words))))
    # With `DB_USER=garden` and `DB_PASSWORD=garden`, the word is all over the project.
    return found - set(filter(_PLAIN_WORDS.fullmatch, users))


def _readings(value: str) -> set[str]:
    """Loaders differ on escapes, on a `#` with no space before it, and on `${NAME:-default}`."""
    readings = {value, value.partition("#")[0], re.sub(r"""\\([\\"'$/`])""", r"\1", value)}
    # Compose doubles a dollar sign, and a value in `{a: b, c: d}` ends before the next.
    readings |= {value.replace("$$", "$"), re.split(r""", ?["']?\w++["']?:|\s*\}\Z""", value)[0]}
    readings.update(re.findall(r"\$\{\w+:?[-=]([^}]+)\}", value))
    with contextlib.suppress(ValueError):
        readings.add(json.loads(f'"{value}"'))
    # Kubernetes, Docker and npm store theirs in base64.
    with contextlib.suppress(ValueError):
        decoded = binascii.a2b_base64(value, strict_mode=True).decode("ascii").strip()
        readings.update([decoded.rpartition(":")[2]] if decoded.isprintable() else [])
    return readings


def is_everyday(value: str) -> bool:
    return len(value) < _SHORTEST or bool(_EVERYDAY.fullmatch(value))


def _is_telling(name: str) -> bool:
    return bool(gizli.withheld({name: "-"}))


def _whole(name: str, value: str) -> Iterator[str]:
    """Each line alone, since tools number lines and cut them out."""
    lines = [line.strip() for line in re.split(r"\n|\ufffd", value)]
    for line in lines:
        is_place = re.match(r"/[A-Z]?[a-z.]*/|[~.]/|-----", line) and not _is_random(line)
        if is_everyday(line) or is_place or _URL_PASSWORD.search(line):
            continue
        if len(lines) > 1 and "\n" in value and not _looks_secret(line):
            continue
        is_named = _NAMES_A_PASSWORD.search(name) or (
            _is_telling(name) and not _PLAIN_WORDS.fullmatch(line) and "://" not in line
        )
        if is_named or _looks_secret(line):
            yield line


def _inside(text: str) -> Iterator[str]:
    """The secret parts of addresses, whose hosts an agent needs to see."""
    passwords = [*_URL_PASSWORD.findall(text), *_GO_PASSWORD.findall(text)] if "@" in text else []
    for password in passwords:
        if not is_everyday(password) and f"://{password}:" not in text:
            yield password
            yield gizli.unescaped(password)
    for name, value in _PART_NAME.findall(text) if "=" in text else ():
        if _NAMES_A_PASSWORD.search(name) and not is_everyday(value):
            yield from filter(None, [value.strip("\"'")])


def _looks_secret(value: str) -> bool:
    if len(value) < _SHORTEST_UNNAMED or is_everyday(value):
        return False
    if _is_random(value):
        return True
    is_plain = " " in value or _NAME_OR_PLACE.fullmatch(value) or _PLAIN_WORDS.fullmatch(value)
    return not is_plain and bool(re.search(r"[a-z].*\d|\d.*[a-z]", value[:200]))


def _is_random(value: str) -> bool:
    return any(map(randomness.is_random, re.findall(r"[\w+=-]{12,}", value[:2000])))
