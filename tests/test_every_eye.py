"""Several eyes, small eyes, and results that hold only their own region."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import irisfast
from irisfast.datasets import read_samples
from irisfast.synthetic import Scene, render


def pasted(shape, *eyes):
    """A picture of plain skin with an eye at each (x, y, radius, settings), fading out at its edges."""
    picture = np.full(shape, 150, np.uint8)
    for seed, (x, y, radius, settings) in enumerate(eyes):
        size = {"width": 8 * radius + 1, "height": 8 * radius + 1, "iris_radius": radius}
        eye = render(Scene(**size, seed=seed, uneven_light=0, **settings)).image
        fade = np.minimum(np.arange(len(eye)), np.arange(len(eye))[::-1]) / radius
        weight = np.minimum.outer(fade, fade).clip(0, 1)
        picture[y - 4 * radius : y + 4 * radius + 1, x - 4 * radius : x + 4 * radius + 1] = 150 + weight * (
            eye - 150.0
        )
    return picture


def assert_at(seg, x, y, radius):
    assert seg.iris.distance(irisfast.Ellipse(x, y, radius, radius)) < 0.2 * radius


@pytest.mark.parametrize(
    ("shape", "radius"), [((480, 640), 8), ((480, 1280), 55), ((3000, 2000), 15), ((1500, 4000), 20)]
)
def test_both_eyes_are_found_from_left_to_right(shape, radius):
    y, left = shape[0] // 2, shape[1] // 4
    picture = pasted(shape, (left + 11 * radius, y, radius, {"nose_side": -1}), (left, y, radius, {}))
    first, second = irisfast.segment_all(picture)
    assert_at(first, left, y, radius)
    assert_at(second, left + 11 * radius, y, radius)
    assert_at(irisfast.segment(picture), left, y, radius)


def test_a_group_gives_every_open_eye_of_any_size():
    eyes = [(200 + 260 * n, 200 + 90 * n, 12 + 3 * n, {}) for n in range(5)] + [(500, 900, 70, {})]
    found = irisfast.segment_all(pasted((1200, 1600), *eyes, (1300, 1000, 30, {"closure": 1})))
    for seg, (x, y, radius, _) in zip(found, sorted(eyes), strict=True):
        assert_at(seg, x, y, radius)


@pytest.mark.parametrize(("right_radius", "chosen"), [(40, 0), (44, 0), (36, 0), (58, 1)])
def test_segment_takes_the_largest_or_else_the_leftmost(right_radius, chosen):
    eyes = (200, 240, 40, {}), (680, 240, right_radius, {})
    assert_at(irisfast.segment(pasted((480, 960), *eyes)), *eyes[chosen][:3])


def test_evaluate_compares_each_row_of_a_face_with_its_own_eye(tmp_path):
    Image.fromarray(pasted((480, 1280), (250, 240, 50, {}), (750, 240, 50, {}))).save(tmp_path / "face.png")
    rows = [f"face.png,{x},240,50,50,0" for x in (250, 750, 1150)]
    (tmp_path / "index.csv").write_text("\n".join(["image,iris_x,iris_y,iris_rx,iris_ry,iris_angle", *rows]))
    result = irisfast.evaluate(tmp_path)
    assert [image.boundary_error < 0.2 for image in result.images] == [True, True, False]
    assert result.images[2].refusal and result.sheet().width


@pytest.mark.parametrize("kind", [np.uint8, np.int64])
def test_masks_follow_the_labels_of_the_region(kind):
    labels, seg = np.random.default_rng(0).integers(0, 5, (9, 37)).astype(kind), render().truth
    placed = replace(seg, labels=irisfast.Region(labels, 3, 5, (12, 50)))
    whole = np.pad(labels, ((3, 0), (5, 8)))
    assert (placed.mask == (whole == 1)).all() and (placed.visible == np.isin(whole, [1, 3, 4])).all()
    with pytest.raises(irisfast.ArgumentError, match="within the image"):
        _ = replace(seg, labels=irisfast.Region(labels, 4, 5, (12, 50))).mask


def test_a_close_up_gives_what_segment_gives():
    image = render().image
    (only,) = irisfast.segment_all(image)
    assert only.iris == irisfast.segment(image).iris
    assert [each.iris for each in irisfast.segment_all(image, "graphcut")] == [
        irisfast.segment(image, "graphcut").iris
    ]


@pytest.mark.parametrize("method", ["neural", "graphcut"])
def test_no_open_eye_gives_an_empty_list(method):
    assert irisfast.segment_all(np.full((480, 640), 90, np.uint8), method) == []
    assert irisfast.segment_all(render(Scene(closure=1)).image, method) == []


def test_eyes_in_a_large_picture_hold_only_their_region():
    picture = pasted((3000, 4000), (1500, 1000, 25, {}), (1780, 1000, 25, {}))
    irisfast.segment_all(picture[::8, ::8])  # loads the model
    tracemalloc.start()
    eyes = irisfast.segment_all(picture)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 200_000
    seg = eyes[0]
    labels, top, left, shape = seg.region
    assert seg.labels.shape == seg.mask.shape == seg.visible.shape == shape == picture.shape
    np.testing.assert_array_equal(seg.labels[top : top + len(labels), left : left + labels.shape[1]], labels)
    np.testing.assert_array_equal(seg.mask, seg.labels == 1)
    np.testing.assert_array_equal(seg.visible, np.isin(seg.labels, [1, 3, 4]))
    assert np.count_nonzero(seg.labels) == np.count_nonzero(labels) > 1000
    assert len(pickle.dumps(seg)) < 10_000
    assert not any(each.flags.writeable for each in (labels, seg.labels, seg.mask, seg.visible))


def test_a_result_can_be_rebuilt_with_other_labels():
    seg = irisfast.segment(render().image)
    assert not replace(seg, labels=np.zeros_like(seg.labels)).mask.any()
    np.testing.assert_array_equal(replace(seg, confidence=0.5).labels, seg.labels)


def test_real_faces_and_scenes(eyes):
    for sample in read_samples(eyes.parent / "photos/studio", split="val")[::4]:
        found = irisfast.segment_all(sample.image)
        assert len(found) == 2
        assert min(eye.iris.distance(sample.iris) for eye in found) < sample.iris.radius / 3
    scenes = read_samples(eyes.parent / "photos/scenes", split="val")
    assert sum(len(irisfast.segment_all(sample.image)) for sample in scenes) <= 1
