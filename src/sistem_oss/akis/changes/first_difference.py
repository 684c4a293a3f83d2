"""One line to show for a file that changed."""

import re
from collections import Counter

from sistem_oss.akis.growth.alterations import shown


def first_difference(old: str, new: str, preferred: str = "") -> tuple[int, str, str]:
    """A changed line's number, its old text and its new text. Either text may be empty.

    A line that `preferred` is found in goes before the others.
    """
    if "\0" in old + new:
        return 0, "", ""
    before, after = old.split("\n"), new.split("\n")
    removed, added = _unmatched(before, after), _unmatched(after, before)
    telling = [n for n in added if re.search(preferred, after[n - 1])]
    lost = [n for n in removed if re.search(preferred, before[n - 1])]
    if not added or (lost and not telling):
        number = next(iter(lost or removed), 0)
        return min(number, len(after)) * bool(new), shown(before, number) if number else "", ""
    number = (telling or added)[0]
    # Its old form has as many unchanged lines above it.
    unchanged = number - 1 - added.index(number)
    in_its_place = [n for rank, n in enumerate(removed) if n - 1 - rank == unchanged]
    in_its_place.sort(key=lambda n: before[n - 1].split()[:1] != after[number - 1].split()[:1])
    return number, shown(before, in_its_place[0]) if in_its_place else "", shown(after, number)


def _unmatched(lines: list[str], others: list[str]) -> list[int]:
    left = Counter(map(str.strip, others))
    found = []
    for number, line in enumerate(map(str.strip, lines), 1):
        left[line] -= 1
        if left[line] < 0:
            found.append(number)
    return found
