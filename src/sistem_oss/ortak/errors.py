"""The error that ends a command with exit code 2."""


class AvluError(Exception):
    """The job could not be done. The message is one line: the cause, the place, what to do."""
