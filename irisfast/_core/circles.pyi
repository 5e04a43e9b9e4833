from irisfast.arrays import Bytes, Floats, Ints
from irisfast.shapes import Ellipse

NO_EDGE_WEIGHT: int

def edge_points(
    image: Bytes, threshold: float, *, side_bias: float = 0, weights: Floats | None = None, thin: bool = True
) -> Floats:
    """Find the pixels on edges, and the direction of each.

    Args:
        image: The grey picture, HxW.
        threshold: The least gradient, in grey levels a pixel.
        side_bias: From 0 to 1: the share of their weight that a circle's top and bottom lose, because lids
            may hide them.
        weights: An HxW plane of values up to 1, which multiply the edges' weights. Pixels at or below 0 are
            left out.
        thin: Whether to keep only the crest of each edge, placed to a fraction of a pixel.

    Returns:
        A 5xN table whose rows are x, y, the x and y of the unit normal towards the brighter side, and
        weight.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def hough_accumulator(edges: Floats, shape: tuple[int, ...], radius: float, cell: float = 1) -> Floats:
    """Count the edges' votes for the centres of dark discs of one radius.

    Args:
        edges: A 5xN table from `edge_points`.
        shape: The accumulator's (height, width), in cells.
        radius: In pixels. A negative one votes for bright discs.
        cell: The side of a cell, in pixels.

    Returns:
        The summed weights. Cell (row, column) is centred on (column cell, row cell).

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def hough_circles(
    edges: Floats,
    shape: tuple[int, ...],
    radii: tuple[float, float],
    *,
    count: int = 4,
    bright_too: bool = False,
) -> Floats:
    """Find circles by the Hough transform, with votes cast along the gradient.

    Each peak is fitted to its voters. A whole circle of edges of weight 1 scores about 1.

    Args:
        edges: A 5xN table from `edge_points`.
        shape: The (height, width) of the frame in which the centres lie.
        radii: The smallest and the largest radius, in pixels.
        count: The most circles to return.
        bright_too: Whether to find circles that are brighter inside, as well as darker ones.

    Returns:
        An Nx4 array of x, y, radius and score, the best first.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def integro_differential(image: Bytes, radius: int, *, limit: int = 255, side_bias: float = 0) -> Floats:
    """Apply Daugman's operator at one radius: how fast the mean grey along a circle rises outwards.

    Args:
        image: The grey picture, HxW.
        radius: In pixels.
        limit: The most that one ray's rise may count, in grey levels, so that a short bright arc cannot
            pass for a circle.
        side_bias: From 0 to 1: the share of their weight that a circle's top and bottom lose, because lids
            may hide them.

    Returns:
        The operator's value for every centre, HxW.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def integro_differential_circles(
    image: Bytes, radii: tuple[float, float], *, count: int = 4, limit: int = 255, side_bias: float = 0
) -> Floats:
    """Find the maxima of Daugman's operator over centre and radius.

    Args:
        image: The grey picture, HxW.
        radii: The smallest and the largest radius, in pixels.
        count: The most circles to return.
        limit: The most that one ray's rise may count, in grey levels, so that a short bright arc cannot
            pass for a circle.
        side_bias: From 0 to 1: the share of their weight that a circle's top and bottom lose, because lids
            may hide them.

    Returns:
        An Nx4 array of x, y, radius and score, the best first.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def polar_sheet(image: Bytes, grid: tuple[float, float, float, float], shape: tuple[int, int]) -> Bytes:
    """Unwrap a picture around a point, with radii that grow by a constant ratio.

    Args:
        image: The grey picture, HxW.
        grid: (x, y, inner, step). The rays start at (x, y), and column c lies inner exp(c step) pixels out.
        shape: The number of rays and of columns, each at most 1024.

    Returns:
        A row for each ray, clockwise from 12 o'clock. The frame's edge pixels extend outwards.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def limbus_terms(
    sheet: Bytes, grid: tuple[float, float, float, float], frame: tuple[int, ...]
) -> tuple[Ints, Ints, Ints]:
    """Build the energy of the cut that divides a polar sheet into iris and background.

    The first column is taken for iris and the last for background. Nothing else depends on the radius. Each
    cell's grey is compared with the levels of its own ray, and a change of label is cheap across a thin
    edge that brightens outwards. Rays near the top and the bottom count less.

    Args:
        sheet: A `polar_sheet` of an `even_view`, across the limbus.
        grid: (x, y, inner, step). The rays start at (x, y), and column c lies inner exp(c step) pixels out.
        frame: The (height, width) of the picture that the sheet was taken from. Cells outside it do not
            count.

    Returns:
        (costs, right, down) for `min_cut`, where label 1 is iris.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def radial_rise(sheet: Bytes, knee: float) -> Floats:
    """Give Daugman's votes on a polar sheet.

    Args:
        sheet: A sheet from `polar_sheet`.
        knee: The gradient that counts half, in grey levels a column.

    Returns:
        Each cell's outward gradient g, as g / (abs(g) + knee).

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def radial_edges(sheet: Bytes, threshold: float) -> Floats:
    """Give Wildes's votes on a polar sheet.

    Args:
        sheet: A sheet from `polar_sheet`.
        threshold: The least outward gradient, in grey levels a column.

    Returns:
        1 on thin edges that brighten outwards, and 0 elsewhere.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def polar_hough(
    votes: Floats,
    grid: tuple[float, float, float, float],
    frame: tuple[int, ...],
    radii: tuple[float, float],
    reach: float,
    expected: Ellipse,
    *,
    least_vote: float = 0,
    side_bias: float = 0,
    centre_cost: float = 0,
    unit: float = 0,
    radius_cost: float = 0,
    shape_cost: float = ...,
    lopsided_cost: float = 0,
) -> tuple[Ellipse, float]:
    """Find the border with the highest mean vote on a polar sheet, less its costs.

    Args:
        votes: A vote for each cell of the sheet, clipped to `least_vote`..1.
        grid: (x, y, inner, step). The rays start at (x, y), and column c lies inner exp(c step) pixels out.
        frame: The (height, width) of the picture that the sheet was taken from. Cells outside it do not
            count.
        radii: The smallest and the largest radius, in pixels.
        reach: How far the centre may lie from the grid's, as a share of the radius; at most 0.5.
        expected: The border that costs nothing.
        least_vote: From -1 to 0.
        side_bias: From 0 to 1: the share of their weight that a circle's top and bottom lose, because lids
            may hide them.
        centre_cost: For each squared unit of distance from the expected centre.
        unit: That unit is the larger of this, in pixels, and the radius.
        radius_cost: Times the squared logarithm of the radius over the expected one.
        shape_cost: Times the squared change in the logarithm of rx / ry. The default, infinity, keeps the
            expected shape.
        lopsided_cost: Times the difference between the votes of the left and the right half.

    Returns:
        The border in the picture's pixels, and its score.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
