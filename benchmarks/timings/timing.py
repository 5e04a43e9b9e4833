"""Times a call over many inputs, beside a peer."""

import itertools
import time
from dataclasses import dataclass, field

import numpy as np

from irisfast._core import simd

# Each call gets about this long, and always at least one pass over its inputs.
SECONDS = 0.1
MOST_PASSES = 30
# Enough for the median to drop a pass that met memory which a virtual machine had yet to back.
STEADY_PASSES = 5
TOO_SLOW_TO_REPEAT = 1.0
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


def passes_for(first_pass, least):
    return int(np.clip(SECONDS / sum(first_pass), least, MOST_PASSES))


def time_call(call, inputs, results=None):
    """Seconds for each input, after a warm-up pass unless that is too slow to repeat."""
    first = one_pass(call, inputs, results)
    if sum(first) > TOO_SLOW_TO_REPEAT:
        return np.array(first)
    second = one_pass(call, inputs)
    more = passes_for(second, least=0)
    return np.median([one_pass(call, inputs) for _ in range(more)] or [second], axis=0)


def time_benchmark(benchmark, call, inputs, least_passes):
    """The same through pytest-benchmark, which keeps each call's time as a round."""
    results = []
    one_pass(call, inputs, results)
    # A pass that keeps its results leaves the next one untouched memory to fault in.
    second = one_pass(call, inputs)
    passes = passes_for(second, max(least_passes, STEADY_PASSES if sum(second) < TOO_SLOW_TO_REPEAT else 1))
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
