"""Prints the whole speed table, avlu and its peers in one run: `python tests/kiyas/all.py`."""

from itertools import chain

import gate
import measurement_speed
import score
import search_vectors
import search_words
from timing import print_table

if __name__ == "__main__":
    parts = (gate, search_words, search_vectors, measurement_speed, score)
    print_table(chain.from_iterable(part.rows() for part in parts))
