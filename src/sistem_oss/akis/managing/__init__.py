"""What an orchestrator does to a lane: open it, move its base, and approve files."""
