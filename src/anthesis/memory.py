"""How a process that works through many images takes its memory, and how much."""

import atexit
import ctypes
import gc
import platform
import re
import resource
from pathlib import Path

# From glibc's malloc.h.
_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8
_MOST_IDLE_BYTES = 512 * 2**20


def reuse_freed_memory() -> None:
    """Call before any thread starts. It does nothing where the C library is not glibc.

    glibc hands each large block back to the kernel, which then clears a new one for the next
    image, page by page. That was a tenth of a night's CPU time.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_MMAP_MAX, 0)
    mallopt(_TRIM_THRESHOLD, _MOST_IDLE_BYTES)
    mallopt(_ARENA_MAX, 1)  # a thread's own arena holds no block over 64 MB


def peak_memory_mb() -> float:
    """Of this process. On Linux `getrusage` would start from the peak of its parent."""
    status = Path("/proc/self/status")
    if status.exists() and (kib := re.search(rb"VmHWM:\s*(\d+)", status.read_bytes())):
        return int(kib[1]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # bytes, on macOS


def skip_last_collection() -> None:
    """At exit Python searches every library's objects for garbage, which takes 0.2 s or more."""
    atexit.register(gc.freeze)
