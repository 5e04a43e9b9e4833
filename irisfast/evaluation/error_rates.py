"""How often the matcher errs on a set whose images say which eye they show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irisfast._core.codes import CODE_BYTES, Shelf
from irisfast.arrays import Doubles
from irisfast.datasets import Sample
from irisfast.recognition.codes import Template
from irisfast.recognition.matching import ONE_IN_A_MILLION, evidence_needed

_STRICT_RATE = 1e-4
_MOST_STRANGERS = 10_000_000  # pairs, which take some ten seconds
_BINS_PER_UNIT, _BINS = 1000, 100_000  # of evidence, which cannot reach 100


@dataclass(frozen=True)
class ErrorRates:
    """One set's matching errors. Shares are in percent, and a refused image matches nothing.

    Attributes:
        mates: The number of pairs of images of one eye.
        strangers: The number of pairs of two eyes that were compared.
        eer: The equal error rate: the least that misses and false matches can both be held to.
        fnmr: The mates that are missed where one pair of strangers in 10,000 is accepted.
        missed: The mates that `compare` calls different by default.
        false_matches: The number of pairs of strangers that it calls the same.
        det: The corners of the detection error trade-off, as (false match rate, mates missed).
    """

    mates: int
    strangers: int
    eer: float
    fnmr: float
    missed: float
    false_matches: int
    det: tuple[tuple[float, float], ...]


def error_rates(images: Sequence[tuple[Sample, Template | None]]) -> ErrorRates | None:
    """None unless the images make both a pair of mates and a pair of strangers."""
    # A face that is listed for each of its eyes gives one template, which may be of either.
    listings = Counter(sample.image for sample, _ in images)
    known = sorted(
        ((sample.subject or "", sample.eye), template._code if template else bytes(CODE_BYTES))
        for sample, template in images
        if sample.eye and listings[sample.image] == 1
    )
    mates, strangers = _count_pairs([eye for eye, _ in known], [code for _, code in known])
    if not mates.any() or not strangers.any():
        return None
    # Entry i of each is for accepting the bins from i on.
    accepted = np.append(strangers[::-1].cumsum()[::-1], 0)
    false, missed = 100 * accepted / strangers.sum(), 100 * np.append(0, mates.cumsum()) / mates.sum()
    default = round(_BINS_PER_UNIT * evidence_needed(ONE_IN_A_MILLION))
    return ErrorRates(
        mates=int(mates.sum()),
        strangers=int(strangers.sum()),
        eer=float(np.maximum(false, missed).min()),
        fnmr=float(missed[np.argmax(false <= 100 * _STRICT_RATE)]),
        missed=float(missed[default]),
        false_matches=int(accepted[default]),
        det=_corners(false, missed),
    )


def _count_pairs(eyes: list[tuple[str, str]], codes: list[bytes]) -> Doubles:
    """Histograms of the evidence of mates and of strangers. The images of an eye lie together."""
    shelf, counts = Shelf(len(codes)), np.zeros((2, _BINS))
    shelf.put(0, codes)
    ends = {eye: place + 1 for place, eye in enumerate(eyes)}
    for place, (eye, code) in enumerate(zip(eyes, codes, strict=True)):
        last = min(len(codes), ends[eye] + 1 + _MOST_STRANGERS // len(codes))
        for histogram, begin, end in (counts[0], place + 1, ends[eye]), (counts[1], ends[eye], last):
            evidence = shelf.search(code, begin, end, 0, 0)[1]
            np.add.at(histogram, (_BINS_PER_UNIT * evidence).astype(int), 1)
            histogram[0] += end - begin - len(evidence)
    return counts


def _corners(false: Doubles, missed: Doubles) -> tuple[tuple[float, float], ...]:
    """For each share of misses, the fewest false matches; and for each of those, the fewest misses."""
    last = np.append(np.diff(missed) > 0, True)
    false, missed = false[last], missed[last]
    first = np.append(True, np.diff(false) < 0)
    return tuple(zip(false[first].tolist(), missed[first].tolist(), strict=True))
