from collections.abc import Sequence
from typing import TypeVar

from irisfast.arrays import Bytes, Floats, Mask

_Image = TypeVar("_Image", Bytes, Mask)

def gradient_magnitude(image: Bytes) -> Floats:
    """Measure the length of Sobel's gradient. The picture mirrors about its edge pixels.

    Args:
        image: The grey picture, HxW.

    Returns:
        HxW, in grey levels a pixel.

    Raises:
        ArgumentError: `image` has the wrong dtype or shape, or is empty.
    """

def gradient_covariance(image: Bytes, window: int = 3) -> Floats:
    """Sum the products of Sobel's gradients over a square around each pixel.

    Args:
        image: The grey picture, HxW.
        window: The side of the square that is summed, in pixels: odd, and at most 31.

    Returns:
        3xHxW: the sums of gx gx, gx gy and gy gy, with gradients in grey levels a pixel.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def min_eigenvalue(image: Bytes, window: int = 3) -> Floats:
    """Measure the smaller eigenvalue of `gradient_covariance`, which is large at point features.

    Args:
        image: The grey picture, HxW.
        window: The side of the square that is summed, in pixels: odd, and at most 31.

    Returns:
        HxW. It equals OpenCV's `cornerMinEigenVal` times (127.5 window)^2.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def ring_histogram(
    values: Floats,
    inner_radius: float,
    outer_radius: float,
    ring_weights: tuple[float, float] = (1.0, 0.75),
    sector_weights: Sequence[float] | None = None,
) -> Floats:
    """Sum a plane over a disc and a ring around each pixel, in weighted sectors.

    Each bin's sum is multiplied by the weights of its ring and of its sector. The centre pixel takes the
    mean of the sectors' weights.

    Args:
        values: Any real HxW array.
        inner_radius: Of the disc, in pixels.
        outer_radius: Of the ring, in pixels; at most 64.
        ring_weights: Of the disc and of the ring.
        sector_weights: One for each equal sector, from +x towards +y. None is the paper's eight sectors of
            0.125.

    Returns:
        HxW: the total of the bins over the number of sectors.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def texture_map(
    image: Bytes,
    inner_radius: float = 3.0,
    outer_radius: float = 6.0,
    threshold: float = 50.0,
    window: int = 3,
    ring_weights: tuple[float, float] = (1.0, 0.75),
    sector_weights: Sequence[float] | None = None,
    normalize: bool = True,
) -> Floats:
    """Measure texture: the `ring_histogram` of the gradient's length plus the point features.

    Args:
        image: The grey picture, HxW.
        inner_radius: Of the disc, in pixels.
        outer_radius: Of the ring, in pixels; at most 64.
        threshold: The `min_eigenvalue` above which a pixel is a point feature.
        window: The side of the square that is summed, in pixels: odd, and at most 31.
        ring_weights: Of the disc and of the ring.
        sector_weights: One for each equal sector, from +x towards +y. None is the paper's eight sectors of
            0.125.
        normalize: Whether to divide by the maximum, so that the map runs from 0 to 1.

    Returns:
        The texture of each pixel, HxW.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def fill_specular(image: Bytes, mask: Mask | Bytes) -> Bytes:
    """Replace each masked pixel by the mean of its known neighbours, of eight.

    The pixel with the most of them goes first, and is then known.

    Args:
        image: The grey picture, HxW.
        mask: The pixels to fill, HxW.

    Returns:
        The filled picture. A wholly masked one is returned as it is.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def remove_specular(image: Bytes, threshold: float = 240.0, grow: float = 3.0) -> tuple[Bytes, Mask]:
    """Fill the bright pixels and those near them, as `fill_specular` does.

    A fixed threshold also takes saturated skin and sclera for reflections. `find_glints` does not.

    Args:
        image: The grey picture, HxW.
        threshold: The grey level above which a pixel is a reflection.
        grow: The distance in pixels within which its neighbours are filled too. The paper's is 1.5.

    Returns:
        The filled picture, and the mask of the pixels that were filled.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def even_tones(image: Bytes, opened: Bytes) -> Bytes:
    """Remove the glints and stretch the greys, so that pictures from different cameras look alike.

    Args:
        image: The grey picture, HxW.
        opened: The picture's `opening` by a shape wider than any glint.

    Returns:
        The picture with its glints sunk to `opened`, and greys that fill 0..255.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def even_view(image: Bytes, glint_side: int) -> tuple[Bytes, Mask]:
    """Apply `even_tones` with an opening by a square, and tell where the glints were.

    Args:
        image: The grey picture, HxW.
        glint_side: The square's side in pixels, an odd number. Narrower glints are removed.

    Returns:
        The even picture, and the mask of its glints.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def dilate(image: _Image, size: float | tuple[int, int]) -> _Image:
    """Take the maximum over a disc or a rectangle around each pixel.

    Args:
        image: A grey picture or a mask, HxW.
        size: A disc's radius in pixels (1 is a cross and 1.5 a 3x3 square; at most 255), or a rectangle's
            odd (height, width). Pixels outside the image do not count.

    Returns:
        An array of the shape and dtype of `image`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def erode(image: _Image, size: float | tuple[int, int]) -> _Image:
    """Take the minimum over a disc or a rectangle around each pixel.

    Args:
        image: A grey picture or a mask, HxW.
        size: A disc's radius in pixels (1 is a cross and 1.5 a 3x3 square; at most 255), or a rectangle's
            odd (height, width). Pixels outside the image do not count.

    Returns:
        An array of the shape and dtype of `image`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def opening(image: _Image, size: float | tuple[int, int]) -> _Image:
    """Erode, then dilate. This removes bright things smaller than the shape.

    Args:
        image: A grey picture or a mask, HxW.
        size: A disc's radius in pixels (1 is a cross and 1.5 a 3x3 square; at most 255), or a rectangle's
            odd (height, width). Pixels outside the image do not count.

    Returns:
        An array of the shape and dtype of `image`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def closing(image: _Image, size: float | tuple[int, int]) -> _Image:
    """Dilate, then erode. This removes dark things smaller than the shape.

    Args:
        image: A grey picture or a mask, HxW.
        size: A disc's radius in pixels (1 is a cross and 1.5 a 3x3 square; at most 255), or a rectangle's
            odd (height, width). Pixels outside the image do not count.

    Returns:
        An array of the shape and dtype of `image`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
