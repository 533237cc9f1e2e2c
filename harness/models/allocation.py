"""Spares a CPU the page faults of memory that is freed and then taken again."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
# The second is the most that glibc allows.
_MOST_KEPT, _LARGEST_KEPT = 2**30, 2**25


def keep_freed_memory() -> None:
    """By default glibc gives each layer's activations and gradients back to the system."""
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        set_option(_MMAP_THRESHOLD, _LARGEST_KEPT)
        set_option(_TRIM_THRESHOLD, _MOST_KEPT)
