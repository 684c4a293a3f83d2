"""Works with coding agents: how each is driven, its hooks, and the lanes of `kos`."""
