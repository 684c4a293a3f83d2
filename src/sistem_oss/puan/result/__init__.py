"""A result: its shape, its arithmetic, and the checks against stored ones."""
