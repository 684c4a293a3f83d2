"""What one of avlu's commands does before it imports anything else."""

import os
import signal
import sys


def prepare() -> None:
    if sys.platform != "win32" and sys.getfilesystemencoding() == "ascii":
        # In the C locale Python could neither print nor open a Turkish file name.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Until `cli.run` takes over there is nothing to clean up, and so no need for a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
