"""The encoder, and templates as bytes."""

import hashlib
import pickle
import struct
import zlib
from dataclasses import asdict, replace

import numpy as np
import pytest
from irises import eye, noise, rendered, unpacked
from scipy import ndimage

from irisfast import ArgumentError, Ellipse, IrisNotFoundError, Template, compare, encode, quality, segment
from irisfast._core.codes import encode_iris, with_redundancy
from irisfast.recognition.codes import TemplateError


def fixed_input(side, stripes):
    """Made without floats or a random generator, so that it is the same everywhere."""
    grey = np.frombuffer(hashlib.shake_128(b"iris").digest(side * side), np.uint8).reshape(side, side)
    y, x = np.mgrid[:side, :side]
    labels = (y > side // 4 + (x - side // 2) ** 2 // side).astype(np.uint8)
    image = 60 + grey // 8 + stripes * (y // 3 % 2 + x // 5 % 2)
    pupil = Ellipse(0.51 * side, 0.48 * side, 0.17 * side, 0.15 * side, 0.4)
    return (
        image.astype(np.uint8),
        labels,
        pupil,
        Ellipse(0.5 * side, 0.5 * side, 0.52 * side, 0.44 * side, 0.1),
    )


@pytest.mark.parametrize(
    ("side", "stripes", "digest"),
    [(201, 0, "43c62ced15262a10"), (201, 30, "15d1f4996d3f17da"), (700, 0, "6b510b59062f52ce")],
)
def test_the_bits_of_encoder_1_never_change(isa, side, stripes, digest):
    """Stored templates depend on them. A change to the bits needs a new ENCODER, not new digests."""
    code = encode_iris(*fixed_input(side, stripes))
    assert hashlib.sha256(code).hexdigest()[:16] == digest
    assert with_redundancy(code, native=False) == code


def gabor_signs(image, seg):
    """The encoder's definition, in floating point."""
    turn = (np.arange(512) - 0.5) * np.pi / 256 - np.pi / 2

    def outline(e):
        own = e.rx * np.cos(turn - e.angle) + 1j * e.ry * np.sin(turn - e.angle)
        return e.x + 1j * e.y + own * np.exp(1j * e.angle)

    even = (np.arange(64)[:, None] + 0.5) / 64
    way = 0.015 + 0.885 * even * (0.6 + 0.4 * even)
    way -= ((seg.pupil.rx + seg.pupil.ry) / (seg.iris.rx + seg.iris.ry) - 0.42) * way * (1 - way)
    at = outline(seg.pupil) + way * (outline(seg.iris) - outline(seg.pupil))
    grey, clear = (
        ndimage.map_coordinates(1.0 * plane, [at.imag, at.real], order=order)
        .reshape(32, 2, 256, 2)
        .mean((1, 3))
        for plane, order in ((image, 1), (seg.mask & (image < 250), 0))
    )
    clear = 1.0 * (clear == 1)
    total, count = (ndimage.uniform_filter1d(each, 53, mode="wrap") for each in (grey * clear, clear))
    pattern = ndimage.convolve1d((grey - total / (count + 1e-9)) * clear, [1, 4, 1], axis=0, mode="constant")
    signs = []
    for row, line in enumerate(pattern):
        turns = np.arange(-6, 7) / (11 - 3 * row / 32)
        envelope, wave = np.exp(-0.5 * (turns / 0.19) ** 2), np.exp(2j * np.pi * turns)
        taps = envelope * (wave - np.average(wave, weights=envelope))
        signs.append(np.sign(ndimage.correlate1d(line, taps.imag if row % 2 else taps.real, mode="wrap")))
    usable = ndimage.convolve1d(clear.reshape(16, 2, 256).sum(1), np.ones(5), mode="wrap") >= 8
    return np.array(signs) * usable.repeat(2, 0)


@pytest.mark.parametrize(
    "changes", [{}, {"gaze": 0.5, "gaze_direction": 0.7, "dilation": 0.6, "upper_lid": 0.4}]
)
def test_the_bits_are_the_signs_of_gabor_responses(isa, changes):
    image, seg = eye(**changes).image, eye(**changes).truth
    ours, expected = unpacked(encode_iris(image, seg.labels, seg.pupil, seg.iris)), gabor_signs(image, seg)
    assert np.mean((ours != 0) == (expected != 0)) > 0.99
    assert np.mean((ours == expected)[ours * expected != 0]) > 0.98


def test_a_large_iris_is_shrunk_to_the_same_code(isa):
    small, k = eye(), 7
    pupil, iris = (
        Ellipse(k * e.x + 3, k * e.y + 3, k * e.rx, k * e.ry, e.angle)
        for e in (small.truth.pupil, small.truth.iris)
    )
    large = (plane.repeat(k, 0).repeat(k, 1) for plane in (small.image, small.truth.labels))
    agreement = unpacked(encode_iris(*large, pupil, iris)) * unpacked(rendered()._code)
    assert agreement.sum() > 0.7 * np.count_nonzero(agreement) > 3000


@pytest.mark.parametrize(
    "iris", [Ellipse(9e6, -9e6, 5, 5), Ellipse(80, 80, 1e7, 1e-3, 1), Ellipse(80, 80, 1e-3, 1e-3)]
)
def test_absurd_outlines_give_no_template(isa, iris):
    with pytest.raises(IrisNotFoundError):
        encode(eye().image, replace(eye().truth, iris=iris, pupil=iris))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: np.full_like(image, 90),
        lambda image: np.where(np.arange(150)[:, None] < 118, 255, image),  # burnt out, but for a sliver
        lambda image: 100 + 60 * np.sin(0.3 * np.add.outer(np.arange(150), np.arange(200))),
    ],
)
def test_too_little_pattern_is_an_error(spoil):
    with pytest.raises(IrisNotFoundError, match="too little") as caught:
        encode(spoil(eye().image).astype(np.uint8), eye().truth)
    assert caught.value.reason == "hidden"


def test_a_picture_is_segmented_if_need_be_and_must_show_an_eye():
    assert compare(encode(eye().image), rendered()).same
    with pytest.raises(IrisNotFoundError):
        encode(np.zeros((150, 200), np.uint8))
    with pytest.raises(ArgumentError, match="seg must be"):
        encode(eye().image, "neural")


@pytest.mark.parametrize("zoom", [1, 5])
def test_the_labels_of_the_box_give_what_those_of_the_image_do(isa, zoom):
    image = np.pad(eye().image, ((31, 9), (17, 40)), "edge").repeat(zoom, 0).repeat(zoom, 1)
    boxed = segment(image)
    found = encode(image, boxed), asdict(quality(image, boxed))
    assert boxed.region.labels.size < image.size / 2 and "labels" not in vars(boxed)
    whole = replace(boxed, labels=boxed.labels)
    assert found == (encode(image, whole), pytest.approx(asdict(quality(image, whole)), rel=0.01))


def test_a_template_survives_as_bytes():
    data = bytes(noise(0))
    assert len(data) == 1552 and data[:8] == b"IRFT\1\0\1\0"
    assert Template.from_bytes(data) == Template.from_bytes(memoryview(data)) == noise(0) != noise(1)
    assert {pickle.loads(pickle.dumps(noise(0)))} == {noise(0)}


def signed(code):
    return struct.pack("<4sHHI", b"IRFT", 1, 1, zlib.crc32(code)) + code


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not an irisfast template"),
        (lambda data: b"\x89PNG" + data[4:], "not an irisfast template"),
        (lambda data: data.hex(), "not from str"),
        (lambda data: data[:6], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data + b"\n", "too long"),
        (lambda data: data[:4] + b"\2" + data[5:], "format 2"),
        (lambda data: data[:6] + b"\2" + data[7:], "encoder 2"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "checksum"),
        (lambda data: signed(data[12:-4] + b"\1\0\0\0"), "cannot have made"),
        (lambda data: signed(bytes(1540)), "cannot have made"),
    ],
)
def test_other_bytes_are_refused_by_name(change, message):
    with pytest.raises(TemplateError, match=message):
        Template.from_bytes(change(bytes(noise(0))))
