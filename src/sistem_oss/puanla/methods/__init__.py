"""The search methods that can be measured."""
