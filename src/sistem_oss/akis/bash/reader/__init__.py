"""The parts of `command_reader`."""
