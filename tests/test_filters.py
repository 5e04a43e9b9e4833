import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from irisfast import kernels
from irisfast.errors import ArgumentError


@st.composite
def images(draw, tallest=24, widest=150):
    shape = draw(st.integers(1, tallest)), draw(st.integers(1, widest))
    return np.random.default_rng(draw(st.integers(0, 2**32 - 1))).integers(0, 256, shape, np.uint8)


windows = st.sampled_from([1, 3, 3, 5, 7, 31])


def correlate(values, weights):
    """With borders that mirror as often as a small image needs."""
    reach = len(weights) // 2
    padded = np.pad(values.astype(float), reach, mode="reflect")
    return np.einsum("yxij,ij->yx", np.lib.stride_tricks.sliding_window_view(padded, weights.shape), weights)


def gradients(image):
    return [ndimage.sobel(image.astype(float), axis, mode="mirror") / 8 for axis in (1, 0)]


def covariance(image, window):
    gx, gy = gradients(image)
    return np.array(
        [correlate(product, np.ones((window, window))) for product in (gx * gx, gx * gy, gy * gy)]
    )


def smaller_eigenvalue(image, window):
    xx, xy, yy = covariance(image, window)
    return np.linalg.eigvalsh(np.moveaxis([[xx, xy], [xy, yy]], (0, 1), (2, 3)))[..., 0]


def rings(inner, outer, ring_weights=(1, 0.75), sector_weights=(0.125,) * 8):
    dy, dx = np.mgrid[-int(outer) : int(outer) + 1, -int(outer) : int(outer) + 1]
    radius, degrees = np.sqrt(dx**2 + dy**2), np.degrees(np.arctan2(dy, dx)).round(6) % 360
    sector = np.take(sector_weights, (degrees * len(sector_weights) // 360).astype(int))
    sector = np.where(radius == 0, np.mean(sector_weights), sector)
    return np.select([radius <= inner, radius <= outer], ring_weights) * sector / len(sector_weights)


def assert_close(actual, expected, scale):
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5 * scale + 1e-9)


@given(images(), windows)
def test_gradient_measures_match_scipy(isa, image, window):
    expected = covariance(image, window)
    assert_close(kernels.gradient_magnitude(image), np.hypot(*gradients(image)), 255)
    assert_close(kernels.gradient_covariance(image, window), expected, expected.max())
    assert_close(kernels.min_eigenvalue(image, window), smaller_eigenvalue(image, window), expected.max())


def test_min_eigenvalue_marks_corners_and_not_edges(isa):
    image = np.zeros((40, 40), np.uint8)
    image[10:30, 10:30] = 255
    response = kernels.min_eigenvalue(image)
    assert response[10, 10] == response.max() > 0
    assert response[10, 20] == response[20, 20] == response.min() == 0


@given(
    images(),
    st.sampled_from([(0, 0), (1, 1), (1.5, 2.9), (3, 6), (0, 7), (8, 17.5)]),
    st.sampled_from([(1, 0.75), (0, 1), (2, 0)]),
    st.none() | st.lists(st.sampled_from([0, 0.1, 1, 3]), min_size=1, max_size=12),
)
def test_ring_histogram_matches_a_direct_sum(isa, image, radii, ring_weights, sector_weights):
    weights = rings(*radii, ring_weights, sector_weights or (0.125,) * 8)
    actual = kernels.ring_histogram(image, *radii, ring_weights, sector_weights)
    assert_close(actual, correlate(image, weights), 255 * weights.sum())


@given(images(), windows, st.sampled_from([0.3, 50.3, 3000.3]))
def test_texture_map_adds_point_features_and_gradients(isa, image, window, threshold):
    features = kernels.min_eigenvalue(image, window)
    expected = correlate(features * (features > threshold) + np.hypot(*gradients(image)), rings(2, 5))
    assert_close(
        kernels.texture_map(image, 2, 5, threshold, window, normalize=False), expected, expected.max()
    )
    assert_close(kernels.texture_map(image, 2, 5, threshold, window), expected / (expected.max() or 1), 1)


def footprint(size):
    return np.ones(size, bool) if isinstance(size, tuple) else rings(size, size) > 0


@given(
    images(), st.sampled_from([0, 1, 1.5, 2.3, 5, (1, 1), (1, 9), (7, 1), (5, 3), (3, 141)]), st.booleans()
)
def test_morphology_matches_scipy(isa, image, size, binary):
    image = image > 60 if binary else image

    def grow(values):
        return ndimage.maximum_filter(values, footprint=footprint(size), mode="nearest")

    def shrink(values):
        return ndimage.minimum_filter(values, footprint=footprint(size), mode="nearest")

    np.testing.assert_array_equal(kernels.dilate(image, size), grow(image), strict=True)
    np.testing.assert_array_equal(kernels.erode(image, size), shrink(image), strict=True)
    np.testing.assert_array_equal(kernels.opening(image, size), grow(shrink(image)), strict=True)
    np.testing.assert_array_equal(kernels.closing(image, size), shrink(grow(image)), strict=True)


@pytest.mark.parametrize("size", [1.5, 3, (15, 9)], ids=str)
@pytest.mark.parametrize("shape", [(5, 128), (7, 191), (101, 4099)], ids=str)
def test_morphology_of_long_rows_and_of_several_bands(isa, shape, size):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    options = {"footprint": footprint(size), "mode": "nearest"}
    np.testing.assert_array_equal(kernels.dilate(image, size), ndimage.grey_dilation(image, **options))
    np.testing.assert_array_equal(kernels.opening(image, size), ndimage.grey_opening(image, **options))


def fill_slowly(image, mask):
    known = {pixel: int(image[pixel]) for pixel in np.ndindex(image.shape) if not mask[pixel]}
    waiting = [pixel for pixel in np.ndindex(image.shape) if mask[pixel]]

    def around(pixel):
        return [(pixel[0] + dy, pixel[1] + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]

    def sources(pixel):
        return [known[other] for other in around(pixel) if other in known]

    filled = image.copy()
    while waiting and known:
        pixel = max(waiting, key=lambda candidate: len(sources(candidate)))
        filled[pixel] = known[pixel] = int(np.mean(sources(pixel)) + 0.5)
        moved = [other for other in around(pixel) if other in waiting]
        waiting = [other for other in waiting if other not in moved] + [p for p in moved if p != pixel]
    return filled


@given(images(tallest=7, widest=80), st.sampled_from([(250, 0), (253, 1.5), (254, 3), (255, 1)]))
def test_specular_removal_matches_a_slow_twin(isa, image, options):
    threshold, grow = options
    filled, mask = kernels.remove_specular(image, threshold, grow)
    np.testing.assert_array_equal(
        mask, ndimage.binary_dilation(image > threshold, footprint(grow)), strict=True
    )
    np.testing.assert_array_equal(filled, fill_slowly(image, mask))
    np.testing.assert_array_equal(kernels.fill_specular(image, mask * np.uint8(255)), filled)


def test_a_wide_glint_takes_the_grey_around_it(isa):
    image = np.full((200, 300), 90, np.uint8)
    image[0:120, 130:260] = 255
    assert (kernels.remove_specular(image)[0] == 90).all()


def test_a_wholly_masked_image_is_returned_as_it_is(isa):
    image = np.arange(35, dtype=np.uint8).reshape(5, 7)
    np.testing.assert_array_equal(kernels.fill_specular(image, np.ones((5, 7), bool)), image)


GREY = np.zeros((8, 8), np.uint8)


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("min_eigenvalue", (GREY, 4), "window must be odd"),
        ("min_eigenvalue", (GREY, 33), "window must be between"),
        ("min_eigenvalue", (GREY.astype(float),), "dtype uint8"),
        ("gradient_covariance", (GREY, -1), "window must be between"),
        ("gradient_magnitude", (GREY[:0],), "empty"),
        ("ring_histogram", (GREY + np.nan, 1, 2), "NaN"),
        ("ring_histogram", (GREY, 3, 2), "inner_radius"),
        ("ring_histogram", (GREY, 1, 2, (1, -1)), "ring_weights"),
        ("ring_histogram", (GREY, 1, 2, (1, 1), []), "sector_weights is empty"),
        ("texture_map", (GREY, 1, np.nan), "outer_radius"),
        ("texture_map", (GREY, 1, 2, np.nan), "threshold"),
        ("fill_specular", (GREY, GREY[1:]), "shape of image"),
        ("remove_specular", (GREY, 256), "threshold"),
        ("remove_specular", (GREY, 200, -1), "grow"),
        ("dilate", (np.zeros((65537, 1), bool), 1), "no side may exceed"),
        ("dilate", (GREY, 1e9), "radius"),
        ("erode", (GREY, (2, 3)), "height must be odd"),
        ("opening", (GREY, "wide"), "size must be"),
        ("closing", (GREY[None], 1), "2 dimensions"),
    ],
)
def test_bad_input_names_the_cause(kernel, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        getattr(kernels, kernel)(*arguments)
