"""Takes secrets out of the environment that an agent, or its code, will run in."""

import os
import re
from collections.abc import Iterable, Mapping

from sistem_oss.ortak import patterns
from sistem_oss.ortak.secrets import randomness, secret_shapes

_SECRET_NAME = patterns.lazy(
    r"key|token|secret|passw|credential|auth|passphrase|(_|^pg)pass$|_pwd?$", re.I
)
_HARMLESS_NAMES = {
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_DATE",
    "TOKENIZERS_PARALLELISM",
    "TIKTOKEN_CACHE_DIR",
    "MAX_THINKING_TOKENS",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "PYTHON_KEYRING_BACKEND",
    "KEYTIMEOUT",
}
# Wider than the labelled secrets of other text: here a weak password must go too.
_INLINE_CREDENTIAL = patterns.lazy(
    r"authorization: *\S|\bbearer +\S{8}|(password|;pwd|[?&]\w{0,20}(token|key|secret))=\S"
    r"|://[^:/@\s]{0,200}:[^/\s]{1,500}@",
    re.I,
)
_GIT_SETTING = patterns.lazy(r"GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)")
_PATH = patterns.lazy(r"(-{1,2}[\w-]+=?)?([/~\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\])")
_BASE64 = patterns.lazy(r"[A-Za-z0-9+/_-]{20,}")
_COMMIT_ID = patterns.lazy(r"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b")
_URL = patterns.lazy(
    r"(?P<scheme>[A-Za-z][\w+.:-]*://)(?:(?P<user>[^:/@\s]*)(?::\S*)?@)?"
    r"(?P<hosts>[^/?;#@\s]*)(?P<path>[^?;#\s]*)(?P<options>\S*)"
)
_URL_PASSWORD = patterns.lazy(r"://[^:/@\s]*:(\S+)@")
_HOST = patterns.lazy(r"(?<![^\s;])(?:host|server|data source)=([^\s;,]+)", re.I)
_ADDRESS_PART = patterns.lazy(
    r"(?<![^\s;])(?:host|server|data source|port|dbname|database|initial catalog|sslmode"
    r"|user(?: id|name)?|uid)=[^\s;]+",
    re.I,
)
_THIS_MACHINE = patterns.lazy(
    r"((\w[\w.-]*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|%2F\S*|)(:\d+)?", re.I
)


def temizle(ortam: Mapping[str, str], izinli: Iterable[str] = ()) -> dict[str, str]:
    """A copy of `ortam` without the secrets in it, but for the variables that `izinli` names."""
    allowed = {izinli} if isinstance(izinli, str) else set(izinli)
    kept = {}
    for name, value in ortam.items():
        if _GIT_SETTING.fullmatch(name):
            continue
        # AUTH_DATABASE_URL is an address, and WEBHOOK_SECRET is none, whatever it holds.
        is_address = name.upper().endswith(("URL", "URI", "DSN"))
        if name in allowed or not _is_secret(name, value):
            kept[name] = value
        elif (url := _URL.fullmatch(value)) and (is_address or not _is_secret(name, "")):
            # Without its URL a program falls back to a default, such as the development database.
            kept[name] = _without_secrets(url)
        elif (is_address or "CONN" in name.upper()) and _HOST.search(value):
            kept[name] = _connection_without_secrets(value)
    return kept | _git_settings(ortam, allowed)


def withheld(ortam: Mapping[str, str], izinli: Iterable[str] = ()) -> list[str]:
    """The variables that `temizle` drops or cuts."""
    kept = temizle(ortam, izinli)
    return sorted(n for n in ortam if kept.get(n) != ortam[n] and not _GIT_SETTING.fullmatch(n))


def secret_values(ortam: Mapping[str, str]) -> set[str]:
    """What to mask in a program's output, also where it was allowed to have it."""
    values = {ortam[name] for name in withheld(ortam)}
    # A program takes a URL apart, and may print its password alone.
    passwords = {found for value in values for found in _URL_PASSWORD.findall(value)}
    return values | passwords | set(map(unescaped, passwords))


def unescaped(password: str) -> str:
    """A URL's password as a program reads it."""
    # Few calls of the guard get here, and the import would add a twentieth to each.
    from urllib.parse import unquote

    return unquote(password)


def _without_secrets(url: re.Match[str]) -> str:
    """A URL always keeps its host. One that leads to this machine keeps everything."""
    hosts = [*url["hosts"].split(","), *re.findall(r"[?&;]host=([^/&;][^&;]*)", url["options"])]
    if all(map(_THIS_MACHINE.fullmatch, hosts)):
        return url[0]
    # A user with no password may be a token.
    has_password = url["user"] and url.start("hosts") > url.end("user") + 1
    user = f"{url['user']}@" if has_password and not _is_secret("", url["user"]) else ""
    has_key = secret_shapes.contains(url["hosts"] + url["path"])
    path = "/gizli" if has_key or _is_secret("", url["path"].replace("/", " ")) else url["path"]
    options = re.findall(r"[?&;#][^?&;#]+", url["options"])
    rest = "".join(part for part in options if not _is_secret(part.partition("=")[0], part))
    return url["scheme"] + user + url["hosts"] + path + re.sub("^&", "?", rest)


def _connection_without_secrets(text: str) -> str:
    """The same for `host=db password=x` and `Server=db;Password=x`."""
    if all(map(_THIS_MACHINE.fullmatch, _HOST.findall(text))):
        return text
    return (";" if re.search(r";[\w ]+=", text) else " ").join(_ADDRESS_PART.findall(text))


def _is_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name) and name.upper() not in _HARMLESS_NAMES:
        return True
    if secret_shapes.contains(value) or _INLINE_CREDENTIAL.search(value):
        return True
    words = (word for word in value.split() if not _is_path(word))
    runs = (run for word in words for run in _BASE64.findall(_COMMIT_ID.sub(" ", word)))
    return any(map(randomness.is_random, runs))


def _is_path(word: str) -> bool:
    if word.startswith("/") and _BASE64.fullmatch(word.rstrip("=")):
        # One base64 key in 64 starts with a slash too.
        top = word.split("/")[1]
        return os.path.lexists("/" + top) or (
            word.count("/") > 1 and top.isalpha() and top[1:].islower()
        )
    return bool(_PATH.match(word)) or os.path.lexists(word)


def _git_settings(ortam: Mapping[str, str], allowed: set[str]) -> dict[str, str]:
    """Git exits if its numbered settings have a gap, so secret ones go and the rest close up."""
    count = ortam.get("GIT_CONFIG_COUNT", "")
    if not count.isdecimal():
        return {}
    kept: dict[str, str] = {}
    for number in range(min(int(count), len(ortam))):
        key, value = (ortam.get(f"GIT_CONFIG_{part}_{number}") for part in ("KEY", "VALUE"))
        if key is None or value is None:
            continue
        secret = _is_secret("", f"{key} {value}") or re.search("passw|token|secret", key, re.I)
        if not secret or f"GIT_CONFIG_VALUE_{number}" in allowed:
            position = len(kept) // 2
            kept |= {f"GIT_CONFIG_KEY_{position}": key, f"GIT_CONFIG_VALUE_{position}": value}
    return kept | {"GIT_CONFIG_COUNT": str(len(kept) // 2)}
