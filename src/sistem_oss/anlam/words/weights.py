"""Every weight of the word ranking. `tests/kiyas/search_fit.py` fits them.

Each has a case in `tests/anlam/words/test_quality_floor.py` that fails without it.
"""

# A query word's weight is shared among ever wider sets of its forms.
EXACT = 0.23
INFLECTED = 0.04
SAME_START = 0.37
"""Words with the same first six letters."""
SAME_STEM = 0.16
"""Words with the same first four letters."""
RECURRENCE = 0.43
"""A word that recurs in the notes that use it is a topic. This is the power of that ratio."""

# What a word of the query counts, where a plain word counts 1.
SLIP = 0.7
SHORT_SLIP = 0.45
"""For a slip in a word of up to five letters, where the guess is less sure."""
JOINED = 0.4
"""`log in` also searches for `login`."""
SPLIT = 0.5
"""`watertank`, if the vault lacks it, searches for `water` and `tank`."""
VAGUE_WORD = 0.72
WORD_REPEAT = 0.15
"""The power of how often the query has the word."""

# What one occurrence counts in each field, where one in a body of usual length counts 1.
TITLE = 10.0
ALIAS = 10.0
HEADING = 0.3
LINK_TEXT = 6.0
TAG = 5.0
PROPERTY = 4.0
FOLDER = 6.0
LENGTH_EFFECT = 0.9
"""The power of a note's length by which occurrences in its body are divided."""
SATURATION = 7.5
"""The count at which a word earns half of what it can."""

# The first stage, which only picks candidates, saturates sooner.
CANDIDATE_SATURATION = 1.5
CANDIDATE_PRESENCE = 0.25
"""One passage of a very long note may be the answer, so even a faint frequency counts."""

# What the second stage adds.
EARLY = 0.11
"""For a word among the first of the note."""
PASSAGE = 0.58
"""For each word in the best passage."""
NAME_IN_PASSAGE = 0.58
"""For each word in the title or an alias, which counts as if it were in every passage."""
OPENING_PASSAGE = 0.2
NEXT_TO = 0.46
"""For two words that follow one another, as they do in the query."""
SAME_GAP = 0.22
"""The same for two words that the query has further apart."""
NEAR = 0.28
SYNONYM = 1.0

# Labels: a title, alias, heading or link text.
NAME_OVERLAP = 0.6
WHOLE_NAME = 1.4
WHOLE_HEADING = 1.7
WHOLE_LINK_TEXT = 1.2
LIKENESS = 4.0
"""The power of the share of words that a label and the query have in common."""

# The query's stop words.
TITLE_STOP_WORD = 0.38
PHRASING = 0.27
"""For one that the note has, and again for each neighbour that it has there too."""
