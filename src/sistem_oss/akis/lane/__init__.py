"""A lane: its job directory, what changed in it, and its verdict."""
