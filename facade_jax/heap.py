"""Keeping XLA's scratch memory mapped between calls, where the C library is glibc.

XLA allocates a program's scratch space anew at each call. By default glibc hands it back to the
kernel in between, and the page faults then cost up to as much as the arithmetic.
"""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8
_GROWTH_WORTH_RELEASING = 128 << 20

_libc: ctypes.CDLL | None = None
_last_end = 0


def keep_freed_memory() -> None:
    """Makes glibc keep freed memory for this whole process, which speeds up a model on a CPU.

    The commands do so. In Python it is your choice, since the process then seldom shrinks.
    """
    global _libc
    if platform.libc_ver()[0] == "glibc":
        _libc = ctypes.CDLL(None)
        _libc.sbrk.argtypes, _libc.sbrk.restype = [ctypes.c_ssize_t], ctypes.c_size_t
        _libc.mallopt(_TRIM_THRESHOLD, -1)
        _libc.mallopt(_MMAP_MAX, 0)
        _libc.mallopt(_ARENA_MAX, 1)


def release_stranded_memory() -> None:
    """Call it between runs of a program. It does nothing once the heap has settled.

    An aligned block does not fit in the hole that it left, so the first few runs each take a new
    one. Without this, the abandoned holes add up to seven times the program's needs.
    """
    global _last_end
    if _libc and (end := _libc.sbrk(0)) > _last_end + _GROWTH_WORTH_RELEASING:
        _libc.malloc_trim(0)
        _last_end = end
