"""The trained SVDD classifiers, and how a model file holds them."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from irisfast import kernels
from irisfast.arrays import Bytes, Doubles, Floats
from irisfast.models import Model

# Each border has a classifier for the picture as it is, and one for polar sheets.
Frame = Literal["picture", "polar"]
BORDERS = "pupil", "limbus"
FEATURES = 13
MOMENT_RADIUS = 3  # the paper's N
MOST_VECTORS = 4096
LARGEST_VALUE = 1e6


@dataclass(frozen=True, eq=False)
class BorderClassifier:
    """A sphere around a border's pixels, for the kernel exp(-|x - y|^2)."""

    scaling: Doubles
    """Maps the signed square roots of a pixel's features to x."""
    vectors: Doubles
    multipliers: Doubles
    offset: Doubles
    """R^2 - 1 less the squared length of the centre: the constant of the decision function."""
    full_depth: Doubles
    """The decision value from which a pixel has a full vote."""

    def votes(self, image: Bytes, moment_radius: int = MOMENT_RADIUS) -> Floats:
        """Above zero inside the sphere, and 1 or more deep inside."""
        gain = 1 / float(self.full_depth)
        return kernels.svdd_border_map(
            image,
            self.scaling,
            self.vectors,
            gain * self.multipliers,
            1,
            gain * float(self.offset),
            moment_radius,
        )


Classifiers = dict[tuple[str, Frame], BorderClassifier]


def to_arrays(classifiers: Classifiers) -> dict[str, Floats]:
    """The arrays of a model file."""
    return {
        f"{border}_{frame}_{part.name}": np.asarray(getattr(classifier, part.name), np.float32)
        for (border, frame), classifier in classifiers.items()
        for part in fields(classifier)
    }


@lru_cache(maxsize=8)
def from_model(model: Model, frames: tuple[Frame, ...] = get_args(Frame)) -> Classifiers:
    """Each border's classifier for each of the frames. Raises ModelError if one is damaged."""
    return {(border, frame): _read(model, f"{border}_{frame}") for border in BORDERS for frame in frames}


def _read(model: Model, prefix: str) -> BorderClassifier:
    def part(name: str, dimensions: int) -> Doubles:
        array = model.array(f"{prefix}_{name}", np.float32, dimensions)
        if not array.size or abs(array).max() > LARGEST_VALUE:
            raise model.damaged(f"'{prefix}_{name}' is empty or out of range")
        return array.astype(np.float64)

    found = BorderClassifier(
        part("scaling", 2),
        part("vectors", 2),
        part("multipliers", 1),
        part("offset", 0),
        part("full_depth", 0),
    )
    count, dimensions = found.vectors.shape
    if found.scaling.shape != (dimensions, FEATURES) or len(found.multipliers) != count:
        raise model.damaged(f"the shapes of the '{prefix}' arrays disagree")
    if count > MOST_VECTORS or dimensions > FEATURES or found.full_depth < 1 / LARGEST_VALUE:
        raise model.damaged(f"the '{prefix}' classifier is out of range")
    return found
