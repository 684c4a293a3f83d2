"""Runs a command, in the checkout or in a copy of it."""
