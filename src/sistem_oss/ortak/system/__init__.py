"""Processes, locks and cores: what differs from one operating system to the next."""
