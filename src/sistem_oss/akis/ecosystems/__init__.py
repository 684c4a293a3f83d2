"""What the gate knows about each language and its tools, one folder a language."""
