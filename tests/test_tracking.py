"""`track` on sequences of images."""

import csv
from pathlib import Path

import numpy as np
import pytest
from eye_clips import BLINK, EYE, blink, diameter, noisy, picture
from scipy import ndimage

import irisfast
from irisfast._core.network import Network
from irisfast.methods.neural import Neural

BLANK = np.full((EYE.height, EYE.width), 150, np.uint8)
DARK = {"colour": True, "iris_level": 19, "glints": 1, "glint_radius": 0.15, "glint_spread": 0.05}


def only_eye(frames):
    eyes = [frame.eyes for frame in irisfast.track(frames)]
    assert all(len(each) == 1 and each[0].id == 0 for each in eyes)
    return [each[0] for each in eyes]


@pytest.fixture
def network_calls(monkeypatch):
    calls = []
    run = Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda *args: calls.append(None) or run(*args))
    return calls


@pytest.mark.parametrize("kind", [{}, {"pupil_level": 200}, {"gaze": 0.6}, {"lash_droop": 0.8}], ids=str)
def test_through_a_blink_a_diameter_is_right_or_absent(kind):
    eyes = only_eye(blink(**kind))
    for closure, eye in zip(BLINK, eyes, strict=True):
        assert eye.pupil_diameter is None or eye.pupil_diameter == pytest.approx(diameter(), rel=0.05)
        if closure <= 0.2:
            assert eye.state == "open" and eye.pupil_diameter == 2 * max(eye.pupil.rx, eye.pupil.ry)
        if closure >= 0.7:
            assert (eye.state, eye.pupil, eye.iris, eye.pupil_diameter) == ("blink", None, None, None)


def test_openness_follows_the_lids():
    closures = np.arange(0, 0.5, 0.04)
    eyes = only_eye(noisy(picture(closure=closure) for closure in closures))
    gap = EYE.upper_lid + EYE.lower_lid
    assert [eye.openness for eye in eyes] == pytest.approx(gap / 2 * (1 - closures), abs=0.08)


def test_an_eye_whose_pupil_does_not_show_blinks_but_has_no_diameter():
    eyes = only_eye(blink(**DARK))
    assert [eyes[i].state for i in (0, 1, 6, -1)] == ["open", "open", "blink", "open"]
    assert all(eye.pupil_diameter is None for eye in eyes)


def test_a_step_in_the_pupil_shows_in_its_own_frame():
    dilations = [0.3, 0.3, 0.31, 0.31, 0.36, 0.6, 0.6, 0.25, 0.25]
    eyes = only_eye(noisy(picture(dilation=dilation) for dilation in dilations))
    assert [eye.pupil_diameter for eye in eyes] == pytest.approx(list(map(diameter, dilations)), abs=0.3)


def test_a_still_eye_has_a_steady_diameter_and_seldom_needs_the_networks(network_calls):
    shifts = np.random.default_rng(1).uniform(-0.5, 0.5, (40, 2))
    frames = noisy((ndimage.shift(picture() * 1.0, each, order=1, mode="nearest") for each in shifts), 3)
    eyes = only_eye(frames)
    assert np.std([eye.pupil_diameter for eye in eyes]) < 0.05
    assert np.std([(eye.pupil.y, eye.pupil.x) for eye in eyes] - shifts, axis=0).max() < 0.05
    assert 0 < len(network_calls) < len(frames) / 2


def test_a_still_scene_with_no_eye_is_searched_once(network_calls):
    frames = irisfast.track(noisy([BLANK] * 10))
    assert next(frames).eyes == ()
    calls = len(network_calls)
    assert not any(frame.eyes for frame in frames) and len(network_calls) == calls


def test_a_saccade_is_followed_without_lag():
    places = [128, 128, 131, 150, 190, 70, 70]
    eyes = only_eye(noisy(picture(centre=(x, 96), gaze=(x - 128) / 120) for x in places))
    assert [eye.iris.x for eye in eyes] == pytest.approx(places, abs=3)
    assert [eye.pupil_diameter for eye in eyes] == pytest.approx([diameter()] * 7, rel=0.02)


def test_an_eye_that_leaves_is_lost_and_comes_back_with_its_id():
    places = [128, 180, 225, 270, 330, 400, 60]
    eyes = only_eye(noisy([*(picture(centre=(x, 96)) for x in places), BLANK, 0 * BLANK, picture()]))
    assert [eye.state for eye in eyes[4:]] == ["lost", "lost", "open", "lost", "lost", "open"]
    assert "blink" not in [eye.state for eye in eyes] and eyes[5].openness is None


def test_an_eye_that_moves_away_is_measured_at_its_new_size():
    radii = [60, 60, 22, 22, 44]
    eyes = only_eye(noisy(picture(iris_radius=radius) for radius in radii))
    assert [eye.pupil_diameter for eye in eyes] == pytest.approx(2 * EYE.dilation * np.array(radii), rel=0.03)


def test_two_eyes_keep_their_sides_through_a_wink_and_a_gap():
    left, right, shut = picture(), picture(dilation=0.5, seed=1), picture(closure=1)
    pairs = [(left, right), (shut, right), (left, right), (BLANK, BLANK), (BLANK, right), (left, right)]
    frames = list(irisfast.track(noisy(map(np.hstack, pairs))))
    states = ["open open", "blink open", "open open", "lost lost", "lost open", "open open"]
    assert [" ".join(eye.state for eye in frame.eyes) for frame in frames] == states
    for eye in (eye for frame in frames for eye in frame.eyes if eye.state == "open"):
        assert eye.pupil.x // EYE.width == eye.id
        assert eye.pupil_diameter == pytest.approx(diameter((EYE.dilation, 0.5)[eye.id]), abs=0.3)


def test_an_eye_that_opens_later_gets_the_next_id():
    pairs = [(picture(closure=1), picture())] * 3 + [(picture(), picture())] * 7
    first, *_, last = irisfast.track(noisy(map(np.hstack, pairs)))
    assert len(first.eyes) == 1
    assert [(eye.id, eye.pupil.x // EYE.width) for eye in last.eyes] == [(0, 1), (1, 0)]


def test_a_change_of_frame_size_starts_afresh():
    *_, last = irisfast.track([np.hstack([picture()] * 2), picture(width=300)])
    (eye,) = last.eyes
    assert (last.index, eye.id) == (1, 0) and eye.pupil.x == pytest.approx(149.5, abs=0.3)


def test_a_camera_is_never_read_ahead_and_may_reuse_its_buffer():
    taken, buffer = [], BLANK.copy()

    def camera():
        for frame in blink():
            taken.append(None)
            buffer[:] = frame
            yield buffer

    frames = irisfast.track(camera(), fps=50)
    assert not taken
    for frame, expected in zip(frames, irisfast.track(np.stack(blink())), strict=True):
        assert (len(taken), frame.time, expected.time) == (frame.index + 1, frame.index / 50, None)
        assert frame.eyes == expected.eyes


def test_bad_arguments_are_refused_before_any_frame_is_asked_for():
    for source in picture(), np.dstack([picture()] * 3), 0, None:
        with pytest.raises(irisfast.ArgumentError, match="of images"):
            irisfast.track(source)
    for fps in 0, float("nan"), "30":
        with pytest.raises(irisfast.ArgumentError, match="fps"):
            irisfast.track([], fps=fps)
    with pytest.raises(irisfast.ModelError, match="svdd"):
        irisfast.track([], model=Path(irisfast.__file__).parent / "models" / "svdd.npz")


def test_a_bad_frame_is_named():
    with pytest.raises(irisfast.ImageError, match=r"frame 1: .*None"):
        list(irisfast.track([picture(), None]))


def test_a_real_headset_clip(eyes):
    clip = eyes.parent / "video" / "headset2.avi"
    if not clip.exists():
        pytest.skip("there are no videos beside IRISFAST_EYES")
    with clip.with_suffix(".csv").open() as table:
        states = np.array([row["state"] for row in csv.DictReader(table)])
    seen = only_eye(clip)
    diameters = np.array([eye.pupil_diameter for eye in seen], float)
    assert np.isfinite(diameters[states == "open"]).mean() >= 0.995
    assert np.isfinite(diameters[states == "shut"]).mean() <= 0.005
    assert np.array([eye.state == "blink" for eye in seen])[states == "shut"].mean() >= 0.98
    assert (abs(np.diff(np.log(diameters))) > 0.1).sum() <= 3


def test_a_pupil_in_plain_view_is_measured_even_if_the_segmenter_calls_the_eye_shut(monkeypatch):
    frames = irisfast.track(noisy(picture(closure=closure) for closure in (0, 0.2, 1)))
    next(frames)
    refine, refused = Neural.refine, []

    def refuse(*args):
        refused.append(None)
        return refine(*args)._replace(open_odds=-9, closed_odds=9)

    monkeypatch.setattr(Neural, "refine", refuse)
    assert next(frames).eyes[0].pupil_diameter == pytest.approx(diameter(), abs=0.3) and refused
    assert next(frames).eyes[0].state == "blink"


def test_small_eyes_in_a_moving_face_blink_and_keep_their_ids():
    def face(step, closure):
        eye = picture(width=140, height=200, iris_radius=14, closure=closure)
        left = 170 + 2 * step
        return np.pad(np.hstack([eye, eye[:, ::-1]]), ((140, 140), (left, 360 - left)), "edge")

    frames = list(irisfast.track(noisy(face(*each) for each in enumerate(BLINK))))
    assert [eye.state for eye in frames[6].eyes] == ["blink", "blink"]
    for step in 0, 1, 12:
        eyes = frames[step].eyes
        assert [eye.pupil.x - 2 * step for eye in eyes] == pytest.approx([239.5, 379.5], abs=0.5)
        assert [eye.pupil_diameter for eye in eyes] == pytest.approx([28 * EYE.dilation] * 2, abs=0.4)
