"""Each export is read back the way that its tool reads it."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

from irisfast import ArgumentError, normalize, quality
from irisfast.exports import FORMATS, export, export_files
from irisfast.synthetic import Scene, render

SCENE = Scene(width=400, height=300, iris_radius=90, gaze=0.6, gaze_direction=0.7, roll=0.1, upper_lid=0.6)


@pytest.fixture(scope="module")
def eye():
    return render(SCENE)


def grey_file(data, format):
    image = Image.open(io.BytesIO(data))
    assert (image.format, image.mode) == (format, "L")
    return np.asarray(image)


def test_normalized_holds_the_sheet_and_its_mask(eye):
    files = export_files("normalized", eye.image, eye.truth)
    sheet, valid = normalize(eye.image, eye.truth)
    np.testing.assert_array_equal(grey_file(files["_texture.png"], "PNG"), sheet)
    np.testing.assert_array_equal(grey_file(files["_mask.png"], "PNG"), 255 * valid)


def test_osiris_contours_turn_anticlockwise(eye):
    files = export_files("osiris", eye.image, eye.truth)
    np.testing.assert_array_equal(grey_file(files["_mask.bmp"], "BMP"), 255 * eye.truth.mask)
    words = iter(files["_para.txt"].split())
    counts = int(next(words)), int(next(words))
    for count, ellipse in zip(counts, (eye.truth.pupil, eye.truth.iris), strict=True):
        points = [(int(next(words)), int(next(words)), float(next(words))) for _ in range(count)]
        x, y, theta = np.array(points).T
        assert theta[0] >= 0 and theta[-1] < 2 * np.pi and (np.diff(theta) > 0).all()
        radius = 1 / np.hypot(
            np.cos(theta + ellipse.angle) / ellipse.rx, np.sin(theta + ellipse.angle) / ellipse.ry
        )
        np.testing.assert_allclose(x, ellipse.x + radius * np.cos(theta), atol=0.501)
        np.testing.assert_allclose(y, ellipse.y - radius * np.sin(theta), atol=0.501)
    assert next(words, None) is None


def test_usit_points_fit_back_to_the_curves(eye):
    files = export_files("usit", eye.image, eye.truth)

    def points(name):
        assert re.fullmatch(rb"(-?\d+ -?\d+\n)+", files[f"_{name}.txt"])
        return np.loadtxt(io.BytesIO(files[f"_{name}.txt"])).T

    for name, ellipse in (("inner", eye.truth.pupil), ("outer", eye.truth.iris)):
        x, y = points(name)
        nearest = ellipse.points(np.arctan2(y - ellipse.y, x - ellipse.x))
        assert np.hypot(x - nearest[:, 0], y - nearest[:, 1]).max() < 0.8
    columns = np.arange(110.0, 290)
    for name, lid in (("upper", eye.truth.eyelids.upper), ("lower", eye.truth.eyelids.lower)):
        np.testing.assert_allclose(np.polyval(np.polyfit(*points(name), 2), columns), lid(columns), atol=0.2)


def test_usit_texture_is_on_the_grid_of_manuseg(eye):
    def boundary(e):
        turned = 2 * np.pi * np.arange(512) / 512 - e.angle
        return e.x + 1j * e.y + np.exp(1j * e.angle) * (e.rx * np.cos(turned) + 1j * e.ry * np.sin(turned))

    files = export_files("usit", eye.image, eye.truth)
    t = np.arange(64)[:, None] / 64
    z = (1 - t) * boundary(eye.truth.pupil) + t * boundary(eye.truth.iris)
    expected = map_coordinates(eye.image.astype(float), [z.imag, z.real], order=1)
    np.testing.assert_allclose(grey_file(files["_texture.png"], "PNG"), expected, atol=0.51)
    usable = map_coordinates(255 * eye.truth.mask, [z.imag, z.real], order=0)
    assert (grey_file(files["_mask.png"], "PNG") != usable).sum() <= 3


def test_the_iso_crop_is_centred_and_black_beyond_the_frame():
    eye = render(replace(SCENE, gaze=0, iris_radius=100, centre=(120.5, 150.5)))
    crop = grey_file(export_files("iso-cropped", eye.image, eye.truth)["_cropped.png"], "PNG")
    assert crop.shape == (240, 320) and not crop[:, :39].any()
    np.testing.assert_array_equal(crop[:, 39:], eye.image[31:271, :281])
    assert quality(eye.image, eye.truth).margin_adequacy == pytest.approx(100 * (160 - 39 - 100) / 60)


def test_the_iso_crop_keeps_a_far_off_angle_iris_whole():
    eye = render(replace(SCENE, gaze=0.95, gaze_direction=0, roll=0))
    assert len(grey_file(export_files("iso-cropped", eye.image, eye.truth)["_cropped.png"], "PNG")) >= 180


@pytest.mark.parametrize("format", FORMATS)
def test_files_are_named_after_the_stem(eye, tmp_path, format):
    paths = export(format, eye.image, eye.truth, tmp_path / "new" / "eye.1")
    written = {path.name.removeprefix("eye.1"): path.read_bytes() for path in (tmp_path / "new").iterdir()}
    assert len(paths) == len(written) and written == export_files(format, eye.image, eye.truth)
    with pytest.raises(ArgumentError, match="the image is 400x100"):
        export_files(format, eye.image[:100], eye.truth)


def test_an_unknown_format_lists_the_known(eye):
    with pytest.raises(ArgumentError, match="normalized, osiris, usit, iso-cropped"):
        export_files("iso", eye.image, eye.truth)
