import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from oracles import level
from PIL import Image
from scipy.ndimage import binary_erosion
from skimage.measure import regionprops

from irisfast._core.labels import EYELASH, PUPIL, SPECULAR
from irisfast.synthetic import Scene, random_scene, render, write_dataset

SMALL = Scene(width=256, height=192, iris_radius=50)
BARE = replace(SMALL, upper_lid=1.6, lower_lid=1.6, eye_width=7, lashes=0, glints=0)


@pytest.mark.parametrize("seed", range(40))
def test_labels_agree_with_the_curves(seed):
    eye = render(random_scene(np.random.default_rng(seed), width=160, height=120, closure=0, glasses=False))
    truth, shape = eye.truth, eye.opening.shape
    y, x = np.indices(shape).astype(float)
    opening = (truth.eyelids.upper(x) < y) & (y < truth.eyelids.lower(x))
    in_pupil, in_limbus = level(truth.pupil, shape) < 1, level(truth.iris, shape) < 1
    assert eye.image.dtype == np.uint8 and eye.image.shape[:2] == shape
    assert (opening != eye.opening).sum() <= 1
    assert ((opening & in_pupil) != (truth.labels == PUPIL)).sum() <= 1
    assert ((opening & in_limbus & ~in_pupil) != truth.visible).sum() <= 1
    assert not (in_pupil & ~in_limbus).any()


@pytest.mark.parametrize(("gaze", "direction"), [(0, 0), (0.6, 0.5), (0.95, 2.0), (0.9, 3.3)])
def test_the_picture_shows_the_true_ellipses(gaze, direction):
    flat = {"iris_texture": 0, "crypts": 0, "collarette": 0, "limbal_ring": 0, "lid_shadow": 0, "veins": 0}
    scene = replace(BARE, gaze=gaze, gaze_direction=direction, centre=(120.3, 99.6), uneven_light=0, **flat)
    eye = render(scene)
    near = level(eye.truth.iris, eye.image.shape)
    iris, sclera = (np.median(eye.image[(near > low) & (near < low + 0.1)]) for low in (0.75, 1.1))
    for ellipse, threshold in ((eye.truth.pupil, (18 + iris) / 2), (eye.truth.iris, (iris + sclera) / 2)):
        blob = regionprops(((eye.image < threshold) & (near < 1.2)).astype(int))[0]
        measured = (*blob.centroid[::-1], blob.axis_major_length / 2, blob.axis_minor_length / 2)
        assert measured == pytest.approx((ellipse.x, ellipse.y, ellipse.rx, ellipse.ry), abs=0.4)
    assert eye.truth.iris.ry / eye.truth.iris.rx == pytest.approx(math.cos(gaze))


def test_lashes_are_dark_and_glints_bright():
    eye = render(
        replace(SMALL, lash_droop=0.9, lash_width=0.03, glints=5, glint_spread=0.8, glint_radius=0.08)
    )
    iris = np.median(eye.image[eye.truth.mask])
    assert np.median(eye.image[eye.truth.labels == EYELASH]) < 0.7 * iris
    assert np.median(eye.image[eye.truth.labels == SPECULAR]) > 2 * iris


def test_a_closed_eye_has_no_truth():
    eye = render(replace(SMALL, closure=1))
    assert eye.truth is None and not eye.opening.any() and eye.lashes.any()


def test_painted_lids_and_sclera_are_flat():
    eye = render(replace(SMALL, painted=True))
    sclera = eye.opening & (level(eye.truth.iris, eye.image.shape) > 1.15)
    assert set(eye.image[binary_erosion(~eye.opening, iterations=4)]) == {128}
    assert set(eye.image[binary_erosion(sclera, iterations=4)]) == {200}


def test_the_iris_pattern_follows_identity_not_seed():
    first = render(BARE)
    ring = binary_erosion(first.truth.mask, iterations=4)

    def detail(scene):
        plain = replace(scene, iris_texture=0, crypts=0, collarette=0)
        return render(scene).image[ring] / render(plain).image[ring]

    np.testing.assert_array_equal(render(BARE).image, first.image)
    assert np.corrcoef(detail(BARE), detail(replace(BARE, seed=1)))[0, 1] > 0.85
    assert np.corrcoef(detail(BARE), detail(replace(BARE, identity=1)))[0, 1] < 0.5


@pytest.mark.parametrize("overrides", [{"width": 1, "height": 1}, {"centre": (-900, 40)}, {"iris_radius": 1}])
def test_extreme_frames_render(overrides):
    for seed in range(8):
        scene = random_scene(np.random.default_rng(seed), **{"width": 64, "height": 48} | overrides)
        assert render(scene).image.shape[:2] == (scene.height, scene.width)


def test_an_impossible_scene_names_the_field():
    with pytest.raises(ValueError, match="dilation"):
        Scene(dilation=1.2)


def test_a_written_set_holds_the_truth(tmp_path):
    folder = write_dataset(tmp_path / "set", train=[SMALL, replace(SMALL, closure=1)], val=[BARE])
    rows = list(csv.DictReader((folder / "index.csv").read_text().splitlines()))
    assert [row["split"] for row in rows] == ["train", "val"]
    np.testing.assert_array_equal(
        np.asarray(Image.open(folder / rows[1]["mask"])) > 0, render(BARE).truth.mask
    )
    assert float(rows[0]["iris_rx"]) == 50
    with pytest.raises(FileExistsError):
        write_dataset(folder, val=[SMALL])
