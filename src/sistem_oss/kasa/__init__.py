"""A note vault: its notes, their links, and which of them are open, local or hidden."""
