"""Texture, reflections and morphology."""

import cv2
import numpy as np
import pytest

from benchmarks.timings.inputs import eyes, target
from irisfast import kernels

WINDOW, INNER, OUTER, THRESHOLD = 3, 3, 6, 50
# OpenCV divides Sobel's gradient by 4 * 255 * window, and irisfast by 8.
EIGENVALUE_SCALE = (4 * 255 * WINDOW / 8) ** 2
GLINT_SHARE = 3000 / (640 * 480)


def disc(radius, reach):
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return (np.hypot(dx, dy) <= radius).astype(np.uint8)


RINGS = np.float32((0.25 * disc(INNER, OUTER) + 0.75 * disc(OUTER, OUTER)) / 64)


def sobel(image):
    return [cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)]


def opencv_covariance(image):
    gx, gy = sobel(image)
    return [
        cv2.boxFilter(product, -1, (WINDOW, WINDOW), normalize=False)
        for product in (gx * gx, gx * gy, gy * gy)
    ]


def opencv_texture(image):
    features = cv2.threshold(
        cv2.cornerMinEigenVal(image, WINDOW), THRESHOLD / EIGENVALUE_SCALE, 0, cv2.THRESH_TOZERO
    )[1]
    score = cv2.filter2D(cv2.scaleAdd(features, EIGENVALUE_SCALE, cv2.magnitude(*sobel(image))), -1, RINGS)
    return cv2.normalize(score, score, norm_type=cv2.NORM_INF)


def agree(scale=1, tolerance=1e-4):
    def check(ours, theirs):
        assert np.abs(ours - np.multiply(theirs, scale)).max() <= tolerance * ours.max()

    return check


FILTERS = {
    "gradient_magnitude": ("OpenCV filters", lambda image: cv2.magnitude(*sobel(image)), agree()),
    "gradient_covariance": ("OpenCV filters", opencv_covariance, agree()),
    "min_eigenvalue": (
        "cv2.cornerMinEigenVal",
        lambda image: cv2.cornerMinEigenVal(image, WINDOW),
        agree(EIGENVALUE_SCALE),
    ),
    # A feature that rounds to the other side of the threshold moves the map a little.
    "texture_map": ("OpenCV filters", opencv_texture, agree(tolerance=1e-2)),
}


@pytest.mark.parametrize("name", FILTERS)
def test_filter(race, size, name):
    *peer, check = FILTERS[name]
    race(f"{name}, {size}", getattr(kernels, name), eyes(size), peer=peer, check=check, at_least=target(size))


def test_ring_histogram(race, size):
    race(
        f"ring_histogram, {size}",
        lambda values: kernels.ring_histogram(values, INNER, OUTER),
        [kernels.gradient_magnitude(image) for image in eyes(size)],
        peer=("cv2.filter2D", lambda values: cv2.filter2D(values, -1, RINGS)),
        check=agree(),
        at_least=target(size),
    )


def glints(image):
    """The image and a mask of its brightest pixels: 3,000 at 640x480."""
    mask = np.zeros(image.shape, np.uint8)
    mask.flat[np.argsort(image, axis=None, kind="stable")[-round(GLINT_SHARE * image.size) :]] = 1
    return image, mask


def inpaint(image, mask):
    return cv2.inpaint(image, mask, 1, cv2.INPAINT_TELEA)


def fills_alike(ours, theirs):
    assert np.abs(ours.astype(int) - theirs).sum() < 10 * GLINT_SHARE * ours.size


def test_fill_specular(race, size):
    race(
        f"fill_specular, {size}",
        lambda item: kernels.fill_specular(*item),
        [*map(glints, eyes(size))],
        peer=("cv2.inpaint", lambda item: inpaint(*item)),
        check=fills_alike,
        at_least=target(size, 5),
    )


def test_remove_specular(race, size):
    def opencv(image):
        return cv2.dilate(cv2.threshold(image, 240, 1, cv2.THRESH_BINARY)[1], disc(3, 3))

    race(
        f"remove_specular, {size}",
        kernels.remove_specular,
        eyes(size),
        peer=("cv2.inpaint", lambda image: (inpaint(image, mask := opencv(image)), mask)),
        check=lambda ours, theirs: np.testing.assert_array_equal(ours[1], theirs[1]),
        at_least=target(size),
    )


OPERATIONS = {
    "dilate": cv2.MORPH_DILATE,
    "erode": cv2.MORPH_ERODE,
    "opening": cv2.MORPH_OPEN,
    "closing": cv2.MORPH_CLOSE,
}


@pytest.mark.parametrize(
    ("name", "shape"), [("dilate", 1.5), ("erode", 3), ("opening", (15, 15)), ("closing", 6)], ids=str
)
def test_morphology(race, size, name, shape):
    is_box = isinstance(shape, tuple)
    footprint = np.ones(shape, np.uint8) if is_box else disc(shape, int(shape))
    race(
        f"{name}, {'{}x{}'.format(*shape) if is_box else f'radius {shape}'}, {size}",
        lambda image: getattr(kernels, name)(image, shape),
        eyes(size),
        peer=("cv2.morphologyEx", lambda image: cv2.morphologyEx(image, OPERATIONS[name], footprint)),
        check=np.testing.assert_array_equal,
        at_least=target(size),
    )
