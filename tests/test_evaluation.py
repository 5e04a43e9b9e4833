import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from PIL import Image

import irisfast
from irisfast import DataError, Ellipse, Eyelids, IrisNotFoundError, Lid, Segmentation
from irisfast.datasets import Sample
from irisfast.methods.base import Method

PUPIL, IRIS = Ellipse(50, 40, 10, 10), Ellipse(50, 40, 30, 20, np.pi / 2)


@dataclass(frozen=True)
class Shifted(Method):
    """Finds a block of iris and both ellipses, moved right by the image's grey level."""

    name = "shifted"

    def segment(self, grey, model):
        shift = int(grey[0, 0])
        if shift == 255:
            raise IrisNotFoundError("eye closed")
        labels = np.zeros_like(grey)
        labels[20:40, 30 + shift : 70 + shift] = 1
        labels[40:50, 30 + shift : 70 + shift] = 3
        labels[50:60, 30 + shift : 70 + shift] = 2
        lids = Eyelids(Lid(50, 10, 0, 0), Lid(50, 70, 0, 0))
        return Segmentation(PUPIL, replace(IRIS, x=50 + shift), lids, labels, 0.9)


def samples(folder, levels, kind="usable"):
    truth = np.zeros((80, 100), bool)
    truth[20:40, 30:70] = True
    Image.fromarray(truth).save(folder / "mask.png")
    for level in levels:
        Image.new("L", (100, 80), level).save(folder / f"{level}.png")
        yield Sample(
            "lab", folder / f"{level}.png", mask=folder / "mask.png", mask_kind=kind, pupil=PUPIL, iris=IRIS
        )


def test_measures_match_values_worked_out_by_hand(tmp_path):
    result = irisfast.evaluate(samples(tmp_path, [0, 4, 20, 255]), Shifted())
    score = result.sets["lab"]
    assert (score.images, score.found, score.correct, score.close, score.silent) == (4, 75, 25, 50, 25)
    assert score.iou == pytest.approx(100 * (1 + 36 / 44 + 20 / 60 + 0) / 4)
    assert score.label_error == pytest.approx(100 * (0 + 160 + 800 + 800) / 8000 / 4)
    assert (score.iris["x"].mean, score.iris["x"].deviation) == pytest.approx((8, np.std([0, 4, 20])))
    assert score.iris["rx"].mean == score.pupil["total"].mean == 0
    assert json.loads(json.dumps(result.to_dict()))["sets"]["lab"]["iris"]["x"]["mean"] == 8
    assert "8.00 (8.64)" in str(result)


@pytest.mark.parametrize(("kind", "iou"), [("usable", 100), ("visible", 200 / 3), ("visible+pupil", 50)])
def test_each_kind_of_mask_is_compared_with_its_like(tmp_path, kind, iou):
    assert irisfast.evaluate(samples(tmp_path, [0], kind), Shifted()).sets["lab"].iou == pytest.approx(iou)


def test_a_pupil_mask_is_compared_with_the_whole_ellipse(tmp_path):
    upper_half = np.pi * 10**2 / 2
    result = irisfast.evaluate(samples(tmp_path, [0], "pupil"), Shifted())
    assert result.sets["lab"].iou == pytest.approx(100 * upper_half / (800 + upper_half), abs=1.5)


def test_missing_truth_is_missing_and_not_zero(tmp_path):
    bare = [Sample("lab", sample.image) for sample in samples(tmp_path, [0])]
    score = irisfast.evaluate(bare, Shifted()).sets["lab"]
    assert (score.found, score.iou, score.correct, score.iris) == (100, None, None, None)


def test_the_sheet_shows_the_worst_first(tmp_path):
    result = irisfast.evaluate(samples(tmp_path, [0, 255, 20, 4]), Shifted())
    assert [score.sample.image.stem for score in result.worst("lab", 3)] == ["20", "4", "255"]
    colours = np.asarray(result.sheet()).astype(int)
    assert (colours[..., 1] - colours[..., 0] > 40).sum() > 3 * 800  # three blocks tinted green


def test_a_mask_of_another_size_is_an_error(tmp_path):
    [sample] = samples(tmp_path, [0])
    Image.new("L", (50, 40)).save(sample.mask)
    with pytest.raises(DataError, match="50x40, but its image is 100x80"):
        irisfast.evaluate([sample], Shifted())


def test_each_figure_shows_how_many_images_stand_behind_it(tmp_path):
    whole, refused, unmasked, bare = samples(tmp_path, [0, 255, 4, 8])
    chosen = [whole, refused, replace(unmasked, mask=None, mask_kind=None), Sample("lab", bare.image)]
    result = irisfast.evaluate(chosen, Shifted())
    score = result.to_dict()["sets"]["lab"]
    assert (score["images"], score["masks"], score["outlines"], score["iris"]["x"]["images"]) == (4, 2, 3, 2)
    header, row, _, _, limbus, _ = (line.split() for line in str(result).splitlines())
    assert (header[4:6], row[4:6], limbus[2]) == (["masks", "IoU"], ["2", "50.00"], "2")
