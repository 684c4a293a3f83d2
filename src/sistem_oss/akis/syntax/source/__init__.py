"""Reads source text in any language: tokens, statements, and how tests changed."""
