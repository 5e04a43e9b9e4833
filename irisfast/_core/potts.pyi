from irisfast.arrays import Bytes, Ints

def min_cut(costs: Ints, right: Ints, down: Ints) -> tuple[Bytes, int]:
    """Find the exact minimum of a two-label Potts energy on a grid.

    Args:
        costs: HxWx2: what each pixel pays for each label. A very large value forbids the label.
        right: Hx(W-1): paid where a pixel's label differs from its right neighbour's. Not negative.
        down: (H-1)xW: the same for the neighbour below.

    Returns:
        The HxW labels and their energy. Of several minima, it is the one with the fewest pixels labelled 1.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """

def alpha_beta_swap(costs: Ints, right: Ints, down: Ints, labels: Bytes | None = None) -> tuple[Bytes, int]:
    """Lower a Potts energy until no swap between two labels helps.

    The limits are 256 labels and 2^26 pixels. Weights of at most 120 are the quickest.

    Args:
        costs: HxWxL: what each pixel pays for each label. A very large value forbids the label.
        right: Hx(W-1): paid where a pixel's label differs from its right neighbour's. Not negative.
        down: (H-1)xW: the same for the neighbour below.
        labels: The HxW labels to start from. None is all zeros.

    Returns:
        The HxW labels and their energy.

    Raises:
        ArgumentError: An array has the wrong dtype or shape, or a value is out of range.
    """
