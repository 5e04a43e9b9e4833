"""What each part of the graph-cut method adds, and how right its eyelash and specular labels are.

python -m benchmarks.accuracy.graphcut_stages "$IRISFAST_EYES"
"""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.accuracy.pages import rewrite_tables
from irisfast import kernels
from irisfast._core.labels import EYELASH, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods import graphcut
from irisfast.shapes import Eyelids, Lid
from irisfast.stages import closeup, limbus_cut, outlines
from irisfast.synthetic import Scene, render

SLACK = 2  # pixels, which is about one pixel of the close-up
SETS = "casia-interval", "mmu1", "casia-africa"


def with_kernels(module, **replacements):
    """Replaces kernels for one module alone."""
    return mock.patch.object(module, "kernels", SimpleNamespace(**vars(module.kernels) | replacements))


def argmin(costs, _right, _down):
    return costs.argmin(-1).astype(np.uint8), 0


def painted_regions(_method, close, _lashes):
    wide_open = Eyelids(Lid(0, -1, 0, 0), Lid(0, closeup.SHAPE[0], 0, 0))
    return kernels.paint_labels(closeup.SHAPE, close.pupil, close.iris, wide_open)


def unsnapped(_image, points, weights, *_):
    return points, np.ones(len(points)) if weights is None else weights


def limbus_argmin():
    return with_kernels(limbus_cut, min_cut=argmin)


def eyelash_argmin():
    return with_kernels(closeup, min_cut=argmin)


def regions_argmin():
    return with_kernels(graphcut, alpha_beta_swap=argmin)


ABLATIONS = {
    "None": [],
    "Argmin in the limbus cut": [limbus_argmin],
    "Argmin in the eyelash cut": [eyelash_argmin],
    "Argmin in the three-label cut": [regions_argmin],
    "Argmin in all three": [limbus_argmin, eyelash_argmin, regions_argmin],
    "Painted outlines": [
        lambda: mock.patch.object(graphcut, "cut_limbus", lambda _grey, _pupil, rough: rough),
        lambda: mock.patch.object(graphcut.GraphCut, "_cut_regions", painted_regions),
    ],
    "No snapping to edges": [lambda: with_kernels(outlines, snap_to_edges=unsnapped)],
    "No eyelashes": [
        lambda: mock.patch.object(closeup.CloseUp, "cut_eyelashes", lambda *_: np.zeros(closeup.SHAPE, bool))
    ],
}
# What is done to the limbus that `locate_eye` returns.
MISLEADS = {
    "Times 0.8": lambda e: replace(e, rx=0.8 * e.rx, ry=0.8 * e.ry),
    "Times 1.25": lambda e: replace(e, rx=1.25 * e.rx, ry=1.25 * e.ry),
    "Moved": lambda e: replace(e, x=e.x + 0.15 * e.radius),
}


@contextmanager
def changed(ablation="None", mislead=None):
    """The graph-cut method with one of the ABLATIONS, and its locator in error by one of the MISLEADS."""

    def misled(grey):
        found = kernels.locate_eye(grey)
        return found and (found[0], MISLEADS[mislead](found[1]))

    with ExitStack() as stack:
        for patch in ABLATIONS[ablation]:
            stack.enter_context(patch())
        if mislead:
            stack.enter_context(with_kernels(graphcut, locate_eye=misled))
        yield


def ablations(data, split):
    sets = [read_samples(data / name, split=split) for name in SETS]
    columns = [(samples, None) for samples in sets] + [(sets[0][::4], mislead) for mislead in MISLEADS]
    table = [["Change", *(f"`{name}`" for name in SETS), *MISLEADS]]
    for ablation in ABLATIONS:
        table.append([ablation])
        for samples, mislead in columns:
            with changed(ablation, mislead):
                (scores,) = irisfast.evaluate(samples, "graphcut").sets.values()
            table[-1].append(f"{scores.iou:.1f}")
    return table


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
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(SETS)}")
    options = parser.parse_args()
    rewrite_tables("papers.md", cuts=ablations(options.data, options.split))
    scores = zip(("Eyelash", "Specular"), label_scores(rendered_eyes(60)).values(), strict=True)
    head = ["Label", "Precision", "Recall", f"Precision within {SLACK} px", f"Recall within {SLACK} px"]
    rewrite_tables(
        "graphcut.md", labels=[head, *([name, *(f"{s:.0f}" for s in row)] for name, row in scores)]
    )


if __name__ == "__main__":
    main()
