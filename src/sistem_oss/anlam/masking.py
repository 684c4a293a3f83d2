"""Hiding secrets in text that is about to be shown or sent."""

import os

from sistem_oss.anlam.text import note_labels
from sistem_oss.ortak.secrets import secret_shapes

KEY_VARIABLES = {
    "nebius": "NEBIUS_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openai": "BEYIN_ANLAM_ANAHTAR",
}
# Local servers take dummies such as `ollama`, which notes may well mention.
_SHORTEST_REAL_KEY = 12


def mask(text: str) -> str:
    """`text` without secret shapes, and without the providers' keys, which need have no shape."""
    keys = (os.environ.get(variable, "").strip() for variable in KEY_VARIABLES.values())
    real = [key for key in keys if len(key) >= _SHORTEST_REAL_KEY]
    return note_labels.replace(secret_shapes.mask(text, real), lambda _: secret_shapes.MASK)
