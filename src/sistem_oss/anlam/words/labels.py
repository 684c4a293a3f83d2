"""Scoring a note's labels: a title, alias, heading or link text that says what the query says."""

from sistem_oss.anlam.index import postings
from sistem_oss.anlam.words import weights
from sistem_oss.anlam.words.query import ParsedQuery, Word

NAMES = frozenset((postings.TITLE, postings.ALIAS))


def field_of(passage: int) -> int:
    return passage >> postings.FIELD_SHIFT - postings.PASSAGE_SHIFT & postings.FIELD_MASK


def score(query: ParsedQuery, found: list[tuple[Word, list[int]]]) -> float:
    """Each kind of label counts once, by the one that is most like the query."""
    labels: dict[int, list[float]] = {}
    for word, places in found:
        for passage in {place >> postings.PASSAGE_SHIFT for place in places}:
            labels.setdefault(passage, []).append(word.rarity)
    whole = {
        postings.TITLE: weights.WHOLE_NAME,
        postings.ALIAS: weights.WHOLE_NAME,
        postings.HEADING: weights.WHOLE_HEADING,
        postings.LINK_TEXT: weights.WHOLE_LINK_TEXT,
    }
    best: dict[int, float] = {}
    for label, rarities in labels.items():
        if (field := field_of(label)) not in whole:
            continue
        shared = sum(rarities)
        of_label = min(len(rarities) / (label % postings.LABEL_WORDS or 1), 1)
        likeness = of_label * shared / query.rarity
        worth = whole[field] * shared * likeness**weights.LIKENESS
        if field in NAMES:
            field, worth = postings.TITLE, worth + weights.NAME_OVERLAP * shared * of_label
        best[field] = max(best.get(field, 0), worth)
    return sum(best.values())
