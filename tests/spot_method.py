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


def spot(level):
    """An image whose result is a block of iris `level` pixels wide, unless `level` names a fault."""
    return np.full((48, 256), level, np.uint8)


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
            raise IrisNotFoundError("eye closed")
        if level == BUG:
            raise ZeroDivisionError("a fault in the method")
        if level == CRASH:
            os._exit(1)
        labels = np.zeros_like(grey)
        labels[10:30, :level] = 1
        lids = Eyelids(Lid(level, 10, 0, 0), Lid(level, 30, 0, 0))
        return Segmentation(Ellipse(level, 20, 5, 5), Ellipse(level, 20, 15, 15), lids, labels, level / 250)


if __name__ == "__main__":
    import spot_method

    METHODS["spot"] = spot_method.Spot()
    from irisfast.cli import main

    main()
