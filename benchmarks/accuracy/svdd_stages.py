"""What each step of training adds to the SVDD method. Each row is a model trained without that step.

python -m benchmarks.accuracy.svdd_stages "$IRISFAST_EYES"
"""

from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.accuracy.pages import rewrite_tables
from irisfast.datasets import read_samples
from irisfast.kernels import svdd_decision
from irisfast.svdd import SVDD
from irisfast.training import svdd as training
from irisfast.training.svdd import sphere

TRAINED_ON = "casia-interval", "mmu1", "itmo", "headset", "phone", "webcam"
SETS = "casia-interval", "mmu1", "casia-africa"


class Unsolved(SVDD):
    """A sphere about the rows' mean that leaves out the share `nu` of them. Nothing is solved."""

    def fit(self, X, y=None, negatives=None):
        self.support_vectors_, self.alpha_, self.gamma_ = X, np.full(len(X), 1 / len(X)), self.gamma
        self.support_ = np.arange(len(X))
        self.intercept_ = -float(np.quantile(svdd_decision(X, X, self.alpha_, self.gamma, 0), self.nu))
        return self


class WithoutNegatives(SVDD):
    def fit(self, X, y=None, negatives=None):
        return super().fit(X)


ABLATIONS = {
    "None": nullcontext(),
    "Every support vector kept": mock.patch.object(
        sphere, "reduced_set", lambda described, *_: (described.support_vectors_, described.alpha_)
    ),
    "No negative examples": mock.patch.object(sphere, "SVDD", WithoutNegatives),
    "No solver": mock.patch.object(sphere, "SVDD", Unsolved),
}


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(TRAINED_ON)} and {SETS[-1]}")
    options = parser.parse_args()
    samples = read_samples(*(options.data / name for name in TRAINED_ON), split="train")
    pixels = training.gather(samples, training.EYES, np.random.default_rng(0), progress=False)
    measured = read_samples(*(options.data / name for name in SETS), split=options.split)
    table = [["Change", *(f"`{name}`" for name in SETS)]]
    for name, ablation in ABLATIONS.items():
        with ablation:
            model = training.fit_model(pixels, progress=False)
        found = irisfast.evaluate(measured, model=model).sets
        table.append([name, *(f"{found[each].iou:.1f}" for each in SETS)])
    rewrite_tables("papers.md", training=table)


if __name__ == "__main__":
    main()
