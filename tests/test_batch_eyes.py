"""--all-eyes"""

from pathlib import Path

import numpy as np
import pytest
from batches import calls, correct, files, in_scratch_folder, manifest, put, results, rows, run  # noqa: F401
from PIL import Image
from spot_method import CLOSED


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
