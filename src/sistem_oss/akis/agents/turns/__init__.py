"""The hooks of `kur`, which judge each turn of an agent in the person's own checkout."""
