import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from irisfast import kernels
from irisfast._core import simd
from irisfast.errors import ArgumentError

INT32_MAX = 2**31 - 1
# Both sides of each change of lane width.
WEIGHTS = [0, 1, 7, 50, 120, 121, 3000]
seeds = st.integers(0, 2**32 - 1)


def energy_of(labels, costs, right, down):
    paid = np.take_along_axis(costs, labels[..., None].astype(int), 2)
    parts = paid, right[labels[:, 1:] != labels[:, :-1]], down[labels[1:] != labels[:-1]]
    return sum(int(part.sum(dtype=np.int64)) for part in parts)


def scipy_cut(costs, right, down):
    """The minimum cut with the fewest pixels on the sink's side."""
    height, width, _ = costs.shape
    node = np.arange(height * width).reshape(height, width)
    source, sink = np.full_like(node, node.size), np.full_like(node, node.size + 1)
    gain = costs[..., 1] - costs[..., 0]
    arcs = [(source, node, gain.clip(0)), (node, sink, (-gain).clip(0))]
    for a, b, weight in ((node[:, :-1], node[:, 1:], right), (node[:-1], node[1:], down)):
        arcs += [(a, b, weight), (b, a, weight)]
    tails, heads, capacities = (np.concatenate([arc[i].ravel() for arc in arcs]) for i in range(3))
    graph = csr_array((capacities, (tails, heads)), shape=(node.size + 2,) * 2, dtype=np.int32)
    flow = maximum_flow(graph, node.size, node.size + 1)
    reaches_sink = breadth_first_order((graph - flow.flow > 0).T, node.size + 1, return_predecessors=False)
    return np.isin(node, reaches_sink), int(flow.flow_value) + int(costs.min(2).sum())


def random_problem(seed, height, width, labels, weight):
    rng = np.random.default_rng(seed)
    blur = rng.choice([0, 1, 4])
    field = gaussian_filter(rng.normal(size=(height, width, labels)), (blur, blur, 0))
    costs = field * (1 + 3 * blur) * rng.choice([1, 10, weight + 1, 5 * weight + 1])
    absent, varied = rng.choice([0, 0.1, 0.5]), rng.integers(2)

    def weights(*shape):
        values = rng.integers(0, weight + 1, shape) if varied else np.full(shape, weight)
        return (values * (rng.random(shape) >= absent)).astype(np.int32)

    return costs.astype(np.int32), weights(height, width - 1), weights(height - 1, width)


def assert_exact(problem):
    labels, energy = kernels.min_cut(*problem)
    expected_labels, expected_energy = scipy_cut(*problem)
    assert energy == expected_energy
    np.testing.assert_array_equal(labels, expected_labels)


@given(seeds, st.integers(1, 40), st.integers(1, 140), st.sampled_from(WEIGHTS))
def test_min_cut_matches_scipy(isa, seed, height, width, weight):
    assert_exact(random_problem(seed, height, width, 2, weight))


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 900), (900, 1), (300, 3), (64, 64), (65, 129)])
@pytest.mark.parametrize("weight", [0, 9, 500])
def test_min_cut_on_thin_grids_and_whole_vectors(isa, shape, weight):
    assert_exact(random_problem(weight, *shape, 2, weight))


@pytest.mark.parametrize("weight", [120, 7_895_160, 7_895_161, INT32_MAX // 5])
def test_min_cut_at_the_limit_of_each_lane_width(isa, weight):
    # Scaling an energy keeps its minima, so a small twin is the oracle.
    rng = np.random.default_rng(weight)
    costs = rng.choice([0, 0, 1, 5], (30, 70, 2)).astype(np.int32)
    right, down = np.ones((30, 69), np.int32), np.ones((29, 70), np.int32)
    expected_labels, expected_energy = scipy_cut(costs, right, down)
    labels, energy = kernels.min_cut(costs * weight, right * weight, down * weight)
    assert energy == expected_energy * weight
    np.testing.assert_array_equal(labels, expected_labels)


@given(seeds, st.sampled_from([(1, 7), (2, 4), (3, 3), (4, 2)]), st.sampled_from([3, 2**29, INT32_MAX]))
def test_min_cut_matches_brute_force_near_the_int32_limit(isa, seed, shape, weight):
    rng = np.random.default_rng(seed)
    height, width = shape
    costs = rng.choice([-INT32_MAX - 1, 0, 1, 2**30, INT32_MAX - 1, INT32_MAX], (*shape, 2)).astype(np.int32)
    right = rng.choice([0, weight // 3, weight - 1, weight], (height, width - 1)).astype(np.int32)
    down = rng.choice([0, weight // 3, weight - 1, weight], (height - 1, width)).astype(np.int32)
    every = np.array(list(itertools.product([0, 1], repeat=height * width))).reshape(-1, *shape)
    labels, energy = kernels.min_cut(costs, right, down)
    assert energy == energy_of(labels, costs, right, down)
    assert energy == min(energy_of(candidate, costs, right, down) for candidate in every)


def test_min_cut_finds_the_bottleneck_of_a_winding_corridor(isa):
    height, width = 41, 70
    costs = np.zeros((height, width, 2), np.int32)
    costs[0, 0, 1] = costs[-1, -1, 0] = 1000
    right, down = np.full((height, width - 1), 90, np.int32), np.zeros((height - 1, width), np.int32)
    down[::2, -1] = down[1::2, 0] = 90
    right[20, 30] = 89
    labels, energy = kernels.min_cut(costs, right, down)
    assert energy == 89
    np.testing.assert_array_equal(labels.ravel(), np.arange(labels.size) > 20 * width + 30)


def best_swap(labels, pair, costs, right, down):
    moving = np.isin(labels, pair)
    inner = right * (moving[:, 1:] & moving[:, :-1]), down * (moving[1:] & moving[:-1])
    choice, _ = scipy_cut(costs[..., pair] * moving[..., None], *inner)
    return np.where(moving, np.take(pair, choice), labels)


@given(
    seeds,
    st.integers(1, 24),
    st.integers(1, 70),
    st.sampled_from([1, 2, 3, 3, 4, 7]),
    st.sampled_from(WEIGHTS),
)
def test_swap_ends_where_no_swap_helps(isa, seed, height, width, count, weight):
    problem = random_problem(seed, height, width, count, weight)
    labels, energy = kernels.alpha_beta_swap(*problem)
    assert energy == energy_of(labels, *problem)
    for pair in itertools.combinations(range(count), 2):
        assert energy_of(best_swap(labels, pair, *problem), *problem) == energy


@given(seeds, st.sampled_from(WEIGHTS))
def test_swap_improves_its_start_and_keeps_a_settled_one(seed, weight):
    problem = random_problem(seed, 30, 20, 3, weight)
    start = np.random.default_rng(seed).integers(0, 3, (30, 20), np.uint8)
    before = start.copy()
    labels, energy = kernels.alpha_beta_swap(*problem, labels=start)
    assert energy <= energy_of(start, *problem)
    np.testing.assert_array_equal(start, before)
    np.testing.assert_array_equal(kernels.alpha_beta_swap(*problem, labels=labels)[0], labels)


def test_swap_stays_in_the_local_minimum_that_it_starts_from():
    # Only a move among three labels at once would help.
    costs = np.array([[[0, 99, 1], [99, 0, 1]]], np.int32)
    problem = costs, np.array([[10]], np.int32), np.zeros((0, 2), np.int32)
    assert kernels.alpha_beta_swap(*problem, labels=np.array([[0, 1]], np.uint8))[1] == 10
    assert kernels.alpha_beta_swap(*problem, labels=np.array([[2, 2]], np.uint8))[1] == 2


def test_swap_handles_the_int32_limit_and_the_most_labels(isa):
    wanted = np.array([[0, 255, 17], [255, 128, 3]])
    costs = np.where(np.arange(256) == wanted[..., None], -INT32_MAX - 1, INT32_MAX).astype(np.int32)
    problem = costs, np.full((2, 2), 2**29, np.int32), np.full((1, 3), 2**29, np.int32)
    labels, energy = kernels.alpha_beta_swap(*problem)
    np.testing.assert_array_equal(labels, wanted)
    assert energy == energy_of(wanted, *problem)


@pytest.mark.parametrize("weight", [8, 2000])
def test_swap_is_the_same_on_every_instruction_set(use_isa, weight):
    problem = random_problem(5, 90, 150, 4, weight)
    results = []
    for name in simd.supported():
        use_isa(name)
        results.append(kernels.alpha_beta_swap(*problem)[0])
    assert len(np.unique(results[0])) > 1
    assert all(np.array_equal(labels, results[0]) for labels in results)


def test_any_strides_are_accepted():
    problem = random_problem(1, 20, 50, 2, 7)
    assert kernels.min_cut(*map(np.asfortranarray, problem))[1] == kernels.min_cut(*problem)[1]


@pytest.mark.parametrize("solve", [kernels.min_cut, kernels.alpha_beta_swap])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"costs": np.zeros((3, 4), np.int32)}, "costs must have 3 dimensions"),
        ({"costs": np.zeros((3, 4, 2))}, "costs must have dtype int32"),
        ({"costs": np.zeros((0, 4, 2), np.int32)}, "costs is empty"),
        ({"costs": np.zeros((3, 4, 257), np.int32)}, "labels"),
        ({"right": np.zeros((3, 4), np.int32)}, r"right must have shape \(3, 3\)"),
        ({"down": np.zeros((3, 4), np.int32)}, r"down must have shape \(2, 4\)"),
        ({"right": np.full((3, 3), -1, np.int32)}, "negative"),
        ({"down": np.full((2, 4), -INT32_MAX - 1, np.int32)}, "negative"),
    ],
)
def test_bad_problems_name_the_cause(solve, change, message):
    problem = dict(zip(("costs", "right", "down"), random_problem(0, 3, 4, 2, 5), strict=True))
    with pytest.raises(ArgumentError, match=message):
        solve(**problem | change)


@pytest.mark.parametrize(
    ("start", "message"), [(np.full((3, 4), 3, np.uint8), "below 3"), (np.zeros((4, 3), np.uint8), "shape")]
)
def test_bad_starting_labels_name_the_cause(start, message):
    with pytest.raises(ArgumentError, match=message):
        kernels.alpha_beta_swap(*random_problem(0, 3, 4, 3, 5), labels=start)
