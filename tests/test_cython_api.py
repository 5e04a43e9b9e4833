"""Compiles the example client against the installed package, and compares it with the Python kernels."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from irisfast import ArgumentError, Ellipse, kernels
from irisfast.synthetic import Scene, render

SOURCE = Path(__file__).parents[1] / "examples" / "cython_client" / "client.pyx"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    shutil.copy(SOURCE, folder)
    command = [sys.executable, "-m", "Cython.Build.Cythonize", "--inplace", SOURCE.name]
    subprocess.run(command, cwd=folder, env=os.environ | {"CFLAGS": "-O0 -g0"}, check=True)
    library = folder / f"client{sysconfig.get_config_var('EXT_SUFFIX')}"
    spec = importlib.util.spec_from_file_location("client", library)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def grid(height, width):
    rng = np.random.default_rng([height, width])
    shapes = (height, width, 2), (height, width - 1), (height - 1, width)
    return [rng.integers(0, 100, shape, np.int32) for shape in shapes]


def test_min_cut_from_many_threads(client):
    problems = [grid(*shape) for shape in [(1, 1), (1, 90), (90, 1), (200, 7), (60, 70), (130, 150)] * 4]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda problem: client.min_cut(*problem), problems))
    for problem, result in zip(problems, results, strict=True):
        np.testing.assert_equal(result, kernels.min_cut(*problem))


def test_svdd_decision(client):
    rng = np.random.default_rng(0)
    arguments = rng.normal(size=(101, 13)), rng.normal(size=(9, 13)), rng.dirichlet(np.ones(9)), 0.05, -0.6
    np.testing.assert_array_equal(client.svdd_decision(*arguments), kernels.svdd_decision(*arguments))


def test_hough_votes_add_up_at_the_pupil(client):
    edges = kernels.edge_points(render(Scene(width=161, height=121, iris_radius=50)).image, 8)
    votes = client.hough_votes(edges, 121, 161, np.float32([18, 19, 20]))
    expected = sum(kernels.hough_accumulator(edges, (121, 161), radius) for radius in (18, 19, 20))
    np.testing.assert_allclose(votes, expected, rtol=1e-5)
    assert np.unravel_index(votes.argmax(), votes.shape) == pytest.approx((60, 80), abs=1)


def test_fit_ellipse(client):
    true = Ellipse(40, 30, 20, 12, 0.5)
    points = true.points(np.linspace(0, 5, 30))
    assert client.fit_ellipse(points) == pytest.approx(asdict(true))
    points[3] += 9
    assert client.fit_ellipse(points, 1.0 * (np.arange(30) != 3)) == pytest.approx(asdict(true))
    assert client.fit_ellipse(points[:4]) is None


def test_bad_input_raises_through_the_nogil_block(client):
    costs, right, down = grid(4, 5)
    with pytest.raises(ArgumentError, match="negative"):
        client.min_cut(costs, -right, down)
    with pytest.raises(ArgumentError, match="rows contains NaN"):
        client.svdd_decision(np.full((2, 3), np.nan), np.ones((1, 3)), np.ones(1), 1, 0)
    with pytest.raises(ArgumentError, match="votes is empty"):
        client.hough_votes(np.ones((5, 2), np.float32), 0, 4, np.float32([3]))
    with pytest.raises(ArgumentError, match="points contains NaN or infinity"):
        client.fit_ellipse(np.full((6, 2), np.inf))
