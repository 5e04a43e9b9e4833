"""Each target takes bytes, and returns whether its input was accepted. Anything but a clear refusal fails."""

import io
import pickle
import tempfile
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

import irisfast
from fuzzing.arguments import KERNELS, Arguments
from fuzzing.choices import WILD_FLOATS, WILD_INTEGERS, Choices
from fuzzing.files import image_file as image_file
from fuzzing.files import iso_record as iso_record
from fuzzing.files import spoil_bytes
from fuzzing.templates import template as template
from irisfast import ArgumentError, ImageError, IrisNotFoundError, ModelError, kernels
from irisfast._core import simd
from irisfast.exports import FORMATS, export_files
from irisfast.methods import METHODS
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render

TRAINED = [name for name, method in METHODS.items() if method.trained]
IMAGE_SIDES = (120, 160, 16, 17, 31, 33, 64, 97, 255, 700)


@cache
def eye():
    return render(Scene(width=160, height=120, iris_radius=36)).image


@contextmanager
def any_instruction_set(choices):
    before = simd.active()
    simd.use(choices.pick(simd.supported()))
    try:
        yield
    finally:
        simd.use(before)


def kernel(data, name=None):
    choices = Choices(data)
    name = name or choices.pick(KERNELS)
    arguments = Arguments(name, choices).draw()
    plain = {
        key: value.copy() if isinstance(value, np.ndarray) else value for key, value in arguments.items()
    }
    with any_instruction_set(choices), np.errstate(over="ignore"):
        try:
            result = getattr(kernels, name)(**arguments)
        except ArgumentError:
            return False
        except TypeError as error:  # pybind11's answer to an integer that its C++ type cannot hold
            assert "incompatible" in str(error)
            return False
        # Neither strides nor the contents of fresh memory may show in the result.
        np.testing.assert_equal(contents(getattr(kernels, name)(**plain)), contents(result))
    np.testing.assert_equal(arguments, plain)
    return True


def contents(result):
    if not isinstance(result, kernels.EyeLevels):
        return result
    return [getattr(result, name) for name in dir(result) if not name.startswith("_")]


def method(data, name=None):
    choices = Choices(data)
    chosen = METHODS[name or choices.pick(list(METHODS))]
    image = picture(choices)
    with any_instruction_set(choices):
        try:
            seg = irisfast.segment(image, parameter(choices, chosen) if choices.byte() % 2 else chosen)
        except (ArgumentError, ImageError, IrisNotFoundError):
            return False
        check_result(seg, image)
        assert 0 <= irisfast.quality(image, seg).score <= 100
        export_files(choices.pick(FORMATS), image, seg)
        seg.overlay(image)
    return True


def parameter(choices, default):
    if is_dataclass(default):
        return replace(
            default, **{f.name: parameter(choices, getattr(default, f.name)) for f in fields(default)}
        )
    if type(default) not in (int, float) or not choices.is_wild():
        return default
    return choices.pick(WILD_INTEGERS[:-1] if isinstance(default, int) else WILD_FLOATS)


def picture(choices):
    """An eye that is stretched, cut or spoiled, or else a pattern, in any depth and layout."""
    size = choices.pick(IMAGE_SIDES), choices.pick(IMAGE_SIDES)
    left, top = choices.byte() % 100, choices.byte() % 80
    grey = choices.pick(
        (
            eye,
            lambda: np.asarray(Image.fromarray(eye()).resize(size)),
            lambda: eye()[top:, left:],
            lambda: eye()[: top + 40, : left + 60],
            lambda: np.pad(eye(), [(top, 0), (0, 5 * left)], constant_values=choices.byte()),
            lambda: eye() // choices.pick((2, 16, 64)) * choices.pick((1, 2)),
            lambda: np.where(Choices([0, 0, 0, left, top]).array(eye().shape, np.uint8, 0, 1.05), 255, eye()),
            lambda: choices.array(size, np.uint8, 0, 255),
        )
    )()
    convert = choices.pick(
        (np.asarray, lambda g: g / 255, lambda g: g.astype(">u2") * 4, lambda g: np.dstack([g] * 4))
    )
    return choices.lay_out(convert(grey))


def check_result(seg, image):
    assert seg.labels.shape == image.shape[:2]
    assert seg.labels.max() <= 4
    assert 0 <= seg.confidence <= 1
    shapes = (seg.pupil, seg.iris, seg.eyelids.upper, seg.eyelids.lower)
    assert np.isfinite([value for shape in shapes for value in vars(shape).values()]).all()
    assert 0 < seg.pupil.radius < seg.iris.radius
    assert pickle.loads(pickle.dumps(seg)).iris == seg.iris


def model_file(data, name=None):
    """A shipped model with damaged arrays, or damaged bytes, read from a file and used."""
    choices = Choices(data)
    original = shipped_model(name or choices.pick(TRAINED))
    arrays = {"format_version": np.array(1), "method": np.array(original.method), **original.arrays}
    for _ in range(choices.byte() % 3):
        key = choices.pick(sorted(arrays))
        arrays[key] = spoil_array(choices, arrays[key])
    if choices.is_wild():
        del arrays[choices.pick(sorted(arrays))]
    np.savez(file := io.BytesIO(), **arrays)
    content = spoil_bytes(choices, file.getvalue()) if choices.is_wild() else file.getvalue()
    with any_instruction_set(choices), saved(content) as path:
        try:
            check_result(irisfast.segment(eye(), model=path), eye())
        except (ModelError, IrisNotFoundError):
            return False
    return True


def spoil_array(choices, array):
    way = choices.byte() % 6
    if way == 0 or array.dtype.kind not in "fiu" or not array.size:
        return choices.pick(
            (array[None], array.ravel(), array.T, array.astype("S3"), np.zeros(array.shape, np.int8))
        )
    if way == 1 and array.ndim:
        axis = choices.byte() % array.ndim
        return array.take(np.arange(choices.pick((0, 1, 3, array.shape[axis] + 1))), axis, mode="wrap")
    spoiled = array.copy()
    where = slice(None) if way == 2 else (choices.byte() * 256 + choices.byte()) % array.size
    with np.errstate(all="ignore"):
        value = choices.pick(WILD_FLOATS if array.dtype.kind == "f" else (*WILD_INTEGERS, 3, 4, 7, 16, 100))
        spoiled.reshape(-1)[where] = np.array(value).astype(array.dtype)
    return spoiled


@contextmanager
def saved(content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_bytes(content)
        yield path
