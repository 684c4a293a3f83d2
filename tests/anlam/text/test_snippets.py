import pytest

from sistem_oss.anlam.text import terms
from sistem_oss.anlam.text.page import Page
from sistem_oss.anlam.text.snippets import Snippets
from sistem_oss.anlam.vectors import excerpts

PAGE = """%% osprey badges %%
![osprey downloads](https://img.test/osprey.svg)
# Osprey
Id: `osprey`
Links: [Osprey on the web](https://x.test/osprey) or [[Birds|its family]]

- Watches the **river** from a [tall pine](pine.md) all day.

```sh
feed --salmon
```
<span class="footer">[Edit in browser](https://x.test) | [Copy it](y)</span>
"""


def best(query, text=PAGE):
    return Snippets(dict.fromkeys(terms.split(query), 1)).of(Page(text, 0), 0, "Osprey")[0]


@pytest.mark.parametrize(
    ("query", "line", "text"),
    [
        ("osprey", 7, "Watches the river from a tall pine all day."),
        ("osprey pines", 7, "Watches the river from a tall pine all day."),
        ("browser", 7, "Watches the river from a tall pine all day."),
        ("salmon", 10, "feed --salmon"),
    ],
)
def test_a_snippet_is_prose_unless_only_code_has_the_word(query, line, text):
    assert (best(query).line, best(query).text) == (line, text)


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("isik tag", "IŞIKLARI, tags and a tagus", ["IŞIKLARI", "tags"]),
        ("c++ 2.7.4", "C, C++ and v2.7.4.", ["C++", "v2.7.4"]),
        ("天気は", "東京の天気は晴れ", ["天気は"]),
        ("compare", "Compared to a computer", ["Compared"]),
    ],
)
def test_the_matches_are_marked(query, text, marked):
    snippet = best(query, text)
    assert [snippet.text[start:end] for start, end in snippet.marks] == marked


def test_only_what_a_reader_sees_is_embedded():
    image = f"![leaf](data:image/png;base64,{'QUJD' * 9000})"
    text = f"# Leaf\n\nBrown rings.\n\n{image}\n\n<!--\n## Draft\n-->\nSprayed [copper](c.md)."
    sent = [" ".join(excerpt.text.split()) for excerpt in excerpts.of("a.md", text, 1200)]
    assert sent == ["# Leaf Brown rings.", "Sprayed copper."]
