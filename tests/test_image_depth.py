"""Deep, signed and floating-point pictures give the grey of their 8-bit original."""

import io
import itertools

import numpy as np
import pytest
import tifffile
from image_files import COLOUR, GREY, png_bytes, saved, tiff_bytes
from PIL import Image

from irisfast import ImageError
from irisfast._core.sampling import narrow
from irisfast.image import as_grey

TEN_BITS = GREY.astype(np.uint16) << 2
TINTED = (COLOUR * [1, 0.8, 0.5]).astype(np.uint8)


def with_outliers(pixels, kind, value):
    """The picture with outliers of `value`, and where they are."""
    where = np.zeros(GREY.shape, bool)
    where[{"pixel": np.s_[0, 0], "column": np.s_[:, 6], "glints": np.s_[60:90, 70:120]}[kind]] = True
    return np.where(where, value, pixels).astype(pixels.dtype), where


@pytest.mark.parametrize("kind", ["pixel", "column", "glints"])
@pytest.mark.parametrize(
    ("pixels", "value"),
    [
        *((GREY.astype(np.uint16) << (bits - 8), 65535) for bits in (8, 10, 12, 14)),
        (TEN_BITS, 4095),
        (GREY / 255, 200),
        (GREY.astype(np.float32), 65535),
        (TEN_BITS / 65535, 1),
    ],
)
def test_outliers_become_white_and_leave_the_rest_alone(pixels, value, kind):
    spoiled, where = with_outliers(pixels, kind, value)
    for source in (spoiled, np.dstack([spoiled] * 3), Image.fromarray(spoiled), tiff_bytes((spoiled, {}))):
        assert (as_grey(source) == np.where(where, 255, GREY)).all()


def test_hot_pixels_of_any_value_have_no_say():
    random = np.random.default_rng(0)
    hot = random.random(GREY.shape) < 0.003
    spoiled = np.where(hot, random.integers(1024, 65536, GREY.shape), TEN_BITS).astype(np.uint16)
    assert (as_grey(spoiled) == np.where(hot, 255, GREY)).all()


@pytest.mark.parametrize("picture", [GREY // 2, np.pad(GREY, 900), (GREY > 100) * np.uint8(255)])
def test_a_picture_s_own_highlights_are_not_outliers(picture):
    assert (as_grey(picture.astype(np.uint16) * 257) == picture).all()


@pytest.mark.parametrize(
    "floats",
    [
        (GREY / 255 - 0.449) / 0.226,
        (COLOUR / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225],
        (GREY - GREY.mean()) / GREY.std(),
        GREY / 127.5 - 1,
        GREY / 255 - 0.5,
        GREY - GREY.mean(),
        (GREY / 510 + 0.3 - 0.449) / 0.226,
    ],
)
def test_standardised_floats_are_refused_by_name(floats):
    with pytest.raises(ImageError, match="standardised or centred"):
        as_grey(floats)


def test_floats_that_would_be_mostly_white_are_refused():
    with pytest.raises(ImageError, match=r"0\.\.1 or 0\.\.255.*standardised"):
        as_grey(GREY / 255 + 0.9)


@pytest.mark.parametrize("shift", [0, 2, 8])
@pytest.mark.parametrize("width", [1, 31, 64, 257])
def test_narrow_shifts_and_saturates(isa, shift, width):
    words = np.random.default_rng(0).integers(0, 2 ** min(shift + 9, 16), (5, width), np.uint16)
    assert (narrow(words, shift) == np.minimum(words >> shift, 255)).all()


def test_noise_below_black_and_a_dead_pixel_are_not_taken_for_centring():
    noisy = GREY / 255 + np.random.default_rng(0).normal(0, 0.04, GREY.shape)
    noisy[0, 0] = -1000
    assert np.abs(as_grey(noisy) - 255 * noisy.clip(0, 1)).max() < 0.51


TIFFS = {
    "white is zero": (~GREY, {"photometric": "miniswhite"}),
    "white is zero, 16 bits": (~(GREY.astype(np.uint16) * 257), {"photometric": "miniswhite"}),
    "white is zero, 10 of 16 bits": (~TEN_BITS, {"photometric": "miniswhite"}),
    "white is zero, 10 bits": (1023 - TEN_BITS, {"photometric": "miniswhite"}),
    "signed bytes": ((GREY ^ 128).view(np.int8), {}),
    "signed words": ((GREY.astype(np.uint16) * 257 ^ 0x8000).view(np.int16), {}),
    "signed, centred 10 bits": (TEN_BITS.astype(np.int16) - 512, {}),
    "signed, black at zero": (TEN_BITS.astype(np.int16), {}),
    "32 bits": (TEN_BITS.astype(np.int32), {}),
}


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("kind", TIFFS)
def test_each_meaning_of_tiff_samples_gives_the_same_grey(kind, compression):
    pixels, options = TIFFS[kind]
    data = tiff_bytes((pixels, options | {"compression": compression}))
    assert (as_grey(data) == GREY).all()
    assert (as_grey(Image.open(io.BytesIO(data))) == GREY).all()


def as_lzw(data):
    """A Deflate TIFF with each strip or tile packed again, as tifffile cannot write LZW by itself."""
    with tifffile.TiffFile(file := io.BytesIO(data)) as tiff:
        page, starts, lengths = tiff.pages[0], [], []
        for start, length in zip(page.dataoffsets, page.databytecounts, strict=True):
            row = np.frombuffer(tifffile.TIFF.DECOMPRESSORS[8](data[start : start + length]), np.uint8)
            packed = saved(row[None], "TIFF", compression="tiff_lzw")
            tags = Image.open(io.BytesIO(packed)).tag_v2
            starts.append(file.seek(0, io.SEEK_END))
            lengths.append(file.write(packed[tags[273][0] :][: tags[279][0]]))
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        tags, part = tiff.pages[0].tags, "Tile" if page.is_tiled else "Strip"
        tags[f"{part}Offsets"].overwrite(starts, dtype=4)
        tags[f"{part}ByteCounts"].overwrite(lengths, dtype=4)
        tags["Compression"].overwrite(5)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2"])
@pytest.mark.parametrize("planar", [False, True])
def test_each_layout_of_colour_tiff_gives_the_same_grey(dtype, planar):
    pixels = (TINTED if dtype == "u1" else TINTED.astype(np.uint16) * 4).astype(dtype)
    layouts = ({"rowsperstrip": 64}, {"tile": (64, 96)}, {"bigtiff": dtype != ">u2"})
    for layout, predictor in itertools.product(layouts, (False, True)):
        options = {"photometric": "rgb", "compression": "zlib", "predictor": predictor, **layout}
        stored = np.moveaxis(pixels, 2, 0) if planar else pixels
        tifffile.imwrite(file := io.BytesIO(), stored, planarconfig=1 + planar, **options)
        for data in (file.getvalue(), as_lzw(file.getvalue())):
            assert (as_grey(data) == as_grey(TINTED)).all()


@pytest.mark.parametrize("white", [1023, 65535])
@pytest.mark.parametrize("as_text", [False, True])
def test_deep_ppm_keeps_its_levels(white, as_text):
    samples = TINTED.astype(">u2") * np.array(4, ">u2")
    body = " ".join(map(str, samples.ravel())).encode() if as_text else samples.astype(">u2").tobytes()
    header = f"P{3 if as_text else 6}\n# a camera 7\n200 150\n{white}\n".encode()
    assert (as_grey(header + body) == as_grey(TINTED)).all()


def test_an_interlaced_deep_png_keeps_its_levels():
    samples = (TINTED.astype(np.uint16) * 4).astype(">u2")
    passes = [
        (0, 8, 0, 8),
        (0, 8, 4, 8),
        (4, 8, 0, 4),
        (0, 4, 2, 4),
        (2, 4, 0, 2),
        (0, 2, 1, 2),
        (1, 2, 0, 1),
    ]
    rows = b"".join(b"\0" + row.tobytes() for y, dy, x, dx in passes for row in samples[y::dy, x::dx])
    data = png_bytes(200, 150, 16, 2, rows, interlace=1)
    assert (as_grey(data) == as_grey(TINTED)).all()
    with pytest.raises(ImageError, match="pass the file's path or bytes"):
        as_grey(Image.open(io.BytesIO(data)))
