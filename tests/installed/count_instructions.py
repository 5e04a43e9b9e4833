"""Fails unless a default call with Arm's dot products takes at most 40 % of plain NEON's instructions.

`run`, under the qemu plugin beside this file, makes one counted call on each set. `judge` reads the counts.
"""

import os
import sys
from pathlib import Path

EYE = min((Path(__file__).parents[2] / "examples" / "eyes").glob("*.png"))
MOST_SHARE = 0.4


def run():
    # `judge` runs in an interpreter that lacks irisfast.
    import irisfast
    from irisfast._core import simd
    from irisfast.image import as_grey

    assert simd.supported() == ["neon", "dotprod"] and simd.active() == "dotprod"
    image = as_grey(EYE)
    assert irisfast.segment(image).mask.any()  # loads the model
    for isa in simd.supported():
        simd.use(isa)
        os.getppid()
        mask = irisfast.segment(image).mask
        os.getppid()
        assert mask.any()


def judge():
    *_, neon, _, dotprod = map(int, sys.stdin)
    print(
        f"one default call: {neon:,} instructions with neon, {dotprod:,} with dotprod ({dotprod / neon:.1%})"
    )
    sys.exit(dotprod > MOST_SHARE * neon)


if __name__ == "__main__":
    {"run": run, "judge": judge}[sys.argv[1]]()
