"""Each job through each interface, on small and large inputs."""

import io
import subprocess
import sys
import time
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

import irisfast
from benchmarks.timings import galleries, timing
from benchmarks.timings.inputs import USUAL, eyes
from irisfast.image import as_grey

PHOTO = "4032x3024"
FILES, DISTINCT, ENROLLED = 2000, 100, 50_000
ON_ITS_SIDE = 6  # the EXIF orientation of a phone that is held upright


@cache
def colour_eyes(size):
    tint = np.float32([0.95, 0.8, 0.7])
    return [np.uint8(eye[..., None] * tint) for eye in eyes(size, 8 if size == USUAL else 1)]


def encoded(pixels, format, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def phone_jpeg(pixels):
    (exif := Image.Exif())[0x0112] = ON_ITS_SIDE
    return encoded(np.rot90(pixels), "JPEG", exif=exif)


FORMS = {
    "an RGB array": lambda rgb: rgb,
    "a reversed view of BGR": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)[..., ::-1],
    "a view of three planes": lambda rgb: np.ascontiguousarray(rgb.transpose(2, 0, 1)).transpose(1, 2, 0),
    "RGB floats": lambda rgb: rgb / np.float32(255),
    "a PIL image": Image.fromarray,
    "JPEG bytes": lambda rgb: encoded(rgb, "JPEG"),
    "JPEG bytes to be turned": phone_jpeg,
    "AVIF bytes": lambda rgb: encoded(rgb, "AVIF", speed=10),
}


@pytest.mark.parametrize("size", [USUAL, PHOTO])
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_input(race, form, size):
    pictures = colour_eyes(size)
    timed = race(
        f"segment from {form}, {size}", irisfast.segment, [*map(FORMS[form], pictures)], in_process=False
    )
    gaps = [
        seg.iris.distance(irisfast.segment(picture).iris) / seg.iris.radius
        for seg, picture in zip(timed.results, pictures, strict=True)
    ]
    assert np.median(gaps) < 0.1


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    files = [encoded(eye, "JPEG", quality=80) for eye in eyes(USUAL, DISTINCT)]
    for number in range(FILES):
        (folder / f"{number}.jpg").write_bytes(files[number % len(files)])
    return folder


def test_encode_from_a_path(race, archive):
    paths = sorted(archive.iterdir())[:24]
    timed = race(f"encode from a JPEG file, {USUAL}", irisfast.encode, paths, in_process=False)
    assert timed.results == [irisfast.encode(as_grey(path)) for path in paths]


def test_search_of_a_small_gallery(race, tmp_path):
    probes = galleries.fill(tmp_path / "few.db", 1000)
    with irisfast.Gallery(tmp_path / "few.db") as gallery:
        timed = race("Gallery.search of 1,000", gallery.search, list(probes.values()), in_process=False)
    assert [found[0].name for found in timed.results] == list(probes)


@pytest.mark.untracked
def test_many_paths(figure, archive):
    paths = list(archive.iterdir())
    [seconds] = timing.one_pass(lambda each: list(irisfast.segment_many(each, 2)), [paths])
    figure(f"segment_many, {FILES:,} JPEG files on two threads: images a second", FILES / seconds)


def seconds_for(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "irisfast", *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


@pytest.mark.untracked
def test_commands(figure, archive, tmp_path):
    """Whole commands, with their start."""
    one, people, out = archive / "0.jpg", tmp_path / "people.db", tmp_path / "out"
    galleries.fill(people, ENROLLED)
    many = archive, "--workers", "2"
    rates = {
        "segment --all-eyes": seconds_for("segment", *many, "--all-eyes", "--out", out),
        "segment --quality": seconds_for("segment", *many, "--quality", "--out", tmp_path / "judged"),
        "gallery add": seconds_for("gallery", "add", tmp_path / "new.db", *many),
        f"gallery search of {ENROLLED:,}": seconds_for("gallery", "search", people, *many),
    }
    for name, seconds in rates.items():
        figure(f"irisfast {name}, {FILES:,} JPEG files, two workers: images a second", FILES / seconds)
    times = {
        "compare, two files": seconds_for("compare", one, one),
        f"gallery search of {ENROLLED:,}, one file": seconds_for("gallery", "search", people, one),
        f"forget, one image of {FILES:,}": seconds_for("forget", one, "--out", out),
    }
    for name, seconds in times.items():
        figure(f"irisfast {name}: seconds", seconds)
