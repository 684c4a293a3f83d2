"""What the writer changed, and what kind of file each change is."""
