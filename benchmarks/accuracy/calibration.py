"""Fits the false match rates and the quality score on the train split, and measures the matcher.

    python -m benchmarks.accuracy.calibration "$IRISFAST_EYES"            # the constants
    python -m benchmarks.accuracy.calibration "$IRISFAST_EYES" --measure  # the figures, on --split

Run it after a change to the segmenter, and copy the constants to where it says.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.tables import as_markdown
from irisfast._core.codes import Shelf, usable_share
from irisfast.datasets import read_samples
from irisfast.image import as_grey
from irisfast.measures import score_terms
from irisfast.recognition.matching import CALIBRATED_RATES, ONE_IN_A_MILLION, evidence_needed
from irisfast.recognition.searching import screen_for

MOST_IMAGES, MOST_COPIES = 800, 400  # of each set
SEARCH_SIZES = (1000, 100_000)  # the smallest gallery with a first pass, and one where that is strictest


def blurred(grey, sigma):
    return np.asarray(Image.fromarray(grey).filter(ImageFilter.GaussianBlur(float(sigma))))


def smeared(grey, length, axis):
    shifts = range(-round(length / 2), round(length / 2) + 1)
    return (sum(np.roll(grey, shift, axis).astype(np.uint16) for shift in shifts) // len(shifts)).astype(
        np.uint8
    )


def noisy(grey, sigma, rng):
    return (grey + sigma * rng.standard_normal(grey.shape, np.float32)).clip(0, 255).astype(np.uint8)


def overlaid(grey, pattern):
    return (grey + pattern(*np.indices(grey.shape, np.float32))).clip(0, 255).astype(np.uint8)


def scaled(grey, scale):
    size = [round(scale * side) for side in grey.shape[::-1]]
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BOX))


def rolled(grey, degrees):
    return np.asarray(Image.fromarray(grey).rotate(degrees, Image.Resampling.BICUBIC, fillcolor=128))


# Each takes a picture, its iris's radius and a generator.
RANDOM_FAULTS = (
    lambda grey, radius, rng: blurred(grey, rng.uniform(0.01, 0.06) * radius),
    lambda grey, radius, rng: smeared(grey, rng.uniform(0.05, 0.3) * radius, rng.integers(2)),
    lambda grey, radius, rng: noisy(grey, rng.uniform(3, 14), rng),
    lambda grey, radius, rng: scaled(grey, rng.uniform(15, 50) / radius),
    lambda grey, radius, rng: (grey * rng.uniform(1.5, 3)).clip(0, 255).astype(np.uint8),
)
FIXED_FAULTS = {
    "Blurred by 0.025 R": lambda grey, radius, rng: blurred(grey, 0.025 * radius),
    "Noise of 8 greys": lambda grey, radius, rng: noisy(grey, 8, rng),
    "Half size": lambda grey, radius, rng: scaled(grey, 0.5),
    "Rolled by 20 degrees": lambda grey, radius, rng: rolled(grey, rng.choice([-20, 20])),
}
# These are put on both pictures of a pair.
SHARED_FAULTS = {
    "Both striped": lambda grey, radius, rng: overlaid(grey, lambda y, x: 20 * (y // 4 % 2)),
    "Both smeared by 0.3 R": lambda grey, radius, rng: smeared(grey, 0.3 * radius, 1),
    "Both with moire": lambda grey, radius, rng: overlaid(grey, lambda y, x: 5 * np.sin(0.4 * (x + y))),
}


class Capture(NamedTuple):
    number: int
    eye: str
    code: bytes | None
    measures: irisfast.Quality | None


def capture(number, sample, grey):
    try:
        seg = irisfast.segment(grey)
        return Capture(number, sample.eye, irisfast.encode(grey, seg)._code, irisfast.quality(grey, seg))
    except irisfast.IrisNotFoundError:
        return Capture(number, sample.eye, None, None)


def captures(samples, faults):
    """The pictures as they are, and under the name of each fault, their spoilt copies."""
    found, rng = defaultdict(list), np.random.default_rng(0)
    for number, sample in enumerate(samples[:MOST_IMAGES]):
        found["As they are"].append(clean := capture(number, sample, grey := as_grey(sample.image)))
        if clean.code and number % -(-min(len(samples), MOST_IMAGES) // MOST_COPIES) == 0:
            for name, fault in faults(number):
                found[name].append(capture(number, sample, fault(grey, clean.measures.iris_radius, rng)))
    return found


def against(probes, gallery, screen=0):
    """The evidence of each pair, which are of one eye, and which of two. A refusal has no evidence."""
    kept = np.flatnonzero([each.code is not None for each in gallery])
    shelf, evidence = Shelf(len(kept)), np.zeros((len(probes), len(gallery)))
    shelf.put(0, [gallery[i].code for i in kept])
    for row, probe in zip(evidence, probes, strict=True):
        if probe.code:
            places, found, _ = shelf.search(probe.code, 0, len(kept), screen, 0)
            row[kept[places]] = found
    same_eye = np.equal.outer([each.eye for each in probes], [each.eye for each in gallery])
    same_picture = np.equal.outer([each.number for each in probes], [each.number for each in gallery])
    return evidence, same_eye & ~same_picture, ~same_eye


def fit(sets):
    strangers, terms, logarithms = [], [], []
    for samples in sets.values():
        found = captures(
            samples, lambda number: [("Spoilt", RANDOM_FAULTS[number // 2 % len(RANDOM_FAULTS)])]
        )
        clean = [each for each in found["As they are"] if each.code]
        probes = clean + [each for each in found["Spoilt"] if each.code]
        evidence, mates, others = against(probes, clean)
        strangers.append(evidence[: len(clean)][others[: len(clean)]])
        for (_, _, code, m), row, own in zip(probes, evidence, mates, strict=True):
            if own.any():
                terms.append(
                    score_terms(usable_share(code), m.defocus, m.motion_blur, m.iris_radius, m.sharpness)
                )
                logarithms.append(np.log(row[own].mean()))
    # Each set counts alike, whatever its size.
    pooled = np.concatenate(strangers)
    order = np.argsort(-pooled)
    rates = np.concatenate([np.full(len(each), 1 / len(each)) for each in strangers])[order].cumsum() / len(
        strangers
    )
    table = (0.0, *np.interp(CALIBRATED_RATES[1:], rates, pooled[order]).round(2).tolist())
    weights = np.linalg.lstsq(terms, logarithms, rcond=None)[0]
    print(f"From {len(pooled) // 2:,} pairs of strangers, for irisfast/recognition/matching.py:")
    print(f"CALIBRATED_EVIDENCE = {table}")
    print(f"From {len(terms):,} captures, for irisfast/measures.py:")
    print(f"SCORE_WEIGHTS = {tuple(weights.round(3).tolist())}")


def measure(sets):
    rows, accepted, lost = defaultdict(list), Counter(), Counter()
    for samples in sets.values():
        found = captures(samples, lambda _: (FIXED_FAULTS | SHARED_FAULTS).items())
        for name, probes in found.items():
            gallery = probes if name in SHARED_FAULTS else found["As they are"]
            evidence, mates, others = against(probes, gallery)
            same = evidence >= evidence_needed(ONE_IN_A_MILLION)
            claimed = np.mean(evidence[others] >= evidence_needed(1e-3))
            rows[name].append(
                f"{100 * np.mean(~same[mates]):.1f}, {1e6 * same[others].mean():.0f}, {100 * claimed:.2f}"
            )
            for size in SEARCH_SIZES:
                strong = mates & (evidence >= evidence_needed(rate := 0.999 * ONE_IN_A_MILLION / size))
                accepted[name] += strong.sum()
                lost[name] += (against(probes, gallery, screen_for(rate))[0][strong] == 0).sum()
    print("% of mates missed, false matches in a million, and % of strangers that reach a claimed 0.1 %:")
    table = ([name, *cells, f"{lost[name]} of {accepted[name]:,}"] for name, cells in rows.items())
    print(as_markdown([["Probes", *sets, "Lost by a search's first pass"], *table]))


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data")
    parser.add_argument("--measure", action="store_true")
    options, sets = parser.parse_args(), defaultdict(list)
    for sample in read_samples(options.data, split=options.split if options.measure else "train"):
        if sample.eye:
            sets[sample.set_name].append(sample)
    (measure if options.measure else fit)(sets)


if __name__ == "__main__":
    main()
