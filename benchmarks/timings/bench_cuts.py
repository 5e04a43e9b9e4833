"""Graph cuts."""

import numpy as np
import pytest

from benchmarks.timings import peers
from benchmarks.timings.inputs import eyes, target
from benchmarks.timings.peers import CutProblem
from irisfast import kernels

HEIGHT, WIDTH = 480, 640


def grey_costs(image, percentiles):
    return np.abs(image[..., None] - np.percentile(image, percentiles).astype(np.int32))


def cut(problem):
    return kernels.min_cut(problem.costs, problem.right, problem.down)


def swap(problem):
    return kernels.alpha_beta_swap(problem.costs, problem.right, problem.down)


def same_energy(ours, theirs):
    assert ours[1] == theirs[1]


def energy_within_a_thousandth(ours, theirs):
    assert ours[1] <= 1.001 * theirs[1]


@pytest.mark.parametrize(("weight", "speedup"), [(10, 8), (50, 4)])
def test_min_cut(race, size, weight, speedup):
    problems = [CutProblem.of(grey_costs(image, [30, 80]), weight, weight) for image in eyes(size)]
    race(
        f"min_cut, weight {weight}, {size}",
        cut,
        problems,
        peer=("bkgco", peers.bkgco_cut),
        check=same_energy,
        at_least=target(size, speedup),
    )


@pytest.mark.parametrize("weight", [10, 50])
def test_alpha_beta_swap(race, size, weight):
    problems = [CutProblem.of(grey_costs(image, [1, 30, 80]), weight, weight) for image in eyes(size)]
    race(
        f"alpha_beta_swap, weight {weight}, {size}",
        swap,
        problems,
        peer=("bkgco", peers.bkgco_swap),
        check=energy_within_a_thousandth,
        at_least=target(size, 8),
    )


def noise(weight):
    return CutProblem.of(np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 2)), weight, weight)


def corridor(costs, weight):
    """One path, a pixel wide, that winds through the whole grid."""
    down = np.zeros((HEIGHT - 1, WIDTH))
    down[::2, -1] = down[1::2, 0] = weight
    return CutProblem.of(costs, weight, down)


def empty_corridor():
    costs = np.zeros((HEIGHT, WIDTH, 2))
    costs[0, 0, 1] = costs[-1, 0, 0] = 1000
    return corridor(costs, 100)


def heavy(weight, step):
    # On fewer pixels, since bkgco is too slow on the whole.
    return CutProblem.of(grey_costs(eyes()[0][::step, ::step], [30, 80]), weight, weight)


HARD_CUTS = {
    "noise, weight 30": lambda: noise(30),
    "noise, weight 100": lambda: noise(100),
    "empty corridor": empty_corridor,
    "noisy corridor": lambda: corridor(noise(0).costs, 1000),
    "weight 1000, 320x240": lambda: heavy(1000, 2),
    "weight 2^30, 160x120": lambda: heavy(2**30, 4),
}


@pytest.mark.parametrize("kind", HARD_CUTS)
def test_hard_min_cut(race, kind):
    race(
        f"min_cut, {kind}",
        cut,
        [HARD_CUTS[kind]()],
        peer=("bkgco", peers.bkgco_cut),
        check=same_energy,
        at_least=1,
    )
