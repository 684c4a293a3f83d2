"""The kinds of vault, one module each. `registry` lists them."""
