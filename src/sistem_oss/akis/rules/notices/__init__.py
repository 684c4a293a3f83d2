"""Places that a reviewer should look at, as far as the text alone shows them."""
