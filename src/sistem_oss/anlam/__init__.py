"""Search over a vault: by words, by meaning, or both."""
