"""Keeping the node's memory at what it needs, where the C library is glibc."""

import ctypes
import gc
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LIBC = ctypes.CDLL(None)


def share_one_heap() -> None:
    """With a heap for each thread, what one configuration freed would be lost to the next."""
    with suppress(AttributeError):
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand back what loading or a dropped labeler used. A frame's memory is slow to fault in
    again, so from now on that much is kept."""
    gc.collect()
    with suppress(AttributeError):
        _LIBC.malloc_trim(0)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
