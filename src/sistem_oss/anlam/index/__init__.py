"""The word index on disk, and how it follows the vault."""
