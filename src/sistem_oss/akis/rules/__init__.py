"""The rules that need no test run, and their table."""
