"""What changed in a worktree: raw bytes against a manifest of the base. Paths are bytes."""
