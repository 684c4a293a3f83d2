"""The skips that a writer may take off an old test, since the test then only runs more often."""

import re

from sistem_oss.akis.growth.additions import Place, has_check
from sistem_oss.akis.syntax.source.nodes import Item
from sistem_oss.akis.syntax.source.syntax import Syntax

# These marks may not be added to an old test either, but they do more than skip it.
_OTHER_MARKS = r"fixture|should_panic"


def only_skips(item: Item, place: Place, syntax: Syntax) -> bool:
    """Whether a mark or a statement does nothing but skip, as `#[ignore]` and `t.Skip()` do."""
    if place.is_marks:
        return bool(re.match(syntax.skip_mark, item.head)) and not re.search(
            _OTHER_MARKS, item.head.partition('"')[0]
        )
    # In a helper, another skip in its place would pass for an addition.
    if place.is_table or (place.in_function and not place.in_test) or has_check(item, syntax):
        return False
    inner = [child for block in item.blocks() for child in block.items]
    if inner:
        return item.parts[0].text == "if" and all(only_skips(c, place, syntax) for c in inner)
    return bool(re.search(syntax.skip, item.head))


def without_skip(item: Item, syntax: Syntax) -> Item | None:
    """`it("a", f)` for `it.skip("a", f)`. None if the item has no such word."""
    for number, part in enumerate(item.parts[2:] if item.title() else (), 2):
        if item.parts[number - 1].text == "." and re.fullmatch(syntax.skip_mark, part.text):
            return Item([*item.parts[: number - 1], *item.parts[number + 1 :]], item.marks)
    return None
