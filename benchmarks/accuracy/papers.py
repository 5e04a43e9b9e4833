"""Measures every method as the two papers do, and rewrites the tables of docs/papers.md.

python -m benchmarks.accuracy.papers "$IRISFAST_EYES"
"""

import argparse
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import pstdev

import irisfast
from benchmarks.accuracy.degrade import FAULTS, degrade
from benchmarks.tables import as_markdown
from irisfast.datasets import read_samples
from irisfast.evaluation.scoring import score_image, score_set
from irisfast.image import as_grey
from irisfast.methods import METHODS

PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
CLEAN, NON_IDEAL, VISIBLE = "casia-interval", "casia-africa", "phone"
PUNDLIK = ["1.9 (2.2)", "2.7 (2.5)", "3.4 (5.2)", "3.9 (4.0)", "5.9 (7.2)"]
TANG = {"svdd": ["95.51", "94.88"], "daugman": ["94.87", "90.92"], "wildes": ["95.66", "90.12"]}


def pixel_errors(evaluations):
    table = [["Images", "Method", "Centre x", "Centre y", "Radius x", "Radius y", "Pixel labels, %"]]
    table.append(["WVU, 60", "the paper", *PUNDLIK])
    for name in NON_IDEAL, CLEAN:
        for method, evaluation in evaluations.items():
            found = evaluation.sets[name]
            labels = [s.label_error for s in evaluation.images if s.sample.set_name == name]
            spreads = [(found.iris[part].mean, found.iris[part].deviation) for part in ("x", "y", "rx", "ry")]
            spreads.append((found.label_error, pstdev(labels)))
            table.append(
                [f"{name}, {found.images}", f"`{method}`", *("{:.1f} ({:.1f})".format(*s) for s in spreads)]
            )
    return table


def correct_ratios(evaluations):
    sets = CLEAN, NON_IDEAL, VISIBLE
    table = [["Method", "Paper, session 1", "Paper, session 2", *sets]]
    for method, evaluation in evaluations.items():
        table.append(
            [f"`{method}`", *TANG.get(method, ["", ""]), *(ratios(evaluation.sets[name]) for name in sets)]
        )
    return table


def ratios(found):
    return f"{found.close:.1f} ({found.correct:.1f})"


def robustness(samples):
    scores = defaultdict(list)
    for seed, sample in enumerate(samples):
        clean, borders = as_grey(sample.image), replace(sample, mask=None, mask_kind=None)
        for condition, faults in FAULTS.items():
            image = degrade(clean, sample, faults, seed)
            for method in METHODS:
                scores[method, condition].append(score_image(borders, image.shape, attempt(image, method), 0))
    found = {key: score_set(images) for key, images in scores.items()}

    def table(cell):
        return [["Method", *FAULTS], *([f"`{m}`", *(cell(found[m, c]) for c in FAULTS)] for m in METHODS)]

    return {"robustness": table(ratios), "refused": table(lambda s: f"{100 - s.found:.1f}")}


def attempt(image, method):
    try:
        return irisfast.segment(image, method)
    except irisfast.IrisNotFoundError as error:
        return str(error)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help=f"a folder with the sets {CLEAN}, {NON_IDEAL} and {VISIBLE}")
    data = parser.parse_args().data
    samples = read_samples(data / CLEAN, data / NON_IDEAL, data / VISIBLE, split="val")
    evaluations = {method: irisfast.evaluate(samples, method) for method in METHODS}
    tables = {"errors": pixel_errors(evaluations), "ratios": correct_ratios(evaluations)}
    tables |= robustness([s for s in samples if s.set_name == CLEAN and s.upper_lid][::2])

    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables.items():
        text = as_markdown(table).strip()
        print(text, end="\n\n")
        page, count = re.subn(
            rf"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\1\n{text}\n\n\2", page, flags=re.S
        )
        if count != 1:
            raise SystemExit(f"{PAGE} has no place marked <!-- {name} -->")
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
