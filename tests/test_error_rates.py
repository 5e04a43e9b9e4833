"""The matching errors that `evaluate` reports."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from irises import eye, noise
from PIL import Image

from irisfast import compare
from irisfast.cli import main
from irisfast.datasets import Sample
from irisfast.evaluation import error_rates as module
from irisfast.evaluation.det_curve import draw_det
from irisfast.evaluation.error_rates import error_rates


@pytest.fixture(scope="module")
def images():
    """Left and right eyes of six people. Some captures are poor, one is refused, and one is mislabelled."""
    found = [
        (
            Sample("lab", Path(f"{i}-{capture}"), subject=str(i // 2), eye="LR"[i % 2]),
            noise(i, capture, 0.7 * capture),
        )
        for capture in range(1, 5)
        for i in range(12)
    ]
    return [(found[0][0], None), (found[1][0], noise(5)), *found[2:]]


def test_the_rates_are_those_of_comparing_every_pair(images):
    pairs = [
        ((a.subject, a.eye) == (b.subject, b.eye), *((m.distance, m.same) if m is not None else (0.5, False)))
        for (a, first), (b, second) in itertools.combinations(images, 2)
        for m in [first and second and compare(first, second)]
    ]
    mates, distance, same = map(np.array, zip(*pairs, strict=True))
    curve = [
        (100 * np.mean(distance[~mates] <= cut), 100 * np.mean(distance[mates] > cut))
        for cut in [0, *distance]
    ]
    rates = error_rates(images)
    assert (rates.mates, rates.strangers, rates.false_matches) == (72, 1056, same[~mates].sum())
    assert rates.false_matches > 0 and rates.missed == pytest.approx(100 * np.mean(~same[mates]))
    assert rates.eer == pytest.approx(min(map(max, curve)), abs=0.2)
    assert rates.fnmr == pytest.approx(min(missed for false, missed in curve if false == 0))
    assert len(rates.det) > 3 and all(np.isclose(curve, corner).all(1).any() for corner in rates.det)
    assert (np.asarray(draw_det({"lab": rates}))[60:420] == (0, 0x72, 0xB2)).all(2).sum() > 300


def test_a_large_set_keeps_its_mates_and_a_share_of_its_strangers(images, monkeypatch):
    monkeypatch.setattr(module, "_MOST_STRANGERS", 200)
    rates = error_rates(images)
    assert rates.mates == 72 and 150 < rates.strangers < 250


def test_without_mates_or_strangers_there_are_no_rates(images):
    assert error_rates(images[:12]) is error_rates(images[::12]) is error_rates(2 * images) is None


def test_the_command_prints_the_rates_and_draws_the_curve(tmp_path):
    names = [f"{identity}{seed}.png" for identity in range(2) for seed in range(2)]
    for name in names:
        Image.fromarray(eye(int(name[0]), int(name[1])).image).save(tmp_path / name)

    def run(*options):
        return CliRunner().invoke(
            main, ["evaluate", str(tmp_path), *map(str, options)], catch_exceptions=False
        )

    (tmp_path / "index.csv").write_text("\n".join(["image", *names]))
    assert "`eye` column" in run("--det", tmp_path / "det.png").output
    (tmp_path / "index.csv").write_text("\n".join(["image,eye", *(f"{name},{name[0]}" for name in names)]))
    assert run("--det", tmp_path / "det.png").output.split()[-6:] == ["2", "4", "0.00", "0.00", "0.00", "0"]
    with Image.open(tmp_path / "det.png") as picture:
        assert picture.size == (640, 480)
    assert json.loads(run("--json").output)["sets"][tmp_path.name]["matching"]["det"] == [[0, 0]]
