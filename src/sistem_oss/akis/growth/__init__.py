"""Whether a test file only grew."""
