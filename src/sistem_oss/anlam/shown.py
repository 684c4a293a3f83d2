"""A whole note as a model may read it."""

import re

from sistem_oss.anlam import masking
from sistem_oss.ortak.formats import front_matter, markup

_ASIDE_AFTER_A_LABEL = re.compile(r"[:=|][ *]*+(?:%%|<!--)")


def masked(text: str) -> str:
    """Without the secrets that `for_model` takes out. Most texts keep their asides and offsets."""
    return for_model(text) if _ASIDE_AFTER_A_LABEL.search(text) else masking.mask(text)


def for_model(text: str) -> str:
    """Without asides and secrets, and with each line where it was."""
    # An aside may stand between a label and its value, or hold the label.
    text = masking.mask(text)
    body_start = front_matter.parse(text).body_start
    return masking.mask("".join(map(markup.without_asides, (text[:body_start], text[body_start:]))))
