from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.shapes import Ellipse, Eyelids

LEAST_DILATION: float
USUAL_DILATION: float
MOST_DILATION: float
WHOLE_AREA: int
WHOLE_GLINT_SIDE: int

def locate_eye(image: Bytes) -> tuple[Ellipse, Ellipse] | None:
    """Find the most eye-like pair of nested dark discs, at any scale.

    Args:
        image: The grey picture, HxW.

    Returns:
        Rough, upright (pupil, iris) outlines, or None if the picture is flat or too narrow.

    Raises:
        ArgumentError: `image` has the wrong dtype or shape, or is empty.
    """

def ring_oddness(even: Bytes, glints: Mask | Bytes, pupil: Ellipse, iris: Ellipse) -> float:
    """Measure how unlike an iris the ring between two outlines is.

    An iris is of one tone all round and brighter than its pupil, whose outline is no ring of glints.

    Args:
        even: The picture from `even_view`.
        glints: The mask from `even_view`.
        pupil: The pupil's outline, in the picture's pixels.
        iris: The limbus's outline.

    Returns:
        About 0.1 for an iris, and up to about 1 for other rings.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def weigh_evidence(image: Bytes, pupil: Ellipse, iris: Ellipse) -> dict[str, float]:
    """Measure what speaks for and against these outlines being an eye's.

    Args:
        image: The grey picture, HxW.
        pupil: The pupil's outline, in the picture's pixels.
        iris: The limbus's outline.

    Returns:
        Named measures. `contrast` is the range of greys around the iris, and the other greys are shares
        of it. `pupil_edge` and `limbus_edge` are the shares of each outline that follow a thin edge, and
        `left_edge`, `right_edge` and `lower_edge` are the same for parts of the limbus. `iris_shade` is
        how far the iris is above black. `pattern`, `surround` and `clutter` are how much the grey varies
        in the iris, around it and overall.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def choose_pupil(labels: Bytes, max_eccentricity: float) -> Ellipse | None:
    """Choose the largest region of label 2 that is round enough.

    Args:
        labels: HxW, numbered as in `Segmentation.labels`.
        max_eccentricity: From 0, a circle, to 1.

    Returns:
        The ellipse with that region's second moments, or None if there is no such region.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def keep_rooted(mask: Mask | Bytes, eyelids: Eyelids, reach: float = 0.0) -> Mask:
    """Keep the connected regions that reach a lid or lie beyond one. Lashes do, and crypts do not.

    Args:
        mask: The regions, HxW.
        eyelids: The two lids.
        reach: A region this many pixels from a lid reaches it.

    Returns:
        The mask of the regions that are kept.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def cast_rays(
    labels: Bytes,
    origin: tuple[float, float],
    step: tuple[int, int],
    expected: Ellipse,
    band: float,
    count: int = 360,
) -> tuple[Doubles, Doubles]:
    """Find where rays from a point pass from one label to another.

    Args:
        labels: A plane of labels, HxW.
        origin: The (x, y) of the point, inside `expected`.
        step: The label before the place, and the label after it.
        expected: Each ray gives the place that is nearest to this outline.
        band: How far from it a place may lie, as a share of its radius; at most 10.
        count: The number of rays, at equal angles from +x.

    Returns:
        The Nx2 points, and a weight of 1 for each.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def mirror_points(
    points: Doubles,
    weights: Doubles | None,
    centre: tuple[float, float],
    count: int = 360,
    share: float = 1.0,
) -> tuple[Doubles, Doubles]:
    """Add each point's mirror image about a vertical line, where its direction has no point yet.

    Args:
        points: An Nx2 array of (x, y), in pixels.
        weights: A weight for each point, not negative. None gives each 1.
        centre: The (x, y) that the line passes through and that directions are taken from.
        count: The number of directions.
        share: A mirror image has this share of its point's weight.

    Returns:
        The points and their weights, with the new ones last.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def snap_to_edges(
    image: Bytes,
    points: Doubles,
    weights: Doubles | None,
    centre: tuple[float, float],
    reach: int,
    width: int,
    half: float,
) -> tuple[Doubles, Doubles]:
    """Move points along their rays to where the picture brightens fastest.

    Args:
        image: The grey picture, HxW.
        points: An Nx2 array of (x, y), in pixels.
        weights: A weight for each point, not negative. None gives each 1.
        centre: The (x, y) from which the rays start.
        reach: The farthest move, in pixels; at most 16.
        width: The pixels on each side over which the rise is taken; at most 16.
        half: Each weight is multiplied by rise / (rise + half), in grey levels.

    Returns:
        The moved points and their weights. A point with no edge in reach is left out.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
