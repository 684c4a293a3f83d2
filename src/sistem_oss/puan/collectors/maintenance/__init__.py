"""Bakım: lint findings, invalid skills and stray temporary files."""
