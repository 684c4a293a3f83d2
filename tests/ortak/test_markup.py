import random

import pytest

from sistem_oss.ortak.formats import markup


def seen(text):
    return markup.closed_up(markup.visible(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <!-- b\n# c --> d", "a  d"),
        ("a%% b\n\n```\nc\n```\n%%d", "a d"),
        ("a\n%%\nnever closed\n\nb", "a\n"),
        ("<!--\n```sh\nb\n``` -->\na\n```\nc\n```", "\na\n```\nc\n```"),
        ("<!-- ```\nb\n``` -->\na", "\na"),
        ("a\n<!-- never closed", "a\n"),
        ("a <!-- b <!-- c --> d", "a  d"),
        ("a {>> b <<}{% comment %} c {% endcomment %}\n[d]: # (e)", "a \n"),
        ("- ```js\n  f()\n  ```\n- a %% b %%", "- ```js\n  f()\n  ```\n- a "),
        ('See [the plan](docs/plan_(2).md "Plan").', "See the plan."),
        ("[![Build](https://x.test/b.svg)](https://x.test) ok", " ok"),
        ("![leaf](data:image/png;base64,QUJD) ![[leaf.v2.PNG|200]] ![a][b]", "  "),
        ("![[Movies.base#Favorites]]![[Kyoto]]", "Kyoto"),
        ("[[notes/plan|the plan]] and [[Kyoto]]", "the plan and Kyoto"),
        ("[plan]: https://x.test/plan\n[^1]: A footnote.", "\n[^1]: A footnote."),
        ('<td class="x">a</td><td>b<br/>c', "a b c"),
        ("<style>p { color: red }</style>Text ^a1b2", "Text "),
        ("## Drawing\n```compressed-json\nN4KA\n```", "## Drawing\n"),
        ('```json\n{\n "type": "excalidraw"}\n```', ""),
        (
            f"```css\nurl(data:font/woff;base64,{'QUJD' * 99})\n```",
            "```css\nurl(data:font/woff)\n```",
        ),
    ],
)
def test_what_a_reader_does_not_see(text, expected):
    assert seen(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "%%time\nrun()",
        "Up 100%% and <!-- never closed",
        "If a <b and c = d, then e > f. Use List<T> or <name>, a[b[0]] (really), x^2",
        "Write `<!-- x -->` or `[a](b)`.",
        "```html\n<!-- x --> <b>[a](b)</b>\n%%\n```\nText\n```\n%%\n```",
    ],
)
def test_prose_and_code_stay_as_they_are(text):
    assert markup.visible(text) == text


def test_only_blanks_are_put_in_and_no_offset_moves():
    rng = random.Random(1)
    parts = ["a ", "\n", "\n```\n", "`", "%%", "<!--", "-->", "[", "]", "(", ")", "!", "|", "<b>"]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=rng.randrange(30)))
        pairs = zip(text, markup.visible(text), strict=True)
        assert all(after in (before, markup.BLANK) for before, after in pairs), text


@pytest.mark.parametrize(
    "unit", ["<!--", "<svg ", "<a b ", "![[a.", "](", "[[a|", "``a", "![", "[", "{>>", "{% comment"]
)
def test_unclosed_markup_is_read_in_linear_time(unit):
    """A pattern that is quadratic would take minutes here."""
    assert markup.visible("x" + unit * 100_000 + "\nosprey").endswith("osprey")
