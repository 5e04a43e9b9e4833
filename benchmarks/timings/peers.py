"""Other libraries, each on one thread and called the quickest way that its documentation gives."""

from dataclasses import dataclass

import bkgco
import numpy as np
from cheshm.limbus_detectors.daugman import active_contour
from cheshm.pupil_detectors import PuRe

# Of the limbus, in pixels of a picture 640 wide.
LIMBUS_RADII = (70, 150)


def cheshm(image, radii=None, **pupil_options):
    """The pupil and the limbus as cheshm returns them, or None. It makes no mask."""
    low, high = radii or np.multiply(LIMBUS_RADII, image.shape[1] / 640)
    pupil = PuRe.detect_pupil(image, **pupil_options)
    limbus = pupil and active_contour.detect_limbus(image, pupil["center"], r_min=low, r_max=high)
    return limbus and (pupil, limbus)


@dataclass(frozen=True)
class CutProblem:
    """One Potts energy, laid out beforehand both for irisfast and for bkgco."""

    costs: np.ndarray
    right: np.ndarray
    down: np.ndarray
    edges: np.ndarray
    capacities: np.ndarray
    padded_weights: tuple[np.ndarray, np.ndarray]
    dtype: type
    """bkgco's quicker 32-bit arithmetic, wherever it cannot overflow."""

    @classmethod
    def of(cls, costs, right, down):
        height, width, _ = costs.shape
        costs = np.ascontiguousarray(costs, np.int32)
        right = np.full((height, width - 1), right, np.int32)
        down = np.full((height - 1, width), down, np.int32)
        node = np.arange(height * width, dtype=np.int32).reshape(height, width)
        pairs = np.stack([node[:, :-1], node[:, 1:]], -1), np.stack([node[:-1], node[1:]], -1)
        weights = np.concatenate([right.ravel(), down.ravel()])
        edges = np.concatenate([pair.reshape(-1, 2) for pair in pairs])[weights > 0]
        fits = weights.max() <= bkgco.MAX_ENERGY_TERM and costs.sum((0, 1), np.int64).max() < 2**31
        dtype = np.int32 if fits else np.int64
        capacities = np.repeat(weights[weights > 0, None], 2, axis=1).astype(dtype)
        padded = np.pad(down, ((0, 1), (0, 0))), np.pad(right, ((0, 0), (0, 1)))
        return cls(costs, right, down, edges, capacities, padded, dtype)


def bkgco_cut(problem):
    with bkgco.BKGraph(len(problem.edges), problem.dtype) as graph:
        graph.add_tweights(problem.costs.reshape(-1, 2))
        graph.add_edges(problem.edges, problem.capacities)
        energy = graph.maxflow()
        return graph.get_segments(), energy


def bkgco_swap(problem):
    height, width, count = problem.costs.shape
    with bkgco.GCO.grid((height, width), count, problem.dtype) as graph:
        graph.set_data_cost(problem.costs)
        graph.set_smooth_cost_vh(1 - np.eye(count, dtype=np.int32), *problem.padded_weights)
        energy = graph.swap()
        return graph.get_labeling(), energy
