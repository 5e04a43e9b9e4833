from typing import final

from irisfast.arrays import Bytes, Floats, Ints, Mask
from irisfast.shapes import Ellipse, Eyelids

@final
class EyeLevels:
    def __init__(self, image: Bytes, pupil: Ellipse, iris: Ellipse) -> None:
        """Measure the grey levels in and around an eye's outlines.

        Each is the highest histogram peak of its zone. The zones keep to the sides, away from the lids.

        Args:
            image: The grey picture, HxW.
            pupil: The pupil's outline, in the picture's pixels.
            iris: The limbus's outline.

        Raises:
            ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
        """

    @property
    def pupil_level(self) -> float:
        """The pupil's grey."""

    @property
    def iris_levels(self) -> Floats:
        """2x3: the left and the right of the iris, each in three rings from the pupil outwards."""

    @property
    def outside_levels(self) -> Floats:
        """The grey just beyond the limbus, on the left and on the right."""

    @property
    def spread(self) -> float:
        """The standard deviation of the iris's greys about its levels."""

    @property
    def contrast(self) -> float:
        """The span from the pupil's level to the brightest level, and at least 4."""

def histogram_peaks(image: Bytes, sigma: float = 4.0) -> list[tuple[int, float]]:
    """Find the peaks of the smoothed grey histogram.

    Args:
        image: The grey picture, HxW.
        sigma: Of the Gaussian that smooths it, in grey levels.

    Returns:
        The (grey level, height in pixels) of each peak, darkest first.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def find_glints(image: Bytes, opened: Bytes, levels: EyeLevels) -> Mask:
    """Find the spots inside the limbus that stand well above their surroundings and the eye's levels.

    Args:
        image: The grey picture, HxW.
        opened: The picture's `opening` by a shape wider than any glint.
        levels: The eye's `EyeLevels`, measured on the same picture.

    Returns:
        Their mask, HxW.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def dark_strokes(image: Bytes, closed: Bytes, levels: EyeLevels) -> Bytes:
    """Bring out thin dark strokes, such as lashes, and drop the edges of the pupil and the limbus.

    Args:
        image: The grey picture, HxW.
        closed: The picture's `closing` by a shape wider than any lash.
        levels: The eye's `EyeLevels`, measured on the same picture.

    Returns:
        How far each pixel lies below `closed`, scaled so that the iris's own pattern comes to about 3. It
        is 0 in the pupil.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def eyelash_costs(texture: Floats, levels: EyeLevels, threshold: float, image: Bytes | None = None) -> Ints:
    """Build the data term of the eyelash cut, which is exponential in the texture less a threshold.

    Args:
        texture: A `texture_map`, HxW.
        levels: The eye's `EyeLevels`, measured on the same picture.
        threshold: The texture at which both labels cost the same. It doubles from the iris's centre to its
            bottom.
        image: The grey picture. If it is given, shade in the upper iris counts as texture, because dense or
            blurred lashes show no strokes.

    Returns:
        HxWx2 costs for `min_cut`, about 16 each. Label 1 is eyelash.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def region_costs(image: Bytes, eyelashes: Mask | Bytes, levels: EyeLevels) -> Ints:
    """Build the data term of the three-label cut, for an iris about 100 pixels across.

    A label pays for a grey unlike its level, and for lying past its outline in `levels`.

    Args:
        image: The grey picture, HxW.
        eyelashes: The pixels whose grey tells nothing, HxW.
        levels: The eye's `EyeLevels`, measured on the same picture.

    Returns:
        HxWx3 costs of background, iris and pupil, for `alpha_beta_swap`. A grey that speaks against a label
        costs about 16.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def potts_weights(image: Bytes, scale: float, strength: float) -> tuple[Ints, Ints]:
    """Build a cut's smoothness term: strength exp(-(grey difference / scale)^2), rounded.

    Args:
        image: The grey picture, HxW.
        scale: The difference, in grey levels, at which the weight falls to 1 / e.
        strength: The weight between equal greys.

    Returns:
        (right, down) for `min_cut` or `alpha_beta_swap`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def find_lids(image: Bytes, labels: Bytes, levels: EyeLevels) -> Eyelids:
    """Find the two parabolas that follow edges and best divide the iris and pupil labels from the rest.

    Args:
        image: A close-up with the iris about 100 pixels across, and at most 1024 pixels each way.
        labels: Its labels, numbered as in `Segmentation.labels`.
        levels: The eye's `EyeLevels`, measured on the same picture.

    Returns:
        The lids, in the picture's pixels.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
