import io
import itertools
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from PIL import Image
from spot_method import BUG, CLOSED, Spot, spot

import irisfast
from irisfast import ArgumentError, ImageError, IrisfastError, IrisNotFoundError, cores, segment_many
from irisfast.synthetic import Scene, render


class Uneven(Spot):
    """The first image waits for the second, so two threads must run and finish out of order."""

    second_done = threading.Event()

    def segment(self, grey, model):
        if grey[0, 0] == 1:
            assert self.second_done.wait(60)
        result = super().segment(grey, model)
        self.second_done.set()
        return result


def levels(outcomes):
    return [type(item) if isinstance(item, IrisfastError) else item.iris.x for item in outcomes]


def test_results_come_in_order():
    assert levels(segment_many(map(spot, range(1, 50)), 2, method=Uneven())) == list(range(1, 50))


def test_an_error_is_its_image_s_value(tmp_path):
    images = [spot(1), tmp_path / "absent.png", spot(CLOSED), None, spot(BUG), Image.fromarray(spot(2))]
    expected = [1, ImageError, IrisNotFoundError, ImageError, IrisfastError, 2]
    assert levels(segment_many(images, method=Spot())) == expected


def test_an_endless_source_is_read_only_a_little_ahead():
    counter = itertools.count()
    outcomes = segment_many((spot(1) for _ in counter), 2, method=Spot(seconds=0.002))
    assert len(list(itertools.islice(outcomes, 20))) == 20
    outcomes.close()
    assert next(counter) <= 20 + 8
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("irisfast")]


def test_a_source_may_reuse_its_buffer():
    def camera():
        frame = spot(0)
        for level in range(1, 20):
            frame[:] = level
            yield frame

    assert levels(segment_many(camera(), 2, method=Spot(seconds=0.002))) == list(range(1, 20))


def test_a_failing_source_first_gives_what_it_had():
    def failing():
        yield from (spot(1), spot(2))
        raise ConnectionError

    outcomes = segment_many(failing(), 2, method=Spot(seconds=0.01))
    assert levels(itertools.islice(outcomes, 2)) == [1, 2]
    with pytest.raises(ConnectionError):
        next(outcomes)


@pytest.mark.parametrize(
    "make",
    [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))],
)
def test_any_executor_serves_and_is_left_open(make):
    images = [spot(1), spot(CLOSED), spot(3)]
    with make(2) as pool:
        assert levels(segment_many(images, executor=pool, method=Spot())) == [1, IrisNotFoundError, 3]
        assert levels(segment_many(images, workers=pool, method=Spot())) == [1, IrisNotFoundError, 3]


@pytest.mark.parametrize(
    ("images", "options"), [("eye.png", {}), (spot(1), {}), ([], {"workers": 0}), ([], {"method": "guess"})]
)
def test_a_wrong_call_fails_at_once(images, options):
    with pytest.raises(ArgumentError):
        segment_many(images, **{"method": Spot()} | options)


@pytest.mark.parametrize(("quota", "expected"), [("250000 100000", 3), ("max 100000", 64)])
def test_a_container_s_quota_limits_the_cores(tmp_path, monkeypatch, quota, expected):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(cores, "_CGROUP", tmp_path)
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cores.usable_cores() == expected


def test_files_in_memory_may_be_closed_or_refilled_at_once():
    Image.fromarray(grey := render(Scene(width=320, height=240, iris_radius=60)).image).save(
        file := io.BytesIO(), "PNG"
    )
    data = file.getvalue()

    def stream():
        yield data
        yield (buffer := bytearray(data))
        buffer[:] = bytes(len(buffer))
        with io.BytesIO(data) as opened:
            yield opened

    assert [seg.iris for seg in irisfast.segment_many(stream())] == [irisfast.segment(grey).iris] * 3
    for one in data, bytearray(data), io.BytesIO(data):
        with pytest.raises(irisfast.IrisfastError, match="for one, use segment"):
            irisfast.segment_many(one)
