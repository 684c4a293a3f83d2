"""One module for each source of values. Only these touch git, the disk or other programs."""
