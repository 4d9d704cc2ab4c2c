"""How a process that works through many images takes its memory."""

import ctypes
import platform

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
