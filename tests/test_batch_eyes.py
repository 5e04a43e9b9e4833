"""--all-eyes"""

import io
from pathlib import Path

import numpy as np
import pytest
from batches import calls, correct, files, in_scratch_folder, invoke, manifest, put, results, rows, run  # noqa: F401
from PIL import Image
from spot_method import CLOSED

import irisfast
from irisfast.batch.png import encode_mask
from irisfast.synthetic import Scene, render


@pytest.fixture(autouse=True)
def pictures(in_scratch_folder):  # noqa: F811
    put("in/closed.png", CLOSED)
    put("in/one.png", 50)
    put("in/two.png", 200, 100)


def eyes():
    return [(row["image"], row["eye"], row["eyes"], row["iris_x"], row["mask"]) for row in rows()]


def test_each_eye_has_a_row_and_files():
    output = run("in", "--all-eyes", "--overlays", "--quality", "--report", "--export", "iso-cropped")
    assert "3 images, 3 eyes ok, 1 no_iris" in output
    assert eyes() == [
        ("in/closed.png", "", "0", "", ""),
        ("in/one.png", "1", "1", "50.000", "masks/in/one.png"),
        ("in/two.png", "1", "2", "100.000", "masks/in/two.eye1.png"),
        ("in/two.png", "2", "2", "200.000", "masks/in/two.eye2.png"),
    ]
    assert (rows()[0]["reason"], rows()[0]["reason_code"]) == ("eye closed", "closed")
    assert [np.asarray(Image.open(Path("out", row["mask"]))).sum() for row in rows()[2:]] == [2000, 4000]
    assert rows()[2]["usable_iris_area"] and rows()[3]["usable_iris_area"]
    assert len(files("overlays")) == len(files("exports")) == manifest()["counts"]["ok"] == 3
    assert "eye 2, confidence 0.800" in Path("out/report.html").read_text("utf-8")


def test_resuming_follows_the_number_of_eyes():
    run("in", "--all-eyes")
    before, _ = eyes(), calls()
    Path("out/masks/in/two.eye2.png").unlink()
    run("in")
    assert (eyes(), calls(), len(files("masks"))) == (before, [200], 3)
    put("in/two.png", 30)
    put("in/one.png", 60, 120)
    run("in")
    assert sorted(files("masks")) == ["masks/in/one.eye1.png", "masks/in/one.eye2.png", "masks/in/two.png"]


def test_a_folder_can_be_widened_to_all_eyes_and_keeps_its_corrections():
    assert "1 picture held more than one eye" in run("in")
    assert results()["in/two.png"] == 200
    corrected = correct("masks/in/two.png")
    assert "more than one eye" not in run("in", "--all-eyes")
    assert [row[3:] for row in eyes()[2:]] == [
        ("100.000", "masks/in/two.eye1.png"),
        ("200.000", "masks/in/two.png"),
    ]
    assert files("masks")["masks/in/two.png"] == corrected


def test_the_default_method_gives_each_eye_its_own_mask():
    halves = [render(Scene(width=320, height=240, iris_radius=50, seed=seed)).image for seed in (1, 2)]
    Image.fromarray(np.hstack(halves)).save("pair.png")
    assert "1 picture held more than one eye" in invoke("segment", "pair.png", "--out", "out")
    invoke("segment", "pair.png", "--out", "out", "--all-eyes", "--report")
    segs = irisfast.segment_all("pair.png")
    assert len(segs) == len(files("masks")) == 2
    for row, seg in zip(rows(), segs, strict=True):
        assert (np.asarray(Image.open(Path("out", row["mask"]))) == seg.mask).all()


@pytest.mark.parametrize("left", [0, 3, 8, 10])
def test_a_mask_is_written_from_the_region_of_its_eye(left):
    part, whole = np.random.default_rng(left).random((5, 11)) < 0.5, np.zeros((9, 21), bool)
    whole[4:, left : left + 11] = part
    assert (np.asarray(Image.open(io.BytesIO(encode_mask(part, 4, left, whole.shape)))) == whole).all()
