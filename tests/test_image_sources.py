"""Bytes, open files, phones' formats, ISO records, and files that hold more than one picture."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from image_files import COLOUR, GREY, ISO_JPEG_2000, ISO_PNG, ISO_RAW, iso_eye, iso_record, saved, tiff_bytes
from PIL import Image

import irisfast
from irisfast import Ellipse, ImageError, Lid
from irisfast.image import as_grey, pictures, sources
from irisfast.image.names import is_image_name

PNG = saved(GREY, "PNG")
OTHER = GREY[::-1].copy()
RAW_RECORD = iso_record(iso_eye(GREY.tobytes(), ISO_RAW))


class Trickle:
    """Like a socket: it cannot seek, and gives less than is asked for."""

    def __init__(self, data):
        self._file = io.BytesIO(data)

    def read(self, size):
        return self._file.read(min(size, 1000))


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO, Trickle])
def test_content_in_any_wrapping_gives_the_result_of_its_pixels(wrap):
    assert irisfast.segment(wrap(PNG)).iris == irisfast.segment(GREY).iris


def test_segment_many_takes_bytes_and_files():
    *found, failed = irisfast.segment_many([PNG, bytearray(PNG), io.BytesIO(PNG), Trickle(PNG), b"text"], 2)
    assert [seg.iris for seg in found] == 4 * [irisfast.segment(GREY).iris]
    assert isinstance(failed, ImageError)


def test_an_open_file_stays_open_and_can_be_used_again(tmp_path):
    (tmp_path / "a.png").write_bytes(PNG)
    with (tmp_path / "a.png").open("rb") as file:
        assert irisfast.segment(file).overlay(file).size == (200, 150)
    with pytest.raises(ImageError, match=r"a\.png: .*closed"):
        as_grey(file)
    with (tmp_path / "a.png").open() as file, pytest.raises(ImageError, match="'rb'"):
        as_grey(file)


@pytest.mark.parametrize(
    "data", [b"", b"text", PNG[:-900], RAW_RECORD[:99], saved(GREY[:4], "JPEG")], ids=len
)
def test_bytes_and_files_get_the_errors_of_a_path(tmp_path, data):
    (path := tmp_path / "a").write_bytes(data)
    messages = []
    with path.open("rb") as file:
        for source in (path, file, data, io.BytesIO(data)):
            with pytest.raises(ImageError) as error:
                irisfast.segment(source)
            messages.append(str(error.value))
    assert messages == [f"{path}: {messages[2]}"] * 2 + [messages[2]] * 2


def test_an_endless_stream_is_refused(monkeypatch):
    class Endless:
        def read(self, size):
            return bytes(size)

    monkeypatch.setattr(sources, "MAX_BYTES", 2**25)
    with pytest.raises(ImageError, match="too large"):
        as_grey(Endless())


@pytest.mark.parametrize("suffix", ["mp4", "mov", "avi", "mkv", "ts", "flv"])
def test_a_video_is_pointed_to_track(tmp_path, suffix):
    av = pytest.importorskip("av")
    with av.open(path := tmp_path / f"a.{suffix}", "w") as video:
        stream = video.add_stream("flv" if suffix == "flv" else "mpeg4", 25, width=200, height=150)
        for frame in (av.VideoFrame.from_ndarray(COLOUR), None):
            video.mux(stream.encode(frame))
    for source in (path, path.read_bytes()):
        with pytest.raises(ImageError, match=r"a video.*irisfast\.track"):
            irisfast.segment(source)


@pytest.mark.parametrize("orientation", [1, 6])
def test_avif_is_read_upright(orientation):
    (exif := Image.Exif())[0x0112] = orientation
    stored = np.rot90(COLOUR) if orientation == 6 else COLOUR
    data = saved(stored, "AVIF", quality=95, speed=10, max_threads=1, exif=exif)
    assert np.abs(as_grey(data).astype(int) - GREY).mean() < 2


def test_heic_is_read_upright():
    """The file holds a rendered eye, stored on its side. It is kept because the extra has no encoder."""
    pytest.importorskip("pi_heif")
    grey = as_grey(Path(__file__).parent / "data/turned.heic")
    assert grey.shape == GREY.shape
    assert irisfast.segment(grey).iris.distance(irisfast.segment(GREY).iris) < 2


def test_heic_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    with pytest.raises(ImageError, match=r"'heic' extra"):
        as_grey(b"\0\0\0\x1cftypheic\0\0\0\0mif1heicmiaf")


@pytest.mark.parametrize(
    "eye",
    [
        iso_eye(GREY.tobytes(), ISO_RAW, quality_blocks=0),
        iso_eye((GREY.astype(np.uint16) * 16).astype(">u2").tobytes(), ISO_RAW, depth=12),
        iso_eye(PNG, ISO_PNG, quality_blocks=3),
        iso_eye(saved(GREY, "JPEG2000"), ISO_JPEG_2000, properties=0b01000101),
        iso_eye(saved(GREY, "JPEG2000", no_jp2=True), ISO_JPEG_2000),
        iso_eye(GREY[:, ::-1].tobytes(), ISO_RAW, properties=0b0110),
        iso_eye(GREY[::-1].tobytes(), ISO_RAW, properties=0b1001),
    ],
    ids=["raw", "12 bits", "png", "jp2", "j2k", "mirrored", "upside down"],
)
def test_an_iso_record_gives_its_eye(eye):
    assert (as_grey(iso_record(eye)) == GREY).all()


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (RAW_RECORD[:30], "ends inside a header"),
        (RAW_RECORD[:-1], "29999 of an image's 30000 bytes"),
        (RAW_RECORD.replace(b"020", b"010", 1), "version b'010'"),
        (iso_record(), "no picture"),
        (iso_record(iso_eye(GREY.tobytes(), ISO_RAW, shape=(100, 200))), "not 200x100 raw pixels"),
        (iso_record(iso_eye(b"", ISO_RAW, shape=(65535, 65535))), "too large"),
        (iso_record(iso_eye(RAW_RECORD, ISO_PNG)), "another record"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_iso_record_names_the_cause(record, cause):
    with pytest.raises(ImageError, match=cause):
        as_grey(record)


def test_folders_offer_the_files_of_phones_and_identity_systems():
    assert all(map(is_image_name, ["a.AVIF", "a.heic", "a.HEIF", "a.iso", "a.iir"]))


BOTH = {"save_all": True, "append_images": [Image.fromarray(OTHER)]}
TWO_PICTURES = {
    "tiff": tiff_bytes((GREY[::4, ::4], {"subfiletype": 1}), (GREY, {}), (OTHER, {})),
    "lzw tiff": saved(GREY, "TIFF", compression="tiff_lzw", **BOTH),
    "png": saved(GREY, "PNG", **BOTH),
    "webp": saved(GREY, "WEBP", lossless=True, **BOTH),
    "stereo jpeg": saved(GREY, "MPO", quality=98, **BOTH),
    "motion jpeg": saved(GREY, "JPEG", quality=98) + saved(OTHER, "JPEG", quality=98),
    "pgm": saved(GREY, "PPM") + saved(OTHER, "PPM"),
    "iso": iso_record(iso_eye(PNG, ISO_PNG), iso_eye(OTHER.tobytes(), ISO_RAW)),
}


@pytest.mark.parametrize("kind", TWO_PICTURES)
def test_no_picture_of_a_file_is_lost(kind):
    with pytest.raises(ImageError, match=r"holds 2 pictures.*irisfast\.image\.pictures"):
        irisfast.segment(TWO_PICTURES[kind])
    for found, stored in zip(pictures(TWO_PICTURES[kind]), (GREY, OTHER), strict=True):
        assert np.abs(found.astype(int) - stored).mean() < 2


@pytest.mark.parametrize(
    "pages",
    [
        [(GREY[::4, ::4], {"subfiletype": 1}), (GREY, {})],
        [(GREY[::4, ::4], {}), (GREY, {})],
        [(GREY[::4, ::4], {"subfiletype": 1, "subifds": 1}), (GREY, {})],
        [(GREY, {}), (GREY[::2, ::2], {"subfiletype": 1})],
    ],
    ids=["first", "unmarked", "above the picture", "last"],
)
def test_a_thumbnail_is_passed_over(pages):
    assert (as_grey(tiff_bytes(*pages)) == GREY).all()


def test_a_thumbnail_does_not_stand_in_for_a_picture_that_was_cut_off():
    data = tiff_bytes((GREY[::4, ::4], {"subfiletype": 1}), (GREY, {}))
    for end in range(2000, 2600, 50):
        with pytest.raises(ImageError, match="truncated"):
            as_grey(data[:end])


def test_a_phone_s_map_of_brightness_is_not_a_second_picture():
    picture = saved(GREY, "JPEG")
    gain_map = saved(OTHER, "JPEG", xmp=b'<x hdrgm:Version="1.0"/>')
    assert (as_grey(picture + gain_map) == as_grey(picture)).all()


def test_a_result_goes_through_json_unchanged():
    seg = irisfast.segment(PNG)
    sent = json.loads(json.dumps(seg.to_dict(), allow_nan=False))
    assert (sent["width"], sent["height"], sent["confidence"]) == (200, 150, seg.confidence)
    assert (Ellipse(**sent["pupil"]), Ellipse(**sent["iris"])) == (seg.pupil, seg.iris)
    assert [Lid(**sent["eyelids"][lid]) for lid in ("upper", "lower")] == [
        seg.eyelids.upper,
        seg.eyelids.lower,
    ]


def test_real_files_that_were_misread_give_the_eye_of_the_clean_one(eyes):
    files = sorted((eyes.parent / "failing/files").glob("*"))
    if not files:
        pytest.skip("no misread files lie beside the real eyes")
    clean = irisfast.segment(files[0].with_name("clean.png"))
    for path in files:
        for source in (path, path.read_bytes()):
            if path.name.startswith("damaged"):
                with pytest.raises(ImageError, match="truncated or damaged"):
                    irisfast.segment(source)
            else:
                seg = irisfast.segment(source)
                assert max(seg.iris.distance(clean.iris), seg.pupil.distance(clean.pupil)) < 1, path.name
