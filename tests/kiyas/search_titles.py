"""On a real vault: how often a title with one slip finds its note, and what the snippets show.

python tests/kiyas/search_titles.py VAULT [--snippets]
"""

import argparse
import random

from sistem_oss.anlam import results
from sistem_oss.anlam.search import Query, Searcher
from sistem_oss.kasa.vault import Vault

TITLES = 300


def with_slip(title, rng):
    """One letter of the longest word is dropped, or swapped with the next."""
    word = max(title.split(), key=len)
    at = rng.randrange(len(word) - 1)
    slipped = word[:at] + word[at + 1] + rng.choice(["", word[at]]) + word[at + 2 :]
    return title.replace(word, slipped, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault")
    parser.add_argument("--snippets", action="store_true", help="print each top snippet")
    args = parser.parse_args()
    rng = random.Random(1)
    with Searcher(Vault(args.vault)) as searcher:
        searcher.search([], "sozcuk", 1)
        titles = sorted(
            t for t in searcher.index.table.titles if any(len(w) > 3 for w in t.split())
        )
        titles = rng.sample(titles, min(TITLES, len(titles)))
        for label, typed in (
            ("as written", titles),
            ("one slip", [with_slip(t, rng) for t in titles]),
        ):
            answers = searcher.search([Query(text) for text in typed], "sozcuk", 3)
            found = [
                t in (hit.title for hit in a.hits) for t, a in zip(titles, answers, strict=True)
            ]
            print(f"{label}: {sum(found)} of {len(titles)} in the top 3")
        for title in titles[:60] if args.snippets else ():
            for record in results.search(searcher, Query(title), "sozcuk", 1).document["records"]:
                print(f"{title}\n    {record['kesit']}")


if __name__ == "__main__":
    main()
