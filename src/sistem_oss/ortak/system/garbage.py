"""A pause of the cycle collector, for work that builds millions of objects and no cycles."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def not_collected() -> Iterator[None]:
    """Each sweep walks all that has been built so far, and frees nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
