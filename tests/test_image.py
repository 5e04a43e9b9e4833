import os

import numpy as np
import pytest
import tifffile
from image_files import COLOUR, GREY, png_bytes, saved
from PIL import Image, ImageOps

from irisfast import ImageError
from irisfast.batch.png import encode_mask
from irisfast.image import as_colour, as_grey

BLACK = Image.new("RGB", (32, 32))


def shuffled_palette():
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(order).astype(np.uint8)[GREY])
    image.putpalette(order.repeat(3).tobytes())
    return image


@pytest.mark.parametrize(
    ("name", "mode", "options", "tolerance"),
    [
        ("a.bmp", "L", {}, 0),
        ("a.BMP", "P", {}, 0),
        ("a, b.bmp", "RGB", {}, 0),
        ("глаз 目.png", "LA", {}, 0),
        ("a.png", "RGBA", {}, 0),
        ("a.png", "P", {"transparency": bytes(range(256))}, 0),
        ("a.tif", "L", {"compression": "tiff_lzw"}, 0),
        ("a.TIFF", "RGB", {}, 0),
        ("a.tif", "F", {}, 0),
        ("a.pgm", "L", {}, 0),
        ("a.webp", "RGB", {"lossless": True}, 0),
        ("a.jp2", "L", {}, 0),
        ("a.j2k", "RGB", {}, 0),
        ("a.jpg", "L", {"quality": 95}, 2),
        ("a.JPEG", "RGB", {"quality": 95, "progressive": True}, 2),
        ("a.jpg", "RGB", {"format": "MPO", "quality": 95, "save_all": True, "append_images": [BLACK]}, 2),
        ("a.jpg", "CMYK", {"quality": 95}, 2),
    ],
)
@pytest.mark.filterwarnings("error")
def test_each_format_gives_the_same_grey(tmp_path, name, mode, options, tolerance):
    image = shuffled_palette() if mode == "P" else Image.fromarray(GREY).convert(mode)
    image.save(tmp_path / name, **options)
    grey = as_grey(tmp_path / name)
    assert np.abs(grey.astype(int) - GREY).mean() <= tolerance
    with Image.open(tmp_path / name) as opened:
        assert (as_grey(opened) == grey).all()


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(
    "kind", ["png", "tif", "jp2", "pgm", "png-rgb", "png-la", "tif-rgb", "tif-zip", "tif-big"]
)
def test_deep_data_gives_the_same_grey(tmp_path, bits, kind):
    deep = GREY.astype(np.uint16) << (bits - 8)
    path = tmp_path / f"a.{kind[:3]}"
    height, width = deep.shape
    if kind == "pgm":
        path.write_bytes(f"P5 {width} {height} {2**bits - 1}\n".encode() + deep.astype(">u2").tobytes())
    elif kind.startswith("png-"):
        planes, colour_type = ([deep] * 3, 2) if kind == "png-rgb" else ([deep, deep | 0xFFFF], 4)
        rows = b"".join(b"\0" + row.tobytes() for row in np.dstack(planes).astype(">u2"))
        path.write_bytes(png_bytes(width, height, 16, colour_type, rows))
    elif kind.startswith("tif-"):
        options = {"tif-zip": {"compression": "zlib"}, "tif-big": {"byteorder": ">"}}.get(kind, {})
        tifffile.imwrite(path, np.dstack([deep] * 3), **options)
    else:
        Image.fromarray(deep).save(path)
    assert (as_grey(path) == GREY).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_files_are_turned_upright(tmp_path, suffix, orientation):
    stored = Image.fromarray(COLOUR)
    stored.getexif()[0x0112] = orientation
    path = tmp_path / f"a.{suffix}"
    stored.save(path, exif=stored.getexif(), quality=100) if suffix != "tif" else stored.save(
        path, exif=stored.getexif()
    )
    expected = np.asarray(ImageOps.exif_transpose(stored))[..., 0]
    with Image.open(path) as opened:
        for source in (path, opened, stored):
            assert np.abs(as_grey(source).astype(int) - expected).mean() < 1


def test_every_layout_of_a_colour_array_gives_the_same_grey():
    rgba = np.random.default_rng(0).integers(0, 256, (40, 50, 4), np.uint8)
    rgb = rgba[..., :3].copy()
    planes_first = np.ascontiguousarray(rgb.transpose(2, 0, 1)).transpose(1, 2, 0)
    for view in rgb[..., ::-1], rgba[..., :3], rgba[..., 2::-1], planes_first, np.asfortranarray(rgba):
        assert (as_grey(view) == np.rint(rgb.mean(2))).all()
    assert (as_grey(rgba[..., ::-1]) == np.rint(rgba[..., 1:].mean(2))).all()


def test_a_png_may_give_its_orientation_after_its_pixels():
    (exif := Image.Exif())[0x0112] = 3
    data = saved(COLOUR, "PNG", exif=exif)
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    moved = data[:start] + data[end:-12] + data[start:end] + data[-12:]
    assert (as_grey(moved) == GREY[::-1, ::-1]).all()


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_metadata_does_not_cost_the_picture(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.png", exif=b"Exif\0\0nonsense")
    assert (as_grey(tmp_path / "a.png") == GREY).all()


def test_a_large_file_equals_its_array_in_either_channel_order(tmp_path):
    colour = np.random.default_rng(0).integers(0, 256, (501, 777, 3), np.uint8)
    Image.fromarray(colour).save(tmp_path / "a.bmp")
    assert (as_grey(tmp_path / "a.bmp") == np.rint(colour.mean(2))).all()
    assert (as_colour(tmp_path / "a.bmp") == colour).all()
    assert (as_grey(colour[..., ::-1]) == np.rint(colour.mean(2))).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "tif", "pgm", "webp", "jp2"])
def test_a_truncated_file_is_an_error(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(GREY).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(ImageError, match=rf"a\.{suffix}: .*truncated"):
        as_grey(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "(No such file|not found)"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.mkdir(), "a folder"),
        (lambda path: path.write_text("%!PS-Adobe-3.0 EPSF-3.0"), "not an image"),
        (lambda path: Image.new("L", (1, 1)).save(path), "too small"),
        *([(os.mkfifo, "not a regular file")] if hasattr(os, "mkfifo") else []),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "a.png")
    with pytest.raises(ImageError, match=rf"a\.png: .*{cause}"):
        as_grey(tmp_path / "a.png")


@pytest.mark.parametrize("side", [9_000, 10_000, 60_000])
@pytest.mark.filterwarnings("error")
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "a.png").write_bytes(png_bytes(side, side, 8, 0))  # it has no pixels to decode
    with pytest.raises(ImageError, match=r"too large.* 80 megapixels"):
        as_grey(tmp_path / "a.png")


@pytest.mark.parametrize(
    "array",
    [GREY / 255, GREY.astype(np.float32), GREY[..., None], np.dstack([COLOUR, 0 * GREY]), GREY.T.copy().T],
)
def test_arrays_of_each_kind_give_the_same_grey(array):
    assert (as_grey(array) == GREY).all()


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "cv2.imread"),
        (GREY.astype(np.int64), "int64"),
        (GREY * np.nan, "NaN"),
        (COLOUR.T, "shape"),
        (GREY[:0], "empty"),
    ],
)
def test_bad_arrays_are_refused(image, cause):
    with pytest.raises(ImageError, match=cause):
        as_grey(image)


@pytest.mark.parametrize("width", [16, 17, 199])
def test_pillow_reads_our_mask_files(tmp_path, width):
    mask = GREY[:, :width] % 2 == 0
    (tmp_path / "a.png").write_bytes(encode_mask(mask))
    with Image.open(tmp_path / "a.png") as file:
        assert (np.asarray(file.convert("L")) == 255 * mask).all()
