"""The core's inference, against exact integer arithmetic."""

import dataclasses

import numpy as np
import pytest
from oracles import level_at
from scipy.ndimage import map_coordinates

from irisfast import ArgumentError, Ellipse, Window
from irisfast._core import simd
from irisfast._core.network import Network, find_candidates, fit_outlines, paint_maps, snap_pupil
from irisfast.models import shipped_model
from irisfast.models.network import OUTPUT, SAME, StoredLayer, read_layers
from irisfast.synthetic import Scene, render

WHOLE = Window(0, 0, 1)
CASES = [("locator", (96, 128)), ("locator", (48, 80)), ("locator", (16, 16)), ("segmenter", (128, 128))]


def eye(shape):
    return render(Scene(height=shape[0], width=shape[1], iris_radius=0.35 * shape[0])).image


@pytest.mark.parametrize(("name", "shape"), CASES)
def test_instruction_sets_give_the_same_bits(use_isa, name, shape):
    network = Network(read_layers(shipped_model("neural"), name))
    grey = np.random.default_rng(0).integers(0, 256, (150, 170), np.uint8)
    results = []
    for isa in simd.supported():
        use_isa(isa)
        results.append(network(grey, Window(-3.2, 4.7, 1.3), shape)[-1])
    assert results[0].std() > 0
    for result in results[1:]:
        np.testing.assert_array_equal(result, results[0])


def layer(kind, source, weights, scale=1.0, bias=0.0):
    outputs = len(weights)
    scales, biases = np.full(outputs, scale, np.float32), np.full(outputs, bias, np.float32)
    return StoredLayer(kind, source, 0, 1.0, weights.astype(np.int8), scales, biases)


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    "quad", [(63, 63, 63, 63), (16, 16, 16, 16), (17, 16, 0, 0), (0, 0, 33, 0), (32, -32, 0, 1)]
)
def test_the_largest_products_do_not_saturate(isa, quad, sign):
    all_255 = layer(SAME, 0, np.zeros((64, 4, 3, 3)), bias=1000)
    weights = np.tile(sign * np.array(quad), (16, 16))[..., None, None]
    (out,) = Network([all_255, layer(OUTPUT, 1, weights)])(eye((18, 22)), WHOLE, (18, 22))
    np.testing.assert_array_equal(out, np.full((16, 9, 11), 255 * weights[0].sum()))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": 7}, "unknown kind"),
        ({"source": 1}, "no such source"),
        ({"unit": 0.0}, "scale out of range"),
        ({"weights": np.full((16, 4, 3, 3), 64, np.int8)}, "seven bits"),
        ({"weights": np.zeros((16, 4, 2, 3), np.int8)}, "wrong shape"),
        ({"bias": np.zeros(3, np.float32)}, "wrong shape"),
    ],
)
def test_bad_layers_are_refused(change, cause):
    with pytest.raises(ArgumentError, match=cause):
        Network([dataclasses.replace(layer(SAME, 0, np.zeros((16, 4, 3, 3))), **change)])


def depth(ellipse, x, y):
    return (1 - level_at(ellipse, x, y)) * ellipse.radius


PUPIL, IRIS = Ellipse(30.3, 33.1, 9, 7, 0.5), Ellipse(31.6, 32.2, 23, 19, -0.3)
CELLS = Window(0, 0, 1)


def ideal_maps():
    y, x = np.mgrid[:64, :64]
    opening = np.minimum(y - 18.5 - 0.01 * (x - 30) ** 2, 47.2 - y)
    smooth = [depth(PUPIL, x, y), depth(IRIS, x, y), np.minimum(depth(IRIS, x, y), opening), opening]
    return 3 * np.concatenate(
        [smooth, np.random.default_rng(0).normal(-0.5, 0.5, (8, 64, 64))], dtype=np.float32
    )


def test_outlines_are_read_to_a_fraction_of_a_cell():
    pupil, iris, lids, _ = fit_outlines(ideal_maps(), CELLS, 48)
    directions, x = np.linspace(0, 6, 20), np.linspace(10, 53, 9)
    np.testing.assert_allclose(pupil.points(directions), PUPIL.points(directions), atol=0.05)
    np.testing.assert_allclose(iris.points(directions), IRIS.points(directions), atol=0.05)
    np.testing.assert_allclose(
        [lids.upper(x), lids.lower(x)], [18.5 + 0.01 * (x - 30) ** 2, 47.2 + 0 * x], atol=0.05
    )


def test_outlines_are_placed_by_the_window():
    window = Window(10, -5, 2.5)
    (*ellipses, lids, _), placed = (fit_outlines(ideal_maps(), each, 48) for each in (CELLS, window))
    expected = *map(window.ellipse_to_input, ellipses), window.eyelids_to_input(lids)
    for one, other in zip(placed, expected, strict=False):
        np.testing.assert_allclose(dataclasses.astuple(one), dataclasses.astuple(other), atol=1e-9)


def test_flat_maps_have_no_outlines():
    assert fit_outlines(np.full((12, 64, 64), -5, np.float32), CELLS, 48) is None


@pytest.mark.parametrize("window", [Window(10, -40, 3.7), Window(90.5, 70, 0.8), Window(-200, -180, 9)])
def test_painting_enlarges_the_maps_bilinearly(isa, window):
    maps = ideal_maps()
    pupil, iris = window.ellipse_to_input(PUPIL), window.ellipse_to_input(IRIS)
    grey = np.random.default_rng(0).integers(0, 256, (201, 303), np.uint8)
    part, top, left = paint_maps(maps, window, pupil, iris, grey)
    labels = np.zeros_like(grey)
    labels[top : top + len(part), left : left + part.shape[1]] = part

    y, x = np.mgrid[:201, :303]
    cells = np.array([y - window.y, x - window.x]) / window.step
    fine = maps[4:].reshape(2, 2, 2, 64, 64).transpose(0, 3, 1, 4, 2).reshape(2, 128, 128)
    lash, glint = (map_coordinates(each, 2 * cells + 0.5, order=1, mode="nearest") for each in fine)
    hidden = map_coordinates(maps[2], cells, order=1, mode="nearest") <= 0
    expected = np.select(
        [hidden, depth(pupil, x, y) > 0, grey >= 250, np.maximum(lash, glint) <= 0, glint > lash],
        [0, 2, 4, 1, 4],
        3,
    )
    assert set(np.unique(expected)) == {0, 1, 2, 3, 4}
    assert (labels != expected).sum() <= 2


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("share", [0.01, 0.3, 1])
def test_maps_that_are_not_finite_do_no_harm(isa, odd, share):
    maps = ideal_maps()
    maps[np.random.default_rng(0).random(maps.shape) < share] = odd
    for ellipse in (fit_outlines(maps, CELLS, 48) or [])[:2]:
        assert np.isfinite(dataclasses.astuple(ellipse)).all()
    painted = paint_maps(maps, Window(0, 0, 1), PUPIL, IRIS, np.zeros((64, 64), np.uint8))
    assert painted is None or painted[0].max() <= 4


def test_weighing_counts_the_doubtful_cells(isa):
    maps = (ideal_maps() + np.random.default_rng(0).normal(0, 2, (12, 64, 64))).astype(np.float32)[:, :, :61]
    y, x = np.mgrid[:64, :61]
    pupil, iris, _, areas = fit_outlines(maps, Window(10, -5, 2), 48)
    in_pupil, in_iris = (depth(each, 10 + 2 * x, -5 + 2 * y) > 0 for each in (pupil, iris))
    expected = [
        *(abs(maps[:2]) < 2),
        (maps[0] > 0) != in_pupil,
        (maps[1] > 0) != in_iris,
        (maps[2] > 0) & in_iris,
        (maps[2] > 0) & in_pupil,
    ]
    assert areas == pytest.approx([4 * each.sum() for each in expected], abs=4)


def test_candidates_are_distinct_and_in_order():
    y, x = np.mgrid[:12, :16]
    left = x < 8
    cx, cy, radius = np.where(left, 3.3, 12.4), np.where(left, 5.2, 6.1), np.where(left, 2.0, 1.5)
    score = np.where(left, 1, 3) - np.hypot(x - cx, y - cy)
    cells = np.array([score, (cx - x) / radius, (cy - y) / radius, np.log(radius)], np.float32)
    np.testing.assert_allclose(
        np.array(find_candidates(cells, 2, -99))[:, :3], [[12.4, 6.1, 1.5], [3.3, 5.2, 2]], atol=1e-4
    )
    assert len(find_candidates(cells, 2, 2)) == 1


@pytest.mark.parametrize("radius", [40, 110, 200])
def test_snapping_brings_a_misplaced_pupil_to_its_edge(radius):
    rendered = render(Scene(iris_radius=radius, glints=0))
    truth = rendered.truth
    off = dataclasses.replace(truth.pupil, x=truth.pupil.x + 0.03 * radius)
    pupil = snap_pupil(rendered.image, off, truth.iris, truth.eyelids, 48)
    assert np.hypot(pupil.x - truth.pupil.x, pupil.y - truth.pupil.y) < 0.01 * radius
