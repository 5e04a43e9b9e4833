from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from irisfast import ArgumentError, Ellipse, kernels, normalize
from irisfast.synthetic import Scene, render

BARE = Scene(upper_lid=1.6, lower_lid=1.6, eye_width=7, lashes=0, glints=0, lid_shadow=0)


@pytest.fixture(scope="module")
def eye():
    return render(Scene(width=320, height=240, iris_radius=80, centre=(50, 130), gaze=0.4, gaze_direction=1))


def cell_centres(pupil, iris, rows, columns):
    directions = 2 * np.pi * np.arange(columns) / columns
    t = ((np.arange(rows) + 0.5) / rows)[:, None, None]
    return np.moveaxis((1 - t) * pupil.points(directions) + t * iris.points(directions), -1, 0)[::-1]


def ring_sheet(image, radius, shape=(64, 512)):
    centre = len(image) / 2
    pupil, iris = (Ellipse(centre, centre, r, r) for r in (0.35 * radius, radius))
    return kernels.rubber_sheet(image, np.ones_like(image), pupil, iris, shape)[0].astype(float), pupil, iris


@pytest.mark.parametrize("shape", [(64, 512), (71, 403)])
def test_sheet_and_mask_match_scipy_where_the_frame_cuts_the_iris(isa, eye, shape):
    sheet, valid = normalize(eye.image, eye.truth, shape)
    places = cell_centres(eye.truth.pupil, eye.truth.iris, *shape)
    expected = map_coordinates(eye.image.astype(float), places, order=1, mode="nearest")
    usable = map_coordinates(eye.truth.mask.astype(np.uint8), places, order=0, mode="grid-constant") > 0
    assert (sheet.dtype, valid.dtype) == (np.uint8, bool)
    np.testing.assert_allclose(sheet, expected, atol=0.51)
    assert (valid != usable).sum() <= 3  # ties between two pixels
    outside = places[1] < -0.5
    assert outside.any() and valid.any() and not valid[outside].any()


def test_columns_run_clockwise_from_three_and_rows_outwards():
    y, x = np.indices((200, 200)) - 100
    lower_right, _, _ = ring_sheet(np.uint8(255) * ((x > 0) & (y > 0)), 90)
    assert lower_right[:, 4:124].min() == 255 and lower_right[:, 132:508].max() == 0
    distance, _, _ = ring_sheet(np.hypot(x, y).round().astype(np.uint8), 90)
    np.testing.assert_allclose(distance.mean(axis=1)[[0, -1]], [32, 89.5], atol=0.5)


@pytest.mark.parametrize(
    ("radius", "shape", "share_left"),
    [
        (190, (64, 512), 0.3),  # a cell is hardly larger than the detail
        (260, (64, 512), 0.25),
        (330, (64, 512), 0.25),
        (700, (64, 512), 0.25),
        (100, (16, 128), 0.25),
    ],
)
@pytest.mark.parametrize("period", [2, 3])
def test_detail_finer_than_a_cell_does_not_alias(isa, radius, shape, share_left, period):
    y, x = np.ogrid[: 2 * radius + 8, : 2 * radius + 8]
    image = (128 + 100 * np.cos(2 * np.pi * x / period) * np.cos(2 * np.pi * y / period)).astype(np.uint8)
    sheet, pupil, iris = ring_sheet(image, radius, shape)
    sampled = map_coordinates(image.astype(float), cell_centres(pupil, iris, *shape), order=1)
    assert sheet[len(sheet) // 2 :].std() < share_left * sampled.std()


@pytest.mark.parametrize("radius", [160, 700])
def test_averaging_leaves_coarse_detail_in_place(isa, radius):
    def waves(y, x):
        return 128 + 60 * np.sin(14 * x / radius) + 60 * np.sin(11 * y / radius)

    image = waves(*np.ogrid[: 2 * radius + 9, : 2 * radius + 9]).round().astype(np.uint8)
    sheet, pupil, iris = ring_sheet(image, radius)
    np.testing.assert_allclose(sheet, waves(*cell_centres(pupil, iris, 64, 512)), atol=1.5)


def test_an_iris_gives_the_same_sheet_at_any_dilation_and_size():
    def pattern(scene):
        eye = render(scene)
        sheet = normalize(eye.image, eye.truth)[0][6:-8].astype(float)
        return (sheet - sheet.mean(axis=1, keepdims=True)).ravel()

    first = pattern(BARE)
    assert np.corrcoef(first, pattern(replace(BARE, dilation=0.55, iris_radius=170, seed=1)))[0, 1] > 0.8
    assert np.corrcoef(first, pattern(replace(BARE, identity=1)))[0, 1] < 0.5


places = st.floats(-1e7, 1e7) | st.floats(-20, 60)
radii = st.floats(1e-3, 1e7) | st.floats(1, 60)
ellipses = st.builds(Ellipse, places, places, radii, radii, st.floats(-7, 7))
shapes = st.tuples(st.integers(1, 40), st.integers(1, 40))


@given(shapes, shapes, ellipses, ellipses, st.booleans())
def test_any_geometry_keeps_a_flat_image_flat(isa, frame, shape, pupil, iris, affine):
    image = np.full(frame, 77, np.uint8)
    sheet, valid = kernels.rubber_sheet(image, image * 0, pupil, iris, shape, affine=affine)
    assert (sheet == 77).all() and not valid.any()


def test_bad_arguments_name_the_cause(eye):
    with pytest.raises(ArgumentError, match="is 320x200, but the segmentation is of a 320x240"):
        normalize(eye.image[:200], eye.truth)
    with pytest.raises(ArgumentError, match="number of rows"):
        normalize(eye.image, eye.truth, (0, 512))
    with pytest.raises(ArgumentError, match="labels must have the shape of image"):
        kernels.rubber_sheet(eye.image, eye.image[1:], eye.truth.pupil, eye.truth.iris, (8, 8))
