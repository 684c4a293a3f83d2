"""The Markdown that people and agents write: contracts and reports."""
