"""The rules `ezber` and `susturma`: shortcuts in the lines that a writer added."""
