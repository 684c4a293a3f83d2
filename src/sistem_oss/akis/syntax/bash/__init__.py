"""Reads shell commands: parses them, makes every failure count, and finds what they run."""
