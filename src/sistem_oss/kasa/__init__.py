"""A note vault: its notes, their links, and which of them are live or may be sent."""
