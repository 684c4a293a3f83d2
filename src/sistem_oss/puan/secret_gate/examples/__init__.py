"""Tells placeholders and documentation examples from the real thing."""
