"""Shows a result in a terminal and as a web page."""
