"""Times a call over many inputs, beside a peer."""

import itertools
import time
from dataclasses import dataclass, field

import numpy as np

from irisfast._core import simd

# Each call gets about this long, and always at least one pass over its inputs.
SECONDS = 0.1
MOST_PASSES = 30
# Slower instruction sets are timed on this many inputs.
OTHER_ISA_INPUTS = 24


@dataclass
class Timing:
    """Seconds for each input, as the median over the passes."""

    results: list
    seconds: np.ndarray
    peer_seconds: np.ndarray | None = None
    isa_seconds: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def median(self):
        return float(np.median(self.seconds))

    def speedup(self, isa=None):
        """The median over the inputs of the peer's time over ours. None if either was not timed."""
        ours = self.isa_seconds.get(isa) if isa else self.seconds
        if ours is None or self.peer_seconds is None:
            return None
        return float(np.median(self.peer_seconds[: len(ours)] / ours))


def one_pass(call, inputs, results=None):
    seconds = []
    for item in inputs:
        start = time.perf_counter()
        result = call(item)
        seconds.append(time.perf_counter() - start)
        if results is not None:
            results.append(result)
        # Freed before the next call, as in a loop that streams its results.
        del result
    return seconds


def passes_for(first_pass, least=1):
    return int(np.clip(SECONDS / sum(first_pass), least, MOST_PASSES))


def time_call(call, inputs, results=None):
    """Seconds for each input. The first pass is a warm-up, unless it is too slow to repeat."""
    first = one_pass(call, inputs, results)
    if sum(first) > 3 * SECONDS:
        return np.array(first)
    return np.median([one_pass(call, inputs) for _ in range(passes_for(first))], axis=0)


def time_benchmark(benchmark, call, inputs, least_passes):
    """The same through pytest-benchmark, which keeps each call's time as a round."""
    results = []
    passes = passes_for(one_pass(call, inputs, results), least_passes)
    items = itertools.cycle(inputs)
    benchmark.pedantic(call, setup=lambda: ((next(items),), {}), rounds=passes * len(inputs))
    return Timing(results, np.median(np.reshape(benchmark.stats.stats.data, (passes, -1)), axis=0))


def time_other_isas(call, inputs):
    active, seconds = simd.active(), {}
    try:
        for name in simd.supported()[: simd.supported().index(active)]:
            simd.use(name)
            seconds[name] = time_call(call, inputs[:OTHER_ISA_INPUTS])
    finally:
        simd.use(active)
    return seconds
