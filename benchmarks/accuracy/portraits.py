"""How many irises `segment_all` finds when faces are turned, shaded, crossed by hair and pasted into scenes.

python -m benchmarks.accuracy.portraits FACES SCENES

FACES is a set with a row for each iris, and SCENES a set of pictures with no eye.
"""

import cmath
from collections import defaultdict

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import irisfast
from benchmarks.accuracy.options import experiment_parser
from benchmarks.tables import as_markdown
from irisfast import Ellipse
from irisfast.datasets import read_samples
from irisfast.image import as_grey

SIZE = 2400, 1600
SPANS = 100, 70, 40  # the longer side over the iris's diameter
FOUND_WITHIN = 1 / 3  # of the iris radius


def portrait(face, irises, scene, span, rng):
    """A picture, and its irises as circles of equal area."""
    one, other = (complex(e.x, e.y) for e in irises)
    middle, apart = (one + other) / 2, abs(one - other)
    scale = SIZE[0] / span / 2 / irises[0].radius
    turn, squeeze = cmath.exp(1j * rng.uniform(-0.5, 0.5)), rng.uniform(0.65, 1)
    centre = complex(*(np.array(SIZE) * rng.uniform(0.25, 0.75, 2)))

    def to_face(point):
        upright = (point - centre) / turn / scale
        return middle + complex(upright.real / squeeze, upright.imag)

    origin, across, down = (to_face(point) for point in (0, 1, 1j))
    across, down = across - origin, down - origin
    affine = across.real, down.real, origin.real, across.imag, down.imag, origin.imag
    head = Image.new("L", face.size)
    x, y = middle.real, middle.imag
    ImageDraw.Draw(head).ellipse((x - 1.2 * apart, y - 1.5 * apart, x + 1.2 * apart, y + 2 * apart), 255)
    lit = _in_the_open(face, middle, apart, rng).filter(ImageFilter.GaussianBlur(0.4 / scale))
    picture = scene.resize(SIZE, Image.Resampling.BILINEAR)
    lit, head = (
        each.transform(SIZE, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
        for each in (lit, head)
    )
    picture.paste(lit, mask=head)

    def placed(e):
        point = centre + complex((e.x - x) * squeeze, e.y - y) * scale * turn
        return Ellipse(point.real - 0.5, point.imag - 0.5, *[e.radius * scale * squeeze**0.5] * 2)

    return np.asarray(picture), [placed(e) for e in irises]


def _in_the_open(face, middle, apart, rng):
    """With a hard shadow over part of it, and loose hair."""
    shadow = Image.new("L", face.size, 255)
    corner = middle + apart * complex(*rng.normal(0, 0.4, 2))
    direction = cmath.exp(2j * np.pi * rng.random())
    half_plane = [corner + 9 * apart * direction * z for z in (1, -1, -1 + 1j, 1 + 1j)]
    ImageDraw.Draw(shadow).polygon([(z.real, z.imag) for z in half_plane], int(rng.uniform(70, 220)))
    shaded = Image.fromarray((np.asarray(face) * (np.asarray(shadow) / 255)).astype(np.uint8))
    ink = int(rng.uniform(10, 160))
    for _ in range(rng.integers(25)):
        start = middle + apart * complex(rng.normal(0, 0.7), -1.2)
        end = start + apart * complex(rng.normal(0, 0.5), rng.uniform(0.7, 2))
        ImageDraw.Draw(shaded).line((start.real, start.imag, end.real, end.imag), ink, 2)
    return shaded


def portraits(faces, scenes, split, span):
    irises = defaultdict(list)
    for sample in read_samples(faces, split=split):
        irises[sample.image].append(sample.iris)
    grounds, rng = read_samples(scenes, split=split), np.random.default_rng(span)
    for path, pair in irises.items():
        face, scene = (Image.fromarray(as_grey(each)) for each in (path, rng.choice(grounds).image))
        yield portrait(face, pair, scene, span, rng)


def main():
    parser = experiment_parser(__doc__)
    parser.add_argument("faces")
    parser.add_argument("scenes")
    parser.add_argument("--model")
    options = parser.parse_args()
    table = [["The iris spans", "Irises", "Found, %", "False eyes in 100 pictures"]]
    for span in SPANS:
        found, false = [], []
        for picture, truth in portraits(options.faces, options.scenes, options.split, span):
            eyes = [eye.iris for eye in irisfast.segment_all(picture, model=options.model)]
            found += [any(e.distance(true) <= FOUND_WITHIN * true.radius for e in eyes) for true in truth]
            false.append(sum(all(e.distance(true) > true.radius for true in truth) for e in eyes))
        table.append(
            [f"1/{span}", str(len(found)), f"{100 * np.mean(found):.0f}", f"{100 * np.mean(false):.0f}"]
        )
    print(as_markdown(table))


if __name__ == "__main__":
    main()
