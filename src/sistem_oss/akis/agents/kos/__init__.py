"""Runs a lane from its task to its merge: `kos`, `seritler` and `kapat`."""
