"""Video files, as `track` and `irisfast track` read them."""

import csv
import struct
import sys
from fractions import Fraction
from io import BytesIO

import numpy as np
import pytest
from click.testing import CliRunner
from eye_clips import blink, diameter, noisy, picture
from PIL import Image

import irisfast
from irisfast.cli import main
from irisfast.video import Video

av = pytest.importorskip("av")

DRIFT = noisy(np.roll(picture(), step, 1) for step in range(40))
KINDS = [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "mpeg4"), ("a.avi", "mjpeg")]


def write(path, frames, codec="libx264", milliseconds=None, sound_seconds=0):
    options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, 25)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        encoder.gop_size, encoder.bit_rate, encoder.thread_count = 10, 2_000_000, 1
        encoder.time_base = Fraction(1, 1000 if milliseconds else 25)
        sound = file.add_stream("aac", 8000) if sound_seconds else None
        for pixels, stamp in zip(frames, milliseconds or range(len(frames)), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, format="gray")
            frame.pts, frame.time_base = stamp, encoder.time_base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((2, 8000 * sound_seconds), "f4"), "fltp", "stereo")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux([*sound.encode(silence), *sound.encode()])
    return path


def read_until_error(path, message):
    pictures = []
    with pytest.raises(irisfast.ImageError, match=message):
        pictures.extend(Video(path))
    return pictures


def run(*arguments):
    return CliRunner().invoke(main, ["track", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write(tmp_path_factory.mktemp("video") / "blink.mp4", blink())


def test_a_path_bytes_and_a_file_give_the_same_frames(clip):
    frames = list(irisfast.track(clip))
    assert (
        frames == list(irisfast.track(clip.read_bytes())) == list(irisfast.track(BytesIO(clip.read_bytes())))
    )
    assert [frame.index for frame in frames] == list(range(13))
    assert frames[0].eyes[0].pupil_diameter == pytest.approx(diameter(), abs=0.3)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_uneven_timestamps_are_kept_and_longer_sound_is_no_fault(tmp_path, name):
    stamps = [0, 40, 55, 300, 340, 900]
    path = write(tmp_path / name, DRIFT[:6], milliseconds=stamps, sound_seconds=2)
    assert np.diff([1000 * each.time for each in Video(path)]) == pytest.approx(np.diff(stamps))


def test_an_avi_with_b_frames_has_rising_times(tmp_path):
    times = [each.time for each in Video(write(tmp_path / "a.avi", DRIFT))]
    assert times == pytest.approx(np.arange(40) / 25)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda stored: np.rot90(stored, -1)),  # a phone held upright
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda stored: np.rot90(stored, 2)),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_frames_are_turned_as_a_player_shows_them(clip, matrix, shown):
    data = bytearray(clip.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    for turned, stored in zip(Video(BytesIO(data)), Video(clip), strict=True):
        np.testing.assert_array_equal(turned.grey, shown(stored.grey))


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_a_cut_off_video_gives_its_frames_and_then_an_error(tmp_path, name, codec):
    path = write(tmp_path / name, DRIFT, codec)
    whole = list(Video(path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    pictures = read_until_error(path, rf"{name}: cut off at .* of 1.60 s")
    assert 15 < len(pictures) < 35
    for each in pictures:
        np.testing.assert_array_equal(each.grey, whole[round(25 * each.time)].grey)


@pytest.mark.parametrize(("name", "codec"), KINDS[:3])
def test_damage_costs_only_the_frames_up_to_the_next_key_frame(tmp_path, name, codec):
    path = write(tmp_path / name, DRIFT, codec)
    whole, data = list(Video(path)), bytearray(path.read_bytes())
    with av.open(str(path)) as file:
        packet = [bytes(each) for each in file.demux()][14]
    start = data.index(packet)
    data[start : start + len(packet)] = b"\xff" * len(packet)
    path.write_bytes(data)
    pictures = read_until_error(path, "damaged")
    assert 28 <= len(pictures) < 40 and pictures[-1].number == 39
    for number, time, grey in pictures:
        assert time == whole[number].time and np.array_equal(grey, whole[number].grey)


def test_what_is_no_video_is_refused_by_name(tmp_path, clip):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video" * 50)
    for name, cause in ("empty.mp4", "empty"), ("text.mp4", "not a video"), ("gone.mp4", "No such file"):
        with pytest.raises(irisfast.ImageError, match=f"{name}: .*{cause}"):
            irisfast.track(tmp_path / name)


def test_a_playlist_in_the_guise_of_a_video_opens_no_other_file(tmp_path, clip, monkeypatch):
    monkeypatch.chdir(clip.parent)
    with pytest.raises(irisfast.ImageError):
        list(irisfast.track(f"ffconcat version 1.0\nfile {clip.name}\n".encode()))


def test_the_command_writes_rows_a_summary_and_a_plot(tmp_path, clip):
    result = run(clip, "--out", tmp_path / "new" / "trace.csv", "--plot", tmp_path / "trace.png")
    assert (
        result.exit_code == 0 and "13 frames, 1 eye" in result.output and "eye 0: 1 blink " in result.output
    )
    with (tmp_path / "new" / "trace.csv").open() as table:
        for row, frame in zip(csv.DictReader(table), irisfast.track(clip), strict=True):
            (eye,) = frame.eyes
            assert (int(row["frame"]), float(row["time"]), row["state"]) == (
                frame.index,
                frame.time,
                eye.state,
            )
            assert row["pupil_diameter"] == (str(round(eye.pupil_diameter, 3)) if eye.pupil_diameter else "")
            assert row["iris_x"] == (str(round(eye.iris.x, 3)) if eye.iris else "")
    with Image.open(tmp_path / "trace.png") as plot:
        red, _, blue = np.asarray(plot.convert("RGB"), int).T
    shaded = (blue - red > 10).mean(1) > 0.6
    assert 0.2 < shaded.mean() < 0.6 and shaded[len(shaded) // 2]


def test_the_command_keeps_the_rows_of_a_cut_off_video_and_fails(tmp_path):
    path = write(tmp_path / "a.mkv", DRIFT)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    result = run(path, "--out", tmp_path / "trace.csv", "--plot", tmp_path / "trace.svg")
    assert result.exit_code == 2 and "cut off" in result.output and (tmp_path / "trace.svg").exists()
    assert len((tmp_path / "trace.csv").read_text().splitlines()) > 15


def test_the_command_overwrites_neither_the_video_nor_earlier_results_by_mistake(tmp_path, clip):
    data, earlier = clip.read_bytes(), tmp_path / "trace.csv"
    earlier.write_text("earlier")
    assert "the video itself" in run(clip, "--out", clip).output
    assert "--plot must" in run(clip, "--out", earlier, "--plot", "trace.doc").output
    assert "No such file" in run(tmp_path / "gone.mp4", "--out", earlier).output
    assert (clip.read_bytes(), earlier.read_text()) == (data, "earlier")


@pytest.mark.parametrize("module", ["av", "matplotlib"])
def test_a_missing_extra_is_named(tmp_path, clip, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    result = run(clip, "--out", tmp_path / "trace.csv", "--plot", tmp_path / "trace.png")
    assert result.exit_code == 2 and "'video' extra" in result.output


def test_images_need_no_extra_and_a_file_names_it(clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert next(irisfast.track([picture()])).eyes
    with pytest.raises(ImportError, match="'video' extra"):
        irisfast.track(clip)
