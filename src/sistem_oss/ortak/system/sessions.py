"""Ends a POSIX session: a process that was started as its leader, and all that it started.

The runner's watcher also runs this file as a script, so it imports nothing of avlu.
"""

import contextlib
import os
import signal
import sys

if sys.platform != "win32":

    def end_group(leader: int) -> None:
        # macOS answers EPERM for a group that holds only zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)

    def end_session(leader: int) -> None:
        """On Linux this includes programs that make a group of their own, as `timeout` does."""
        end_group(leader)
        for name in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
            with contextlib.suppress(OSError):
                if os.getsid(int(name)) == leader:
                    end_group(os.getpgid(int(name)))

    if __name__ == "__main__":
        end_session(int(sys.argv[1]))
