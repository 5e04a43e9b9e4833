"""Run open-iris with the irisfast node on a set with identities, through to templates and matching.

    python benchmarks/accuracy/open_iris_matching.py "$IRISFAST_EYES/casia-lamp"

Needs an environment with both open-iris and irisfast.
"""

import argparse
from collections import Counter

import iris
import numpy as np

from irisfast.datasets import read_samples
from irisfast.image import as_grey
from irisfast.open_iris import pipeline_config

# open-iris takes milliseconds to match a pair, so it is given every genuine pair but only the impostor
# pairs that a plain Hamming distance ranks closest. The equal error rate depends on those alone.
CLOSEST_IMPOSTORS = 0.04


def plain_distances(templates, max_shift):
    signs = np.array([(2 * np.array(t.iris_codes, np.float32) - 1) * t.mask_codes for t in templates])
    flat = signs.reshape(len(signs), -1)
    best = np.zeros((len(flat), len(flat)))
    for shift in range(-max_shift, max_shift + 1):
        turned = np.roll(signs, shift, axis=3).reshape(flat.shape)
        best = np.maximum(best, flat @ turned.T / np.maximum(abs(flat) @ abs(turned).T, 1))
    return (1 - best) / 2


def equal_error_rate(templates, eyes):
    matcher = iris.HammingDistanceMatcher()
    first, second = np.triu_indices(len(templates), 1)
    same = eyes[first] == eyes[second]
    screened = plain_distances(templates, matcher.params.rotation_shift)[first, second]
    close = ~same & (screened <= np.quantile(screened[~same], CLOSEST_IMPOSTORS))
    genuine, impostor = (
        np.sort([matcher.run(templates[i], templates[j]) for i, j in zip(first[m], second[m], strict=True)])
        for m in (same, close)
    )
    cuts = np.concatenate([genuine, impostor])
    rejected = 1 - np.searchsorted(genuine, cuts, "right") / len(genuine)
    accepted = np.searchsorted(impostor, cuts, "right") / (~same).sum()
    rate = np.maximum(rejected, accepted).min()
    print(f"{len(genuine)} genuine and {(~same).sum()} impostor pairs")
    if rate > CLOSEST_IMPOSTORS / 2:
        raise SystemExit(f"the equal error rate is too high to measure this way: at least {rate:.2%}")
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--split", default="val")
    parser.add_argument("--method")
    parser.add_argument("--model")
    options = parser.parse_args()

    pipeline = iris.IRISPipeline(config=pipeline_config(options.method, options.model))
    samples = read_samples(options.data, split=options.split)
    templates, eyes, refusals = [], [], Counter()
    for sample in samples:
        # The side only goes into the template's metadata.
        output = pipeline(iris.IRImage(img_data=as_grey(sample.image), image_id=None, eye_side="left"))
        if error := output["error"]:
            print(f"{sample.image.name}: {error['error_type']}: {error['message']}")
            refusals[error["error_type"]] += 1
        else:
            templates.append(output["iris_template"])
            eyes.append(sample.eye)
    print(f"templates: {len(templates)} of {len(samples)} ({len(templates) / len(samples):.1%})")
    print(f"refused: {dict(refusals)}")
    print(f"equal error rate: {equal_error_rate(templates, np.array(eyes)):.2%}")


if __name__ == "__main__":
    main()
