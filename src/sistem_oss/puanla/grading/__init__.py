"""What `sistem-karne` works out about each note."""
