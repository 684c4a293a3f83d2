"""`--baslat`: finds what a repository and its owner already have, and writes `avlu.toml`."""
