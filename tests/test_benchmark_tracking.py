"""The rule that tells a slowdown from noise, on simulated timings."""

import runpy
from collections import defaultdict
from pathlib import Path

import numpy as np

compare = runpy.run_path(Path(__file__).parents[1] / "benchmarks/timings/compare.py")
TESTS = [f"test_{i}" for i in range(50)]


class SimulatedBuild:
    """Rounds jitter by 2 %, and one in five is disturbed by up to a factor of two."""

    def __init__(self, seed, slower=(), tests=TESTS):
        self.rng, self.slower, self.tests = np.random.default_rng(seed), slower, tests
        self.seconds = defaultdict(list)

    def time(self, tests):
        for test in tests or self.tests:
            noise = self.rng.normal(1, 0.02) * (self.rng.uniform(1, 2) if self.rng.random() < 0.2 else 1)
            self.seconds[test].append(noise * (1.25 if test in self.slower else 1))


def test_noise_alone_raises_no_alarm():
    for seed in range(20):
        assert compare["time_in_turn"](SimulatedBuild(seed), SimulatedBuild(100 + seed)) == []


def test_slowdowns_of_a_quarter_are_caught():
    slower = TESTS[:10]
    found = [
        compare["time_in_turn"](SimulatedBuild(seed), SimulatedBuild(100 + seed, slower))
        for seed in range(20)
    ]
    assert all({*each} <= {*slower} for each in found)
    assert np.mean([len(each) for each in found]) >= 9.5


def test_a_benchmark_that_the_base_lacks_is_not_a_slowdown():
    assert compare["time_in_turn"](SimulatedBuild(0, tests=TESTS[1:]), SimulatedBuild(1, TESTS[:1])) == []
