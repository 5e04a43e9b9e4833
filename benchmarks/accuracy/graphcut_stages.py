"""What each cut of the graph-cut method adds, and how right its eyelash and specular labels are.

python -m benchmarks.accuracy.graphcut_stages "$IRISFAST_EYES/mmu1" "$IRISFAST_EYES/casia-interval"
"""

from dataclasses import dataclass

import numpy as np

import irisfast
from benchmarks.accuracy.options import experiment_parser
from irisfast import kernels
from irisfast._core.labels import EYELASH, SPECULAR
from irisfast.methods.graphcut import GraphCut
from irisfast.stages.closeup import finish
from irisfast.synthetic import Scene, render

SLACK = 2  # pixels, which is about one pixel of the close-up


@dataclass(frozen=True)
class RoughOutlines(GraphCut):
    """Keeps the outlines of the coarse search: no three-label cut, no rays and no fits."""

    def segment(self, grey, model):
        rough = kernels.locate_eye(grey)
        if rough is None:
            raise irisfast.IrisNotFoundError("no eye")
        return finish(grey, *rough, self.eyelashes)


def rendered_eyes(count):
    """Infrared eyes at 640x480 whose lashes hang over the iris and whose glints fall on it."""
    rng = np.random.default_rng(0)
    for seed in range(count):
        yield render(
            Scene(
                iris_radius=rng.uniform(90, 130),
                dilation=rng.uniform(0.28, 0.5),
                gaze=rng.uniform(0, 0.3),
                gaze_direction=rng.uniform(0, 2 * np.pi),
                upper_lid=rng.uniform(0.6, 0.95),
                lash_droop=rng.uniform(0.4, 1),
                lash_width=rng.uniform(0.012, 0.025),
                iris_texture=rng.uniform(0.2, 0.8),
                glints=int(rng.integers(1, 5)),
                glint_spread=rng.uniform(0.3, 0.8),
                glint_radius=rng.uniform(0.03, 0.07),
                identity=seed,
                seed=seed,
            )
        )


def label_scores(eyes):
    """For each label: precision and recall in %, pixel by pixel and then with SLACK, inside the true iris."""
    counts = {EYELASH: np.zeros((4, 2)), SPECULAR: np.zeros((4, 2))}
    for eye in eyes:
        labels = irisfast.segment(eye.image, "graphcut").labels
        for label, count in counts.items():
            found, true = (labels == label) & eye.truth.visible, eye.truth.labels == label
            pairs = (
                (found, true),
                (true, found),
                (found, kernels.dilate(true, SLACK)),
                (true, kernels.dilate(found, SLACK)),
            )
            count += [(np.count_nonzero(these & those), np.count_nonzero(these)) for these, those in pairs]
    return {label: 100 * count[:, 0] / count[:, 1] for label, count in counts.items()}


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", nargs="*")
    parser.add_argument("--rendered", type=int, default=60, help="number of rendered eyes")
    options = parser.parse_args()

    variants = {
        "whole method": GraphCut(),
        "without the eyelash cut": GraphCut(eyelashes=None),
        "without the three-label cut, rays and fits": RoughOutlines(),
    }
    for folder in options.data:
        for name, method in variants.items():
            print(f"{name}\n{irisfast.evaluate(folder, method, split=options.split)}\n")

    print(f"{options.rendered} rendered eyes: precision, recall, and both within {SLACK} pixels")
    for name, scores in zip(
        ("eyelash", "specular"), label_scores(rendered_eyes(options.rendered)).values(), strict=True
    ):
        print(f"{name:10}" + "".join(f"{score:8.1f}" for score in scores))


if __name__ == "__main__":
    main()
