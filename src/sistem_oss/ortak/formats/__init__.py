"""Readers of the file formats that several parts share."""
