"""The score: what `sistem-puani` measures, how it adds up, and how it is shown."""
