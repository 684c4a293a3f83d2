"""Takes secrets out of the environment that an agent, or its code, will run in."""

import os
import re
from collections.abc import Iterable, Mapping

from sistem_oss.ortak.secrets import randomness, secret_shapes

_SECRET_NAME = re.compile(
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
_INLINE_CREDENTIAL = re.compile(
    r"authorization: *\S|\bbearer +\S{8}|(password|;pwd|[?&]\w{0,20}(token|key|secret))=\S", re.I
)
_GIT_SETTING = re.compile(r"GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)")
_PATH = re.compile(r"(-{1,2}[\w-]+=?)?([/~\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\])")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{20,}")
_COMMIT_ID = re.compile(r"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b")


def temizle(ortam: Mapping[str, str], izinli: Iterable[str] = ()) -> dict[str, str]:
    """A copy of `ortam` without the variables that look secret, unless `izinli` names them."""
    allowed = {izinli} if isinstance(izinli, str) else set(izinli)
    kept = {
        name: value
        for name, value in ortam.items()
        if not _GIT_SETTING.fullmatch(name) and (name in allowed or not _is_secret(name, value))
    }
    return kept | _git_settings(ortam, allowed)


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
