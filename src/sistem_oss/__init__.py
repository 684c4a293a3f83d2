"""avlu: a gate for agents' work, vault search, and a score that no model judges."""

__version__ = "0.1.0"
