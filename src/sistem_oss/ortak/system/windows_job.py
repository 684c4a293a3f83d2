"""Windows has no process groups to kill; a Job object holds a tree together instead."""

import sys

if sys.platform == "win32":
    import ctypes
    import subprocess
    import weakref
    from collections.abc import Callable
    from ctypes import wintypes

    CREATE_SUSPENDED = 0x4
    _PROCESS_RIGHTS = 0x0001 | 0x0100 | 0x0800  # terminate, set quota, suspend and resume
    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _kernel.OpenProcess.restype = wintypes.HANDLE

    def adopt(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        """Put a suspended process in a new job, let it run, and return what ends the job.

        It starts suspended so that it cannot have a child before it has joined. Windows ends the
        job when this process dies, however that happens.
        """
        job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        _kernel.SetInformationJobObject(
            job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        handle = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_RIGHTS, False, process.pid))

        def end_tree() -> None:
            _kernel.TerminateJobObject(job, 1)

        weakref.finalize(end_tree, _kernel.CloseHandle, job)
        try:
            if not _kernel.AssignProcessToJobObject(job, handle):
                error = ctypes.WinError(ctypes.get_last_error())
                process.kill()
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        finally:
            _kernel.CloseHandle(handle)
        return end_tree
