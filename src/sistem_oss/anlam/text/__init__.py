"""From a note's text to words, passages and snippets."""
