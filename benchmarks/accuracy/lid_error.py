"""The vertical distance from the lid curves to the true lids, averaged over the iris's width.

python -m benchmarks.accuracy.lid_error "$IRISFAST_EYES/casia-interval"
"""

import numpy as np

import irisfast
from benchmarks.accuracy.options import experiment_parser
from irisfast.datasets import read_samples


def lid_errors(seg, sample):
    """In pixels, for the upper and the lower lid."""
    x = sample.iris.x + sample.iris.extents[0] * np.linspace(-1, 1, 101)
    lids = ((seg.eyelids.upper, sample.upper_lid, -1), (seg.eyelids.lower, sample.lower_lid, 1))
    return [
        np.abs(lid(x) - true.y - side * np.sqrt(np.maximum(true.radius**2 - (x - true.x) ** 2, 0))).mean()
        for lid, true, side in lids
    ]


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data")
    parser.add_argument("--method")
    parser.add_argument("--model")
    options = parser.parse_args()

    samples = [s for s in read_samples(options.data, split=options.split) if s.upper_lid and s.lower_lid]
    errors = []
    for sample in samples:
        try:
            errors.append(lid_errors(irisfast.segment(sample.image, options.method, options.model), sample))
        except irisfast.IrisNotFoundError as error:
            print(f"{sample.image.name}: {error}")
    upper, lower = np.transpose(errors)
    print(f"{len(errors)} of {len(samples)} images")
    for name, values in (("upper", upper), ("lower", lower), ("both", (upper + lower) / 2)):
        print(
            f"{name:6} mean {values.mean():.2f} px, median {np.median(values):.2f}, worst {values.max():.1f}"
        )


if __name__ == "__main__":
    main()
