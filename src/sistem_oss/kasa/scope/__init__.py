"""Which files of a vault are read, searched and sent, by their place and the owner's settings."""
