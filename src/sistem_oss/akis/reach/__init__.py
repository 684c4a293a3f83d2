"""What a command reaches: the programs that it starts, and the files that they run."""
