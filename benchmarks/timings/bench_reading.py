"""Reading images."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.timings.inputs import USUAL, eyes
from irisfast.image import as_grey


def close(ours, theirs):
    assert np.abs(ours.astype(int) - theirs).mean() < 1


def encoded(grey, format, mode):
    Image.fromarray(grey).convert(mode).save(file := io.BytesIO(), format)
    return file.getvalue()


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "TIFF"])
def test_bytes_to_grey(race, format, mode):
    race(
        f"{format} bytes in {'grey' if mode == 'L' else 'colour'} to grey, {USUAL}",
        as_grey,
        [encoded(grey, format, mode) for grey in eyes()[:8]],
        peer=("cv2.imdecode", lambda data: cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)),
        check=close,
        in_process=False,
    )


def test_deep_array_to_grey(race):
    race(
        f"10-bit array to grey, {USUAL}",
        as_grey,
        [grey.astype(np.uint16) * 4 for grey in eyes()],
        peer=("cv2.normalize", lambda words: cv2.normalize(words, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)),
    )
