"""Hiding secrets in text that is about to be shown or sent."""

import os

KEY_VARIABLES = {
    "nebius": "NEBIUS_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openai": "BEYIN_ANLAM_ANAHTAR",
}
# Local servers take dummies such as `ollama`, which notes may well mention.
_SHORTEST_REAL_KEY = 12


def provider_keys() -> list[str]:
    """The real keys in the environment. They need have no shape."""
    keys = (os.environ.get(variable, "").strip() for variable in KEY_VARIABLES.values())
    return [key for key in keys if len(key) >= _SHORTEST_REAL_KEY]


def mask(text: str) -> str:
    """`text` without its secrets, and with its lines in place."""
    # A search that shows only notes with no secret need not compile the patterns.
    from sistem_oss.ortak.secrets import notes

    return notes.mask(text, provider_keys())
