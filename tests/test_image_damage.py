"""Damage that can be detected is an error. What cameras add to a sound picture is not."""

import io
import re

import numpy as np
import pytest
from image_files import COLOUR, GREY, saved, tiff_bytes
from PIL import Image

from irisfast import ImageError
from irisfast.image import as_grey

SECTOR = 512
JPEG = saved(GREY, "JPEG", quality=95)
END = b"\xff\xd9"


def with_sector(data, start, content=bytes(SECTOR)):
    return data[:start] + content + data[start + len(content) :]


QUIRKS = {
    "zeros before the end": lambda data: data[:-2] + bytes(7) + END,
    "a page of zeros before the end": lambda data: data[:-2] + bytes(4096) + END,
    "a few bytes before the end": lambda data: data[:-2] + b"\x9c\x12\xe7\x80\x55\xaa\xb3\xc1" + END,
    "text before the end": lambda data: data[:-2] + b"written by a camera, model 7" + END,
    "a trailer": lambda data: data + b"trailer" + bytes(2000) + b"\xff\xd8\xff\1",
    "a preview": lambda data: data + saved(GREY[::4, ::4], "JPEG"),
    "bytes between segments": lambda data: data.replace(b"\xff\xdb", b"\x91\0\x17\xff\xdb", 1),
    "an unknown version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\3", 1),
    "wrong scan parameters": lambda data: data.replace(b"\1\1\0\0\x3f\0", b"\1\1\0\0\0\0", 1),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_camera_s_quirk_is_harmless_and_hides_no_damage(quirk):
    data = QUIRKS[quirk](JPEG)
    assert data != JPEG
    assert (as_grey(data) == as_grey(JPEG)).all()
    with pytest.raises(ImageError, match="damaged"):
        as_grey(with_sector(data, 4 * SECTOR))


def test_stray_bytes_before_restart_markers_are_harmless_and_hide_no_damage():
    clean = saved(GREY, "JPEG", quality=95, restart_marker_rows=1)
    data = re.sub(rb"(?=\xff[\xd0-\xd7])", bytes(8), clean)
    assert (as_grey(data) == as_grey(clean)).all()
    with pytest.raises(ImageError, match="damaged"):
        as_grey(with_sector(data, 6 * SECTOR, b"\x55" * 2 * SECTOR))


@pytest.mark.parametrize(
    "data",
    [
        JPEG,
        saved(COLOUR, "JPEG", quality=95),
        saved(GREY, "JPEG", quality=95, optimize=True),
        saved(GREY, "JPEG", quality=95, progressive=True),
        saved(GREY, "JPEG", quality=95, restart_marker_rows=1),
        saved(GREY, "PNG"),
        saved(GREY, "PNG", compress_level=0),
        tiff_bytes((GREY, {"compression": "zlib"})),
    ],
    ids=["grey", "colour", "optimised", "progressive", "restarts", "png", "stored png", "tiff"],
)
def test_every_zeroed_sector_is_an_error(data):
    for start in range(2 * SECTOR, len(data) - 2 * SECTOR, SECTOR):
        for damaged in (with_sector(data, start), data[:start].ljust(len(data), b"\0")):
            with pytest.raises(ImageError, match="damaged"):
                as_grey(damaged)


def test_bytes_left_over_by_a_decoder_out_of_step_are_not_taken_for_padding():
    # This pattern is the code for blocks with no detail, so the picture ends early.
    with pytest.raises(ImageError, match="extraneous bytes"):
        as_grey(JPEG.replace(b"\0\x3f\0", b"\0\x3f\0" + b"\x28\xa2\x8a" * 20, 1))


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_a_wide_flat_border_is_not_taken_for_damage(options):
    data = saved(np.pad(GREY, 400), "JPEG", **options)
    assert (as_grey(data) == np.asarray(Image.open(io.BytesIO(data)))).all()


@pytest.mark.parametrize("data", [JPEG, saved(GREY, "PNG", compress_level=0)], ids=["jpeg", "png"])
def test_damage_is_found_behind_a_pil_image(data):
    with pytest.raises(ImageError, match="damaged"):
        as_grey(Image.open(io.BytesIO(with_sector(data, 4 * SECTOR))))


def test_a_tiff_strip_that_unpacks_to_far_more_than_its_pixels_is_refused():
    noise = np.random.default_rng(0).integers(0, 256, (700, 700), np.uint8)
    data = tiff_bytes((noise, {"compression": "zlib", "rowsperstrip": 700}))
    assert (as_grey(data) == noise).all()
    width = b"\0\1\4\0\1\0\0\0"
    with pytest.raises(ImageError, match="does not end with its pixels"):
        as_grey(data.replace(width + (700).to_bytes(4, "little"), width + (16).to_bytes(4, "little")))
