from irisfast.arrays import Bytes, Doubles, Floats

MOST_MOMENT_RADIUS: int

def local_moments(image: Bytes, radius: int = 3) -> Floats:
    """Compute the local geometric moments of each pixel's window.

    Args:
        image: The grey picture, HxW.
        radius: The paper's N: the window is 2 radius + 1 pixels wide. From 1 to 16.

    Returns:
        4xHxW: w10, w01, w20 and w02, where wpq sums i^p j^q image[y + j, x + i].

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def border_features(image: Bytes, radius: int = 3) -> Floats:
    """Compute the 13 features that Tang, Han and Zhang describe a border by.

    Args:
        image: The grey picture, HxW.
        radius: The paper's N: the window is 2 radius + 1 pixels wide. From 1 to 16.

    Returns:
        13xHxW: the gradient's length at the nine pixels of each 3x3 neighbourhood, then the four
        `local_moments`.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def svdd_decision(
    rows: Floats | Doubles, vectors: Doubles, multipliers: Doubles, gamma: float, offset: float
) -> Floats:
    """Evaluate a support vector data description, in single precision.

    Args:
        rows: The points, one in each row.
        vectors: The support vectors, one in each row.
        multipliers: One for each vector.
        gamma: The kernel is exp(-gamma distance^2).
        offset: R^2 - 1 less the squared length of the sphere's centre.

    Returns:
        For each row, offset + 2 sum(multipliers exp(-gamma |row - vectors|^2)). It is above zero inside the
        sphere.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def svdd_border_map(
    image: Bytes,
    scaling: Doubles,
    vectors: Doubles,
    multipliers: Doubles,
    gamma: float,
    offset: float,
    radius: int = 3,
) -> Floats:
    """Apply `svdd_decision` to every pixel's `border_features`, with no array of features in between.

    Args:
        image: The grey picture, HxW.
        scaling: A Dx13 matrix, which maps the signed square roots of the features into the vectors' space.
        vectors: The support vectors, one in each row.
        multipliers: One for each vector.
        gamma: The kernel is exp(-gamma distance^2).
        offset: R^2 - 1 less the squared length of the sphere's centre.
        radius: The paper's N: the window is 2 radius + 1 pixels wide. From 1 to 16.

    Returns:
        The decision value of each pixel, HxW.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
