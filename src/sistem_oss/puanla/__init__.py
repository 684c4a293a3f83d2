"""Measures search over a vault: question sets, results, and the quality of notes."""
