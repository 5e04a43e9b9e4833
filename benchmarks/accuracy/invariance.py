"""How often the same eye, scaled or framed otherwise, gives the same limbus within 3 % of its radius.

python -m benchmarks.accuracy.invariance "$IRISFAST_EYES"
"""

from collections import defaultdict

import numpy as np
from PIL import Image

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.tables import as_markdown
from irisfast import Window
from irisfast.datasets import read_samples
from irisfast.image import as_grey

TOLERANCE = 0.03
SCALES = (0.4, 0.6, 1.5, 2.5, 4)
SPANS = (0.125, 0.25, 0.5, 0.75, 0.95)


def scaled(grey, _iris, scale):
    width, height = (round(side * scale) for side in grey.shape[::-1])
    box = 0, 0, width / scale, height / scale
    padded = Image.fromarray(np.pad(grey, ((0, 2), (0, 2)), "edge"))
    offset = (1 / scale - 1) / 2
    return np.asarray(padded.resize((width, height), Image.Resampling.BICUBIC, box)), Window(
        offset, offset, 1 / scale
    )


def framed(grey, iris, span):
    """A 4:3 frame of which the iris spans this share, cropped, or padded with the edge pixels."""
    width = round(2 * iris.extents[0] / span)
    shape = round(0.75 * width), width
    window = Window(round(iris.x - width / 2), round(iris.y - shape[0] / 2), 1)
    return irisfast.kernels.resample(grey, window, shape), window


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--per-set", type=int, default=40)
    parser.add_argument("--model")
    options = parser.parse_args()
    changes = {f"x{scale}": (scaled, scale) for scale in SCALES} | {
        f"span {span}": (framed, span) for span in SPANS
    }
    sets, table, everything = defaultdict(list), [["Set", *changes]], []
    for sample in read_samples(*options.data, split=options.split):
        sets[sample.set_name].append(sample)
    for name, samples in sets.items():
        same = []
        for sample in samples[:: -(-len(samples) // options.per_set)]:
            grey = as_grey(sample.image)
            if first := limbus(grey, Window(0, 0, 1), options.model):
                others = (
                    limbus(*change(grey, first, amount), options.model) for change, amount in changes.values()
                )
                same.append(
                    [bool(other) and first.distance(other) / first.radius <= TOLERANCE for other in others]
                )
        table.append([name, *(f"{share:.0f}" for share in 100 * np.mean(same, 0))])
        everything += same
    print(as_markdown([*table, ["All", *(f"{share:.1f}" for share in 100 * np.mean(everything, 0))]]))
    print(f"{100 * np.mean(everything):.1f} % of {np.size(everything)} cases")


def limbus(grey, window, model):
    try:
        return window.ellipse_to_input(irisfast.segment(grey, model=model).iris)
    except irisfast.IrisNotFoundError:
        return None


if __name__ == "__main__":
    main()
