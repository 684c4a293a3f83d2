"""The commands that hooks and scripts call."""
