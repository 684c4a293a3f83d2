"""The record of the base, and how the disk and git differ from it."""
