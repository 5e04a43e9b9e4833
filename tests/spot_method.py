"""A method for tests of batches: quick, exact, and steered by the image itself.

Run as a script, this is the command line with that method added.
"""

import os
import time
from dataclasses import dataclass

import numpy as np

from irisfast import Ellipse, Eyelids, IrisNotFoundError, Lid, Segmentation
from irisfast.methods import METHODS
from irisfast.methods.base import Method

CLOSED, BUG, CRASH = 250, 251, 252


def spot(level, other=None):
    """An image whose result is a block of iris `level` pixels wide, unless `level` names a fault.

    `other` is the level of a second eye.
    """
    grey = np.full((48, 256), level, np.uint8)
    grey[-1, -1] = other or level
    return grey


def _block(grey, level):
    labels = np.zeros_like(grey)
    labels[10:30, :level] = 1
    lids = Eyelids(Lid(level, 10, 0, 0), Lid(level, 30, 0, 0))
    return Segmentation(Ellipse(level, 20, 5, 5), Ellipse(level, 20, 15, 15), lids, labels, level / 250)


@dataclass(frozen=True)
class Spot(Method):
    name = "spot"
    seconds: float = 0.0

    def segment(self, grey, model):
        level = int(grey[0, 0])
        if calls := os.environ.get("SPOT_CALLS"):
            with open(calls, "ab", buffering=0) as log:  # noqa: PTH123
                log.write(bytes([level]))
        time.sleep(self.seconds + float(os.environ.get("SPOT_SECONDS", 0)))
        if level == CLOSED:
            raise IrisNotFoundError("eye closed", "closed")
        if level == BUG:
            raise ZeroDivisionError("a fault in the method")
        if level == CRASH:
            os._exit(1)
        return _block(grey, level)

    def segment_and_count(self, grey, model):
        return self.segment(grey, model), len({grey[0, 0], grey[-1, -1]})

    def segment_all(self, grey, model):
        if not super().segment_all(grey, model):
            return []
        return [_block(grey, level) for level in sorted({int(grey[0, 0]), int(grey[-1, -1])})]


if __name__ == "__main__":
    import spot_method

    METHODS["spot"] = spot_method.Spot()
    from irisfast.cli import main

    main()
