"""What one of avlu's commands does before it imports anything else."""

import gc
import os
import signal
import sys


def prepare() -> None:
    # The default, 700, makes Python sweep dozens of times while it imports, and free nothing.
    gc.set_threshold(50_000)
    if sys.platform != "win32" and sys.getfilesystemencoding() == "ascii":
        # In the C locale Python could neither print nor open a Turkish file name.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Until `cli.run` takes over there is nothing to clean up, and so no need for a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
