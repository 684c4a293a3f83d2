"""The base's tests, and what a later run owes them."""
