"""Python's runners. Their reporters are in `veri/python_reporter`."""
