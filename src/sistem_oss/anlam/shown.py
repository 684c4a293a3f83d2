"""A whole note as a model may read it."""

from sistem_oss.anlam import masking
from sistem_oss.ortak.formats import front_matter, markup, plain_yaml


def for_model(text: str) -> str:
    """Without asides and secrets, and with each line where it was."""
    # An aside may stand between a label and its value, or hold the label.
    text = masking.mask(text)
    bare = without_asides(text)
    return text if bare == text else masking.mask(bare)


def without_asides(text: str) -> str:
    """A `%%` in the front matter does not pair with one in the body."""
    body_start = front_matter.parse(text).body_start
    return bare_front(text[:body_start]) + markup.without_asides(text[body_start:])


def bare_front(front: str) -> str:
    return plain_yaml.without_comments(markup.without_asides(front))
