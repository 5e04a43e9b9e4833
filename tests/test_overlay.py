from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from oracles import iou
from PIL import Image

from irisfast import ArgumentError, Ellipse
from irisfast.overlay import draw_thumbnail
from irisfast.synthetic import Scene, render

EYE = render(Scene(width=320, height=240, iris_radius=60))


def test_an_overlay_tints_the_iris_and_traces_the_limbus():
    picture = np.asarray(EYE.truth.overlay(EYE.image)).astype(int)
    green = (picture[..., 1] > picture[..., 2]) & (picture[..., 2] > picture[..., 0])
    assert iou(green, EYE.truth.mask) > 0.9
    rows, columns = np.nonzero((picture == (230, 159, 0)).all(2))
    assert np.hypot(columns - EYE.truth.iris.x, rows - EYE.truth.iris.y) == pytest.approx(60, abs=1.5)
    assert (picture[:20] == EYE.image[:20, :, None]).all()


def test_an_image_of_another_size_is_refused():
    with pytest.raises(ArgumentError, match=r"240x320.*320x240"):
        EYE.truth.overlay(EYE.image.T)


def test_a_result_draws_itself_in_a_notebook():
    picture = Image.open(BytesIO(EYE.truth._repr_png_()))
    red, _, blue = picture.getpixel((160, 130))
    assert blue > red + 20  # the pupil


def test_boundaries_far_outside_the_picture_are_drawn_at_once():
    wild = replace(EYE.truth, iris=Ellipse(1e9, -1e9, 1e9, 1e-3))
    assert wild.overlay(EYE.image).size == (320, 240)
    assert draw_thumbnail(EYE.image, wild, (64, 48)).size == (64, 48)


def test_a_colour_picture_keeps_its_colour():
    colour = (EYE.image[..., None] * [1, 0.7, 0.4]).astype(np.uint8)
    Image.fromarray(colour).save(file := BytesIO(), "PNG")
    for source in (colour, Image.fromarray(colour), file.getvalue()):
        picture = np.asarray(EYE.truth.overlay(source))
        assert (picture[:20] == colour[:20]).all()
        tint = np.median((picture - 0.65 * colour)[EYE.truth.mask], axis=0) / 0.35
        assert tint == pytest.approx((0, 158, 115), abs=2)
    red, _, blue = draw_thumbnail(colour, EYE.truth, (64, 48)).getpixel((32, 2))
    assert red > 2 * blue
