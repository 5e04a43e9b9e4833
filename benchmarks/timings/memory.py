"""The memory that a call needs, native allocations included. Linux with glibc only."""

import ctypes
import platform
from pathlib import Path

AVAILABLE = platform.libc_ver()[0] == "glibc"
LARGEST_LEARNED_BLOCK = 31 << 20
SET_THP_DISABLE = 41  # see prctl(2)
RESET_PEAK = "5"  # see clear_refs in proc(5)


def settle_allocator():
    """Puts glibc's heap in the state that a long-running process reaches.

    It gives freed memory back to the system until it has once freed a larger block (mallopt(3)).
    Page faults would otherwise make a time depend on which benchmarks ran before it.
    """
    bytes(LARGEST_LEARNED_BLOCK)


def _status(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


def peak_megabytes(call):
    """How far resident memory rises during `call`, its result included and paged-in code left out."""
    if not AVAILABLE:
        return None
    # Otherwise the call could reuse freed memory that is still resident.
    libc = ctypes.CDLL(None)
    libc.malloc_trim(0)
    # Huge pages would round the result to 2 MB.
    libc.prctl(SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    Path("/proc/self/clear_refs").write_text(RESET_PEAK)
    before = _status("VmRSS") - _status("RssFile")
    try:
        _result = call()
    finally:
        libc.prctl(SET_THP_DISABLE, *map(ctypes.c_ulong, (0, 0, 0, 0)))
    return max(_status("VmHWM") - _status("RssFile") - before, 0) / 1e6
