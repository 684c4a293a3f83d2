"""Finds the user's actual secrets, and takes them out of any text."""
