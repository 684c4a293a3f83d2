"""Runs a lane's commands, and records how they ended."""
