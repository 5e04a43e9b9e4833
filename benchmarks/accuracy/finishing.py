"""Whether the graph-cut paper's stages, run at full resolution, improve the neural method's result.

python -m benchmarks.accuracy.finishing "$IRISFAST_EYES"
"""

from dataclasses import dataclass, replace

import numpy as np

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.tables import as_markdown
from irisfast import kernels
from irisfast._core.labels import EYELASH, IRIS, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods import Neural

RAYS, STEPS = 96, 33


def reflections(grey, seg):
    """Thresholds between the iris's level and white, and adds the neighbours."""
    level = np.median(grey[seg.visible])
    _, glints = kernels.remove_specular(grey, level + 0.6 * (255 - level), 0.015 * seg.iris.radius)
    return replace(seg, labels=np.where(glints & seg.mask, np.uint8(SPECULAR), seg.labels))


def eyelash_cut(grey, seg):
    """Cuts on the network's lashes and on darkness, with a Potts term that follows the image's edges."""
    rows, columns = np.nonzero(seg.visible)
    box = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    pixels, labels = grey[box].astype(np.float32), seg.labels[box]
    lashes, reach = labels == EYELASH, max(1, 0.03 * seg.iris.radius)
    said = np.mean([lashes, kernels.dilate(lashes, reach), kernels.erode(lashes, reach)], 0)
    level = np.median(grey[seg.visible]) + 1
    evidence = 40 * (said - 0.5) + 40 * (0.9 - pixels / level)
    costs = np.stack([evidence, -evidence], -1).clip(0).astype(np.int32)
    right, down = (np.int32(8 * np.exp(-((np.diff(pixels, axis=a) / (0.1 * level)) ** 2))) for a in (1, 0))
    cut, _ = kernels.min_cut(costs, right, down)
    result = seg.labels.copy()
    result[box] = np.where(lashes | (labels == IRIS), np.where(cut, EYELASH, IRIS), labels)
    return replace(seg, labels=result)


def refit(grey, seg, ellipse, band):
    """Moves each exposed point of the outline to the steepest rise within `band` pixels, and fits again."""
    inner, outer = (
        replace(ellipse, rx=max(ellipse.rx + by, 1), ry=max(ellipse.ry + by, 1)) for by in (-band, band)
    )
    directions = 2 * np.pi * np.arange(RAYS) / RAYS
    rise = np.diff(kernels.unwrap(grey, inner, outer, (STEPS, RAYS)).astype(float), axis=0)
    rise = (rise + np.roll(rise, 1, 1) + np.roll(rise, -1, 1)).clip(0) ** 2
    share = (((np.arange(1, STEPS) / STEPS) @ rise + 0.5) / (rise.sum(0) + 1))[:, None]
    points = (1 - share) * inner.points(directions) + share * outer.points(directions)
    x, y = points.T
    exposed = (y > seg.eyelids.upper(x) + band) & (y < seg.eyelids.lower(x) - band)
    points[~exposed] = ellipse.points(directions)[~exposed]
    return kernels.fit_ellipse_robust(points, tolerance=band / 2, shape=ellipse) or ellipse


def limbus_rays(grey, seg):
    return replace(seg, iris=refit(grey, seg, seg.iris, 0.08 * seg.iris.radius))


def mask_from_curves(_grey, seg):
    """As the papers make it: the limbus ellipse between the lids, less the lashes and reflections."""
    covered = np.where(seg.labels >= EYELASH, seg.labels, np.uint8(0))
    whole = irisfast.Window(0, 0, 1)
    return replace(
        seg, labels=kernels.paint_labels(covered.shape, seg.pupil, seg.iris, seg.eyelids, covered, whole)
    )


PUPIL_RAYS = "Pupil points along rays (kept)"
STAGES = {
    "Networks alone": lambda _grey, seg: seg,
    PUPIL_RAYS: lambda _grey, seg: seg,
    "Reflections by threshold": reflections,
    "Eyelash cut": eyelash_cut,
    "Limbus points along rays": limbus_rays,
    "Mask from the fitted curves": mask_from_curves,
}


@dataclass(frozen=True)
class Finished(Neural):
    stage: str = ""

    def segment(self, grey, model):
        return STAGES[self.stage](grey, super().segment(grey, model))


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--model")
    options = parser.parse_args()
    samples = [s for s in read_samples(*options.data, split=options.split) if s.mask or s.iris]
    rows = {}
    for stage in STAGES:
        sets = irisfast.evaluate(
            samples, Finished(stage=stage, snap_pupil=stage == PUPIL_RAYS), options.model
        ).sets
        rows[stage] = {f"{name} IoU": s.iou for name, s in sets.items() if s.iou} | {
            f"{name} {boundary}, px": errors["total"].mean
            for boundary in ("pupil", "iris")
            for name, s in sets.items()
            if (errors := getattr(s, boundary))
        }
    measures = next(iter(rows.values()))
    print(
        as_markdown(
            [["Measure", *rows]] + [[m, *(f"{row[m]:.2f}" for row in rows.values())] for m in measures]
        )
    )


if __name__ == "__main__":
    main()
