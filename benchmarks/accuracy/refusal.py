"""The share of pictures with no open eye that each method refuses, by kind of picture.

python -m benchmarks.accuracy.refusal "$IRISFAST_EYES"

Without a folder of real eyes, the skin and brow crops come from rendered ones.
"""

import io
import itertools
import string
from pathlib import Path

import numpy as np
import skimage.data
import sklearn.datasets
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import irisfast
from benchmarks.accuracy.options import experiment_parser
from irisfast import kernels
from irisfast.datasets import read_samples
from irisfast.image import as_grey
from irisfast.methods import BASELINES, METHODS
from irisfast.synthetic import random_scene, render

FRAMES = (320, 240), (320, 280), (640, 480), (200, 200), (240, 320)
# Those that need no download, less the astronaut and the cat, whose eyes are open.
PHOTOGRAPHS = [
    "brick",
    "camera",
    "cell",
    "clock",
    "coffee",
    "coins",
    "grass",
    "gravel",
    "hubble_deep_field",
    "immunohistochemistry",
    "microaneurysms",
    "moon",
    "page",
    "retina",
    "rocket",
]
LEAST_CROP = 48  # pixels


def frame(rng):
    return FRAMES[rng.integers(len(FRAMES))]


def photographed(rng, picture):
    """Half of the drawings stay clean, and half get a camera's blur, noise and compression."""
    if rng.random() < 0.5:
        return np.asarray(picture)
    blurred = np.asarray(picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 2))))
    noisy = np.uint8(rng.normal(blurred, rng.uniform(0.5, 6)).clip(0, 255))
    file = io.BytesIO()
    Image.fromarray(noisy).save(file, "JPEG", quality=int(rng.integers(60, 96)))
    return np.asarray(Image.open(file))


def crop(rng, image, least_share):
    """A random part of the image, scaled to a usual frame half of the time."""
    width, height = frame(rng)
    scale = min(image.shape[1] / width, image.shape[0] / height) * rng.uniform(least_share, 1)
    columns, rows = int(width * scale), int(height * scale)
    left, top = rng.integers(image.shape[1] - columns + 1), rng.integers(image.shape[0] - rows + 1)
    part = image[top : top + rows, left : left + columns]
    if min(rows, columns) >= LEAST_CROP and rng.random() < 0.5:
        return part
    return np.asarray(Image.fromarray(part).resize((width, height), Image.Resampling.BICUBIC))


def face_and_iris_rows(rng, sets):
    """A picture of an eye, and the first and last row of its iris."""
    if sets:
        samples = sets[rng.integers(len(sets))]
        sample = samples[rng.integers(len(samples))]
        image, iris = as_grey(sample.image), sample.iris
        if iris is None and sample.mask and sample.mask_kind != "pupil":
            rows = np.flatnonzero(sample.read_mask().any(1))
            return (image, rows[0], rows[-1]) if rows.size else (image, 0, len(image))
        iris = iris or kernels.locate_eye(image)[1]
    else:
        eye = render(random_scene(rng, closure=0, width=320, height=320, iris_radius=40))
        image, iris = as_grey(eye.image), eye.truth.iris
    return image, iris.y - iris.extents[1], iris.y + iris.extents[1]


def beside_the_eye(rng, sets, above):
    for tries in itertools.count():
        # Sets framed too tightly to give a crop fall back on rendered eyes.
        image, top, bottom = face_and_iris_rows(rng, sets if tries < 100 else [])
        margin = (bottom - top) / 8
        band = image[: max(int(top - margin), 0)] if above else image[int(bottom + margin) :]
        if len(band) >= LEAST_CROP:
            return band if rng.random() < 0.2 else crop(rng, band, 0.8)


def closed_eye(rng, _):
    width, height = frame(rng)
    return render(random_scene(rng, closure=1, width=min(width, 320), height=min(height, 280))).image


def noise(rng, _):
    size = frame(rng)
    grain = rng.choice([1, 1, 2, 4, 10, 30])
    shape = size[1] // grain, size[0] // grain
    if rng.random() < 0.3:
        values = rng.uniform(0, 255, shape)
    else:
        values = rng.normal(rng.uniform(20, 220), rng.uniform(1, 50), shape)
    return np.asarray(Image.fromarray(np.uint8(values.clip(0, 255))).resize(size, Image.Resampling.BICUBIC))


def text(rng, _):
    size = frame(rng)
    ink, paper = int(rng.integers(0, 90)), int(rng.integers(160, 256))
    if rng.random() < 0.25:
        ink, paper = paper, ink
    picture = Image.new("L", size, paper)
    height = int(np.exp(rng.uniform(np.log(10), np.log(160))))
    font, letters = ImageFont.load_default(height), list(string.ascii_letters + string.digits + "     .,@")
    for top in range(0, size[1], int(height * 1.2)):
        line = "".join(rng.choice(letters, 3 * size[0] // height))
        ImageDraw.Draw(picture).text((-int(rng.integers(height)), top), line, fill=ink, font=font)
    return photographed(rng, picture)


def discs(rng, _):
    """One disc, one inside another as in a diagram of an eye, or several."""
    size = frame(rng)
    dark, middle, light = sorted(rng.choice(np.arange(0, 256, 15), 3, replace=False).tolist())
    picture = Image.new("L", size, light)
    draw, layout = ImageDraw.Draw(picture), rng.choice(["one", "nested", "several"])
    for _ in range(rng.integers(2, 9) if layout == "several" else 1):
        centre, radius = rng.uniform(0.25, 0.75, 2) * size, rng.uniform(0.05, 0.35) * min(size)
        draw.circle(centre.tolist(), radius, fill=int(rng.integers(256)) if layout == "several" else middle)
        if layout == "nested":
            draw.circle(centre.tolist(), radius * rng.uniform(0.25, 0.6), fill=dark)
    return photographed(rng, picture)


def photographs():
    images = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
    images += [skimage.data.stereo_motorcycle()[0], *sklearn.datasets.load_sample_images().images]
    return lambda rng, _: crop(rng, images[rng.integers(len(images))], 0.3)


def pictures_without_eyes(data: Path | None, each=150, split="val", seed=0):
    """Yields (kind, image): `each` pictures of each of seven kinds."""
    samples = read_samples(data, split=split) if data else []
    sets = [list(group) for _, group in itertools.groupby(samples, lambda sample: sample.set_name)]
    makers = {
        "skin": lambda rng, sets: beside_the_eye(rng, sets, above=False),
        "brow": lambda rng, sets: beside_the_eye(rng, sets, above=True),
        "closed": closed_eye,
        "noise": noise,
        "text": text,
        "discs": discs,
        "photo": photographs(),
    }
    for number, (kind, make) in enumerate(makers.items()):
        rng = np.random.default_rng([seed, number])
        for _ in range(each):
            yield kind, make(rng, sets)


def refuses(image, method, model=None):
    try:
        irisfast.segment(image, method, model)
    except irisfast.IrisNotFoundError:
        return True
    return False


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--method", action="append", choices=METHODS, help="may be repeated; default: all")
    parser.add_argument("--model", help="for a single method")
    parser.add_argument("--each", type=int, default=150, help="pictures of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the pictures that were not refused")
    options = parser.parse_args()

    refused = {method: {} for method in options.method or [name for name in METHODS if name not in BASELINES]}
    pictures = pictures_without_eyes(options.data, options.each, options.split, options.seed)
    for number, (kind, image) in enumerate(pictures):
        for method, by_kind in refused.items():
            by_kind.setdefault(kind, []).append(refuses(image, method, options.model))
            if options.keep and not by_kind[kind][-1]:
                options.keep.mkdir(parents=True, exist_ok=True)
                Image.fromarray(image).save(options.keep / f"{method}-{kind}-{number}.png")
    kinds = list(next(iter(refused.values())))
    print(f"% refused of {len(kinds) * options.each} pictures")
    print(f"{'':10}" + "".join(f"{kind:>8}" for kind in (*kinds, "all")))
    for method, by_kind in refused.items():
        shares = [100 * np.mean(answers) for answers in by_kind.values()]
        print(f"{method:10}" + "".join(f"{share:8.1f}" for share in (*shares, np.mean(shares))))


if __name__ == "__main__":
    main()
