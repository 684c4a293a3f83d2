import pytest

from sistem_oss.ortak.formats import fences


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("a\n```py\nx\n```\nb", "a\n\nb"),
        ("````\n```\nx\n```\n````\nb", "\nb"),
        ("a\n~~~\n```\n~~~\nb", "a\n\nb"),
        ("> ```\n> x\n> ```\nb", "\nb"),
        ("```inline```\nb", "```inline```\nb"),
        ("a\n```\nnever closed", "a\n"),
    ],
)
def test_code_is_left_out(text, prose):
    assert fences.without_code(text) == prose


def test_an_unclosed_block_can_be_kept():
    assert fences.without_code("```\nx\n```\n```\ny", keep_unclosed=True) == "\n```\ny"
