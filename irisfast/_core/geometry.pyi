from irisfast.arrays import Bytes, Doubles, Floats, Mask
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

def fit_ellipse(points: Doubles | Floats, weights: Doubles | Floats | None = None) -> Ellipse | None:
    """Fit an ellipse by Fitzgibbon's direct least squares.

    Args:
        points: An Nx2 array of (x, y), in pixels.
        weights: A weight for each point, not negative. None gives each 1.

    Returns:
        The ellipse, or None if the points determine none.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def fit_ellipse_robust(
    points: Doubles | Floats,
    weights: Doubles | Floats | None = None,
    *,
    tolerance: float,
    stiffness: float = 0.02,
    shape: Ellipse | None = None,
) -> Ellipse | None:
    """Fit the ellipse that most points lie near, whatever the rest do.

    Args:
        points: An Nx2 array of (x, y), in pixels.
        weights: A weight for each point, not negative. None gives each 1.
        tolerance: The distance in pixels within which a point counts as on the curve.
        stiffness: How hard its proportions are pulled towards those of `shape`: 0 is free, and 1000 fixes
            them.
        shape: An ellipse of the expected proportions and angle. None is a circle.

    Returns:
        The ellipse, or None if the points determine none.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def fit_lid(
    points: Doubles | Floats, weights: Doubles | Floats | None = None, *, tolerance: float, upper: bool
) -> Lid | None:
    """Fit the parabola that most points lie near. It is never arched into the eye.

    Args:
        points: An Nx2 array of (x, y), in pixels.
        weights: A weight for each point, not negative. None gives each 1.
        tolerance: The distance in pixels within which a point counts as on the curve.
        upper: Whether it is the upper lid.

    Returns:
        The lid, or None if the points determine none.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def paint_labels(
    shape: tuple[int, ...],
    pupil: Ellipse,
    iris: Ellipse,
    eyelids: Eyelids,
    occlusion: Bytes | None = None,
    window: Window | None = None,
) -> Bytes:
    """Paint a segmentation's labels: iris and pupil between the lids, and background elsewhere.

    Args:
        shape: The (height, width) of the result.
        pupil: The pupil's outline, in the picture's pixels.
        iris: The limbus's outline.
        eyelids: The two lids.
        occlusion: A plane of labels. Iris pixels take its label where that is not 0.
        window: Where `occlusion` lies in the result. None matches them pixel for pixel.

    Returns:
        The labels, as in `Segmentation.labels`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def iris_mask(labels: Bytes, top: int, left: int, shape: tuple[int, int], with_cover: bool) -> Mask: ...
