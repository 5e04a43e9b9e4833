"""Comparing irises, and the first pass of a search."""

import csv
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from irises import eye, noise, rendered, unpacked
from scipy import ndimage

from irisfast import ArgumentError, compare, encode
from irisfast._core.codes import Shelf, compare_codes
from irisfast.recognition.matching import evidence_needed, judged


def redundancy(code):
    return int.from_bytes(code[-4:], "little") / 16


def evidence_by_definition(first, second):
    a, b = unpacked(first), unpacked(second)
    products = {shift: a * np.roll(b, -shift, 1) for shift in range(-21, 22)}
    bits = {shift: np.count_nonzero(each) + 64 for shift, each in products.items()}
    turn = max(products, key=lambda shift: products[shift].sum() / math.sqrt(bits[shift]))
    states = np.array(list(itertools.product((-1, 0, 1), range(-4, 5))))
    padded = np.pad(a, ((2, 2), (0, 0)))
    leads = np.array([padded[2 - 2 * ring :][:32] * np.roll(b, -turn - slip, 1) for ring, slip in states])
    most_bits = np.count_nonzero(leads, axis=(1, 2)).max() + 64
    deviation = math.sqrt(most_bits * math.sqrt(redundancy(first) * redundancy(second)))
    steps = abs(states[:, None] - states)
    costs = np.where(steps.max(2) > 1, np.inf, int(0.32 * deviation) * steps.sum(2))
    totals = -int(0.18 * deviation) * abs(states[:, 0])
    for sector in leads.reshape(-1, 32, 16, 16).sum((1, 3)).T:
        totals = (totals - costs).max(1) + sector
    return totals.max() / deviation, turn


@pytest.mark.parametrize("native", [True, False])
def test_the_evidence_is_as_defined_and_symmetric(isa, native):
    codes = [
        each._code for each in (rendered(), rendered(seed=1, roll=0.2, dilation=0.55), rendered(1), noise(0))
    ]
    for first, second in itertools.combinations(sorted(codes), 2):
        evidence, shift = compare_codes(first, second, native)
        assert (evidence, shift) == pytest.approx(evidence_by_definition(first, second), rel=1e-12)
        assert compare_codes(second, first, native) == (evidence, -shift)


@pytest.mark.parametrize(
    "changes",
    [
        {"roll": math.radians(20)},
        {"roll": math.radians(-27)},
        {"dilation": 0.6},
        {"gaze": 0.45, "gaze_direction": 0.5},
        {"upper_lid": 0.0},
        {"blur": 1.5},
        {"noise": 6},
        {"iris_radius": 35},
    ],
    ids=str,
)
def test_an_eye_matches_itself_and_no_other(changes):
    match = compare(rendered(), probe := rendered(seed=1, **changes))
    assert match and match.same and match.false_match_rate < 1e-6
    assert match.rotation == pytest.approx(math.degrees(changes.get("roll", 0)), abs=3)
    other = compare(rendered(1), probe)
    assert not other and other.false_match_rate > 1e-3 and 0.5 >= other.distance > match.distance >= 0


def test_pictures_and_bytes_are_compared_like_templates():
    a, b = eye().image, eye(seed=1).image
    assert compare(a, b) == compare(bytes(encode(a)), encode(b))


def test_the_rate_decides():
    match = compare(noise(0), noise(1))
    assert compare(noise(0), noise(1), false_match_rate=match.false_match_rate).same
    assert not compare(noise(0), noise(1), false_match_rate=0.99 * match.false_match_rate).same
    for rate in (0.3, 1e-3, 1e-6, 1e-15):
        assert judged(evidence_needed(rate), 0, 1)[2] == pytest.approx(rate, rel=1e-9, abs=0)


@pytest.mark.parametrize("rate", [0, 1, -1e-6, math.nan, "1e-6", None])
def test_a_senseless_rate_is_refused(rate):
    with pytest.raises(ArgumentError, match="false_match_rate"):
        compare(noise(0), noise(1), false_match_rate=rate)


Y, X = np.mgrid[:150, :200]
FAULTS = {
    "nearly hidden": (lambda grey: grey, abs(np.angle(X - 100 + 1j * (Y - 75)) - 1.5) < 0.55),
    "blurred": (lambda grey: ndimage.gaussian_filter(grey, 3), True),
    "smeared": (lambda grey: ndimage.uniform_filter1d(grey, 15), True),
    "striped rows": (lambda grey: grey + 12 * (Y // 3 % 2), True),
    "striped columns": (lambda grey: grey + 12 * (X // 3 % 2), Y > 75),
    "moire": (lambda grey: grey + 3 * np.sin(0.6 * (X + Y)), True),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_strangers_share_does_not_make_them_match(fault):
    spoil, shown = FAULTS[fault]
    templates = [
        encode(spoil(1.0 * one.image).astype(np.uint8), replace(one.truth, labels=one.truth.labels * shown))
        for one in (eye(identity, identity) for identity in range(8))
    ]
    assert min(compare(a, b).false_match_rate for a, b in itertools.combinations(templates, 2)) > 1e-6


def test_a_striped_capture_still_matches():
    one = eye(seed=1)
    assert compare(
        rendered(), encode((one.image + 30.0 * (Y // 3 % 2)).clip(0, 255).astype(np.uint8), one.truth)
    )


def rough_evidence(probe, entry):
    rings = np.array([0, 1, 2, 4, 6, 8, 10, 12, 13, 15])
    a, b = (unpacked(code).reshape(16, 2, 256)[rings].reshape(20, 256) for code in (probe, entry))
    rows, columns = np.mgrid[:20, :256]
    b = b * abs(b).reshape(5, 4, 256).min(1).repeat(4, 0) * (columns % 4 == rows // 4 % 2 * 2)
    lead = max((np.roll(a, shift, 1) * b).sum() for shift in range(-22, 22))
    spreads = [int(8 * math.sqrt(redundancy(code))) / 8 for code in (probe, entry)]
    return lead / math.sqrt((np.count_nonzero(a * b) + 16) * math.prod(spreads))


def test_the_first_pass_keeps_what_its_definition_does(isa):
    probe = rendered(upper_lid=0.0)._code
    codes = [noise(i)._code for i in range(70)] + [probe, rendered(seed=1, roll=math.radians(-27))._code]
    shelf = Shelf(len(codes))
    shelf.put(0, codes[:5])
    shelf.put(5, codes[5:])
    rough = np.array([rough_evidence(probe, code) for code in codes])
    for begin, end, screen in (0, 72, 1.3), (3, 71, 1.6), (65, 72, 2.4):
        places, evidence, shifts = shelf.search(probe, begin, end, screen, 0)
        assert places.tolist() == [i for i in range(begin, end) if rough[i] >= screen]
        assert 0 < len(places) < end - begin
        assert list(zip(evidence, shifts, strict=True)) == [compare_codes(probe, codes[i]) for i in places]


def test_a_shelf_refuses_what_does_not_fit():
    shelf, code = Shelf(2), noise(0)._code
    for call in (
        lambda: shelf.put(1, [code]),
        lambda: shelf.put(0, [code] * 3),
        lambda: shelf.put(0, [code[1:]]),
        lambda: shelf.put(0, [None]),
        lambda: shelf.code(0),
        lambda: shelf.search(code, 0, 1, 0, 0),
        lambda: Shelf(-1),
    ):
        with pytest.raises(ArgumentError):
            call()


def test_real_eyes_match_their_own_and_no_other(eyes):
    with (eyes / "casia-lamp" / "index.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "val"][:100]
    found = [(row["eye"], encode(eyes / "casia-lamp" / row["image"])) for row in rows]
    assert all(compare(a, b).same == (i == j) for (i, a), (j, b) in itertools.combinations(found, 2))
