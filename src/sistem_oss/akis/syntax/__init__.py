"""Readers of text, which know no one language's tools."""
