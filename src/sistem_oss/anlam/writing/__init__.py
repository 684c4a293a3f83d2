"""Adding a note to a vault. No note is ever changed or deleted."""
