"""Settings for a process that is irisfast's own: the command, or one of its workers."""

import ctypes
import platform
import sys
import warnings

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # see mallopt(3)
_LARGEST_KEPT_BLOCK, _MOST_KEPT = 32 * 2**20, 2**30  # bytes


def prepare_process() -> None:
    """These reach the whole process, so importing irisfast never calls this."""
    # The decoders' warnings name no file, and a file that cannot be used gets its own error.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Left alone, glibc gives each image-sized array back to the system, and the page faults of the
    # next one take a quarter of the time of a loop over files. Training gains too.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT_BLOCK)
        libc.mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)
