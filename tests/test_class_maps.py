from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from irisfast import Eyelids, Lid
from irisfast._core.labels import PUPIL
from irisfast.exports.class_maps import class_maps
from irisfast.synthetic import Scene, random_scene, render


@pytest.mark.parametrize("seed", range(12))
def test_the_traced_maps_are_in_one_piece_and_follow_the_truth(seed):
    eye = render(random_scene(np.random.default_rng(seed), width=256, height=192, closure=0, glasses=False))
    eyeball, iris, pupil, _ = np.moveaxis(class_maps(eye.truth), -1, 0)
    assert (iris != eye.truth.visible).sum() <= 2
    assert (pupil != (eye.truth.labels == PUPIL)).sum() <= 2
    assert (eyeball & ~eye.opening).sum() <= 2
    for traced in (eyeball, iris | pupil, pupil):
        assert ndimage.label(traced, np.ones((3, 3)))[1] == 1


def test_lashes_and_glints_are_excluded_away_from_the_boundaries():
    eye = render(Scene(lash_droop=0.9, glints=6, glint_spread=0.8))
    spoilt = eye.truth.visible & ~eye.truth.mask
    excluded = class_maps(eye.truth)[..., 3]
    assert not (excluded & ~spoilt).any() and excluded.sum() > 0.85 * spoilt.sum()


def test_lids_that_never_meet_still_give_a_level_oblong_opening():
    truth = render(Scene(iris_radius=60)).truth
    apart = Eyelids(Lid(0, -500, 0, 0), Lid(0, 900, 0, 0))
    rows, columns = np.nonzero(class_maps(replace(truth, eyelids=apart))[..., 0])
    eccentricity = ((columns.var() - rows.var()) / (columns.var() + rows.var())) ** 2
    assert np.ptp(columns) > np.ptp(rows) > 120 and eccentricity > 0.1  # the least that open-iris takes
