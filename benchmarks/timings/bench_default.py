"""The default call."""

from functools import partial

import numpy as np
import pytest

from benchmarks.timings import peers, timing
from benchmarks.timings.inputs import SMALL, USUAL, eyes
from benchmarks.timings.segmenting import segment
from irisfast._core import simd

COUNT, BLOCK, ROUNDS = 60, 10, 3
TARGETS = {(USUAL, "avx512"): 8, (SMALL, "avx512"): 8, (USUAL, "avx2"): 4}


@pytest.mark.untracked
@pytest.mark.parametrize("size", [SMALL, USUAL])
def test_in_turns_with_cheshm(figure, size):
    """A few pictures at a time, so that a slow spell of the machine falls on both."""
    images, best = eyes(size, COUNT), simd.active()
    seconds = {name: [] for name in ("cheshm", *simd.supported())}
    try:
        for block in [images[first : first + BLOCK] for first in range(0, len(images), BLOCK)] * ROUNDS:
            seconds["cheshm"] += timing.one_pass(peers.cheshm, block)
            for isa in simd.supported():
                simd.use(isa)
                seconds[isa] += timing.one_pass(partial(segment, "neural"), block)
    finally:
        simd.use(best)
    typical = {name: np.median(np.reshape(each, (ROUNDS, -1)), 0) for name, each in seconds.items()}
    for isa in simd.supported():
        figure(f"default, {size}, {isa}: ms", 1e3 * np.median(typical[isa]))
        speedup = np.median(typical["cheshm"] / typical[isa])
        figure(
            f"default, {size}, {isa}: times faster than cheshm", speedup, at_least=TARGETS.get((size, isa))
        )
