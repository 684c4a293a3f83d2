"""Keeps secrets from an agent's model: masks them in output, and refuses plain reads."""
