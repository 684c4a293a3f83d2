"""Ranking notes by a query's words."""
