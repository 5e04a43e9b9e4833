"""Measures every method as the two papers do, and rewrites the tables of docs/papers.md.

python -m benchmarks.accuracy.papers "$IRISFAST_EYES"
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median, pstdev

import irisfast
from benchmarks.accuracy.degrade import FAULTS, degrade
from benchmarks.accuracy.pages import rewrite_tables
from irisfast.datasets import read_samples
from irisfast.evaluation.scoring import score_image, score_set
from irisfast.image import as_grey
from irisfast.methods import METHODS

CLEAN, NON_IDEAL, VISIBLE, TIMED = "casia-interval", "casia-africa", "phone", "casia-lamp"
FIRST, SECOND = ("graphcut-2008", "graphcut"), ("svdd-2009", "svdd", "daugman", "wildes")
PUNDLIK = ["1.9 (2.2)", "2.7 (2.5)", "3.4 (5.2)", "3.9 (4.0)", "5.9 (7.2)"]
TANG = [
    ["The paper: SVDD", "95.51", "94.88", "", "", "", "3,590"],
    ["The paper: Daugman", "94.87", "90.92", "", "", "", "3,860"],
    ["The paper: Wildes", "95.66", "90.12", "", "", "", "5,120"],
]


def pixel_errors(evaluations, times):
    table = [
        ["Images", "Method", "Found, %", "Centre x", "Centre y", "Radius x", "Radius y", "Labels, %", "ms"]
    ]
    table.append(["WVU, 60", "The paper", "", *PUNDLIK, "5,000"])
    for name in CLEAN, NON_IDEAL:
        for method in FIRST:
            found = evaluations[method].sets[name]
            labels = [s.label_error for s in evaluations[method].images if s.sample.set_name == name]
            cells = [""] * 4
            if found.iris:
                errors = (found.iris[part] for part in ("x", "y", "rx", "ry"))
                cells = [f"{error.mean:.1f} ({error.deviation:.1f})" for error in errors]
            cells += [
                f"{found.label_error:.1f} ({pstdev(labels):.1f})",
                times[method] if name == CLEAN else "",
            ]
            table.append([f"`{name}`, {found.images}", f"`{method}`", f"{found.found:.0f}", *cells])
    return table


def correct_ratios(evaluations, times):
    sets = CLEAN, NON_IDEAL, VISIBLE
    rows = (
        [f"`{m}`", "", "", *(ratios(evaluations[m].sets[name]) for name in sets), times[m]] for m in SECOND
    )
    return [["Method", "Session 1", "Session 2", *(f"`{name}`" for name in sets), "ms"], *TANG, *rows]


def ratios(found):
    return f"{found.close:.1f} ({found.correct:.1f})"


def robustness(samples):
    """Like the paper, this refuses no result for its confidence."""
    scores = defaultdict(list)
    for seed, sample in enumerate(samples):
        clean, borders = as_grey(sample.image), replace(sample, mask=None, mask_kind=None)
        for condition, faults in FAULTS.items():
            image = degrade(clean, sample, faults, seed)
            for name in SECOND:
                found = attempt(image, replace(METHODS[name], min_confidence=0))
                scores[name, condition].append(score_image(borders, image.shape, found, 0, None))
    rows = ([f"`{m}`", *(f"{score_set(scores[m, c]).close:.1f}" for c in FAULTS)] for m in SECOND)
    return [["Method", *FAULTS], *rows]


def milliseconds(images, method):
    """The median processor time of a call that gives a result."""
    times = []
    for image in images:
        start = time.thread_time()
        if not isinstance(attempt(image, method), str):
            times.append(time.thread_time() - start)
    return f"{1e3 * median(times):.1f}"


def attempt(image, method):
    try:
        return irisfast.segment(image, method)
    except irisfast.IrisNotFoundError as error:
        return str(error)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help=f"a folder with {CLEAN}, {NON_IDEAL}, {VISIBLE} and {TIMED}")
    data = parser.parse_args().data
    samples = read_samples(data / CLEAN, data / NON_IDEAL, data / VISIBLE, split="val")
    images = [as_grey(sample.image) for sample in read_samples(data / TIMED, split="val")[::6]]
    times = {method: milliseconds(images, method) for method in FIRST + SECOND}
    evaluations = {method: irisfast.evaluate(samples, method) for method in FIRST + SECOND}
    rewrite_tables(
        "papers.md",
        errors=pixel_errors(evaluations, times),
        ratios=correct_ratios(evaluations, times),
        robustness=robustness([s for s in samples if s.set_name == CLEAN and s.upper_lid][::2]),
    )


if __name__ == "__main__":
    main()
