"""Files and the command line.

Set IRISFAST_LONG=1 to measure memory on 100,000 files as well, which takes two minutes more.
"""

import io
import json
import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from PIL import Image

import irisfast
from benchmarks.timings import peers, timing
from benchmarks.timings.inputs import USUAL, eyes
from irisfast.batch.png import encode_mask
from irisfast.image import as_grey

pytestmark = pytest.mark.untracked

DISTINCT, PER_FOLDER = 200, 1000
BATCH, LONG_BATCH = 10_000, 100_000
PHOTO = (4000, 3000)
COLD_STARTS = 9
MEMORY_INTERVAL = 0.1


@pytest.fixture(scope="module")
def jpegs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eyes")
    for number, eye in enumerate(eyes(USUAL, DISTINCT)):
        Image.fromarray(eye).save(folder / f"{number}.jpg", quality=80)
    return sorted(folder.iterdir())


def archive(folder, jpegs, count):
    """A tree of `count` links to the files."""
    for number in range(count):
        path = folder / f"{number // PER_FOLDER}/{number}.jpg"
        if number % PER_FOLDER == 0:
            path.parent.mkdir(parents=True)
        path.hardlink_to(jpegs[number % len(jpegs)])
    return folder


def segment(source, out, count, *options, watch=False):
    """The seconds that the whole command takes and, with `watch`, the peak megabytes of all its processes.

    Watching takes processor time from the workers, so a watched run is not the one to time.
    """
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "irisfast", "segment", source, "--out", out, *options]
    process = psutil.Popen(command, stdout=subprocess.PIPE)
    while True:
        try:
            process.communicate(timeout=MEMORY_INTERVAL if watch else None)
            break
        except subprocess.TimeoutExpired:
            peak = max(peak, resident_bytes(process))
    seconds = time.perf_counter() - start
    counts = json.loads((out / "irisfast.json").read_text())["counts"]
    assert process.returncode == 0
    assert counts["ok"] + counts["no_iris"] == count
    assert sum(len(files) for *_, files in os.walk(out / "masks")) == counts["ok"] > 0.9 * count
    return seconds, peak / 1e6


def resident_bytes(process):
    """Pages that the processes share are counted once for each, so this errs on the high side."""
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def seconds_each(call, inputs):
    return np.mean(timing.one_pass(call, inputs))


def test_batch(figure, jpegs, tmp_path):
    source = archive(tmp_path / "in", jpegs, BATCH)
    one, _ = segment(source, tmp_path / "one", BATCH, "--workers", "1")
    greys = [as_grey(path) for path in jpegs]
    before = seconds_each(peers.cheshm, greys)
    two, _ = segment(source, tmp_path / "two", BATCH, "--workers", "2")
    cheshm = min(before, seconds_each(peers.cheshm, greys))
    _, megabytes = segment(source, tmp_path / "watched", BATCH, "--workers", "2", watch=True)
    again, _ = segment(source, tmp_path / "two", BATCH)
    figure(
        f"irisfast segment, {BATCH:,} JPEG files of 640x480, two workers: images a second",
        BATCH / two,
        at_least=700,
    )
    figure(
        "irisfast segment, two workers: times the rate of cheshm on arrays, on one core",
        cheshm * BATCH / two,
        at_least=8,
    )
    figure("irisfast segment: two workers over one", one / two, at_least=1.8)
    figure("irisfast segment, run again with nothing to do: images a second", BATCH / again)
    figure(f"irisfast segment, {BATCH:,} files: peak MB of all processes", megabytes, at_most=200)
    if os.environ.get("IRISFAST_LONG"):
        source = archive(tmp_path / "long", jpegs, LONG_BATCH)
        _, most = segment(source, tmp_path / "all", LONG_BATCH, "--workers", "2", watch=True)
        figure(
            f"irisfast segment, {LONG_BATCH:,} files: peak MB of all processes", most, at_most=1.1 * megabytes
        )


def test_cold_start(figure, jpegs, tmp_path):
    seconds = [segment(jpegs[0], tmp_path / str(run), 1)[0] for run in range(COLD_STARTS)]
    figure("irisfast segment, one image from a cold start: seconds", np.median(seconds), at_most=0.25)


def decode(path):
    with Image.open(path) as image:
        image.load()


def test_photo(figure, tmp_path):
    """A colour JPEG with a sensor's noise, which is what makes a photo slow to decode."""
    grey = np.asarray(Image.fromarray(eyes(USUAL)[0]).resize(PHOTO, Image.Resampling.BICUBIC))
    noise = np.random.default_rng(0).integers(0, 8, (*grey.shape, 3), np.uint8)
    Image.fromarray(np.uint8(grey[..., None] * np.float32([0.95, 0.8, 0.7])) + noise).save(
        path := tmp_path / "photo.jpg", quality=92
    )
    calls = (decode, lambda path: encode_mask(irisfast.segment(path).mask))
    decoding, whole = np.median([[timing.one_pass(call, [path])[0] for call in calls] for _ in range(7)], 0)
    figure("12-megapixel JPEG to a mask file: milliseconds", 1e3 * whole)
    figure("12-megapixel JPEG to a mask file: times Pillow's decoding alone", whole / decoding, at_most=1.5)


def test_read_file(race, jpegs):
    def pillow(path):
        with Image.open(path) as image:
            return np.asarray(image)

    race(
        "Reading a JPEG file, 640x480",
        as_grey,
        jpegs[:24],
        peer=("np.asarray(Image.open())", pillow),
        check=np.testing.assert_array_equal,
        in_process=False,
    )


def test_encode_mask(race, jpegs):
    def pillow(mask):
        Image.fromarray(mask).save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()

    def same_pixels(*files):
        np.testing.assert_array_equal(*(Image.open(io.BytesIO(data)) for data in files))

    masks = [seg.mask for seg in irisfast.segment_many(jpegs[:24]) if isinstance(seg, irisfast.Segmentation)]
    race(
        "Encoding a mask, 640x480",
        encode_mask,
        masks,
        peer=("Pillow", pillow),
        check=same_pixels,
        at_least=2,
        in_process=False,
    )
