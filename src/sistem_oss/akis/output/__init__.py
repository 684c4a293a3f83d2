"""Renders a verdict: for people and agents, for programs, and for GitHub."""
