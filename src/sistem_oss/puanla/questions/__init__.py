"""Question sets: reading them, and making them from a vault."""
