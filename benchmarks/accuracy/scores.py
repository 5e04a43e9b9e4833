"""Every method's scores on labelled sets, as the tables of docs/accuracy.md.

python -m benchmarks.accuracy.scores "$IRISFAST_EYES"
"""

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.tables import as_markdown
from irisfast.datasets import read_samples
from irisfast.methods import BASELINES, METHODS

CHOICES = {"neural": {}, "rendered": {"model": "rendered"}} | {
    name: {"method": name} for name in METHODS if name not in ("neural", *BASELINES)
}
MEASURES = {
    "IoU, %": lambda score: score.iou,
    "Correct, %": lambda score: score.correct,
    "Silent failures, %": lambda score: score.silent,
    "Found, %": lambda score: score.found,
}


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", nargs="+")
    options = parser.parse_args()
    samples = read_samples(*options.data, split=options.split)
    results = [irisfast.evaluate(samples, **choice).sets for choice in CHOICES.values()]
    for title, measure in MEASURES.items():
        rows = [
            [f"`{name}`", *(f"{measure(sets[name]):.1f}" for sets in results)]
            for name, score in results[0].items()
            if measure(score) is not None
        ]
        print(as_markdown([[title, *CHOICES], *rows]), end="\n\n")


if __name__ == "__main__":
    main()
