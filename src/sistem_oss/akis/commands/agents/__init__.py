"""Commands that set agents to work."""
