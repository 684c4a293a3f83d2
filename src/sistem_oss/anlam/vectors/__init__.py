"""Search by meaning: buying, storing and ranking vectors."""
