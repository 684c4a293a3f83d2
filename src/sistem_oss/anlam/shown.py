"""A whole note as a model may read it."""

from sistem_oss.anlam import masking
from sistem_oss.ortak.formats import front_matter, markup


def for_model(text: str) -> str:
    """Without asides and secrets, and with each line where it was."""
    # An aside may stand between a label and its value, or hold the label.
    text = masking.mask(text)
    body_start = front_matter.parse(text).body_start
    return masking.mask("".join(map(markup.without_asides, (text[:body_start], text[body_start:]))))
