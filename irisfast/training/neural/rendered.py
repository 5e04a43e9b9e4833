"""Examples that are drawn, for what the real sets lack: hard eyes, closed eyes and no eye at all."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from irisfast._core.labels import BACKGROUND, PUPIL, SPECULAR
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.image import as_grey
from irisfast.models.network import CLOSED, NO_EYE
from irisfast.shapes import Ellipse
from irisfast.synthetic import Scene, render, varied_scene
from irisfast.training.neural.cameras import spread_by
from irisfast.training.neural.examples import (
    TILE,
    TILE_RADIUS,
    Example,
    Truth,
    circle,
    ellipse_depth,
    fringe,
    make_example,
)
from irisfast.training.neural.labelled import no_eye_example

CLOSED_SHARE = 0.1
FACE_IRIS_RADIUS = 10
# Between these shares of the iris in view, either verdict is fair.
SHUT_BELOW, OPEN_ABOVE = 0.03, 0.1


def rendered_example(rng: np.random.Generator, wide: bool, tight: bool = True) -> Example:
    """A close view for the segmenter, or a `wide` one with the eye's surroundings for the locator.

    A `tight` mask is for training beside real ones, which leave out all of the iris's blurred rim.
    """
    while True:
        closure = rng.choice([0, rng.uniform(0, 0.5)], p=[0.85, 0.15])
        if rng.random() < CLOSED_SHARE:
            closure = min(rng.uniform(0.75, 1.3), 1)
        view = {"width": TILE, "height": TILE, "iris_radius": TILE_RADIUS, "centre": (TILE / 2, TILE / 2)}
        if wide:
            view = {"width": 192, "height": 144, "iris_radius": 19 * spread_by(rng, 2.4)}
        scene = varied_scene(rng, closure=float(closure), **view)
        eye = render(scene)
        grey, truth = as_grey(eye.image), eye.truth
        in_view = truth.visible.sum() / (np.pi * truth.iris.radius**2) if truth else 0
        shows_pupil = truth is not None and bool((truth.labels == PUPIL).any())
        if truth is None or in_view < (SHUT_BELOW if shows_pupil else OPEN_ABOVE * 1.5):
            assert scene.centre is not None
            place = circle(scene.centre[0], scene.centre[1] + scene.iris_radius / 2, scene.iris_radius)
            return make_example(grey, place, Truth(), CLOSED)
        if in_view > OPEN_ABOVE and shows_pupil:
            visible = truth.labels != BACKGROUND
            known = Truth(
                pupil=truth.pupil,
                limbus=truth.iris,
                visible=visible & _clear_of_lids(eye.opening, rng) & _inside_rim(truth.iris, scene, tight),
                opening=eye.opening,
                lashes=fringe(eye.lashes, scene.iris_radius),
                glints=truth.labels == SPECULAR,
                cover_known=visible & (truth.labels != PUPIL),
            )
            return make_example(
                grey, circle(truth.iris.x, truth.iris.y, max(truth.iris.rx, truth.iris.ry)), known
            )


def _clear_of_lids(opening: Mask, rng: np.random.Generator) -> Mask:
    """People who label irises leave out the row under the upper lid, and the tears along the lower one."""
    clear: Mask = opening & np.roll(opening, 1, 0) & np.roll(opening, -int(rng.integers(1, 3)), 0)
    return clear


def _inside_rim(limbus: Ellipse, scene: Scene, tight: bool) -> Mask:
    """A bright sclera spills over the rim of a dark iris, and hardly over that of a light one."""
    rim = float(np.interp(scene.iris_level / scene.sclera_level, (0.6, 0.75), (1, 0)))
    if tight:
        rim = max(1, 0.25 * scene.limbus_softness * scene.iris_radius + 0.5 * scene.blur)
    inside: Mask = ellipse_depth(limbus, (scene.height, scene.width)) > rim
    return inside


def face_example(rng: np.random.Generator) -> Example:
    """A rough face: a rendered eye and its mirror image, over a nose and a mouth, under hair."""
    radius = FACE_IRIS_RADIUS
    half = round(radius * rng.uniform(4.6, 6))  # from the nose to an eye
    view = {"width": 2 * half, "height": 9 * radius, "iris_radius": radius, "centre": (half, 5.0 * radius)}
    scene = varied_scene(
        rng,
        **view,
        closure=0,
        roll=rng.normal(0, 0.08),
        nose_side=1,
        colour=True,
        painted=False,
        face_edge=False,
        blur=0.5,
    )
    eye = as_grey(render(scene).image)
    eyes = np.hstack([eye, eye[:, ::-1]]).astype(np.float32)
    skin = float(np.median(eyes[-radius:]))

    side = 9 * half
    top, left = round(3.8 * half - 5 * radius), (side - 4 * half) // 2
    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]) / (1.5 * radius) for n in eyes.shape)
    face = np.full((side, side), skin, np.float32)
    face[top : top + len(eyes), left : left + 4 * half] += np.minimum(rows[:, None], columns).clip(0, 1) * (
        eyes - skin
    )
    middle = left + 2 * half - 0.5
    y, x = (np.arange(side)[:, None] - 3.8 * half) / half, (np.arange(side) - middle) / half
    face *= _nose(x, y - rng.uniform(1.2, 1.6), rng) * _mouth(x, y - rng.uniform(2, 2.5), rng)
    hairline = np.hypot(x / rng.uniform(1.9, 2.4), (y - 0.7) / rng.uniform(2.2, 3.3)) + 0.03 * (
        _clouds(rng, side) / 40.0 - 3
    )
    face += (8 * (hairline - 1)).clip(0, 1) * (_clouds(rng, side) * rng.uniform(0.1, 1) - face)
    first, second = (circle(middle + sign * (half - 0.5), top + 5 * radius, radius) for sign in (-1, 1))
    return make_example(face.clip(0, 255).astype(np.uint8), first, Truth(), others=(second,))


def _spot(x: Doubles, y: Doubles, sharpness: float) -> Doubles:
    """One within the unit circle, and zero outside it."""
    spot: Doubles = 0.5 - 0.5 * np.tanh(sharpness * (np.hypot(x, y) - 1))
    return spot


def _nose(x: Doubles, y: Doubles, rng: np.random.Generator) -> Doubles:
    """The shade that it casts. A unit is half the distance between the eyes."""
    across, lean = abs(x - rng.normal(0, 0.08)) - rng.uniform(0.2, 0.35), rng.normal(0, 0.5)
    width = rng.uniform(0.09, 0.18)
    nostrils = _spot(
        across / width, (y + lean * across) / (width * rng.uniform(0.35, 1.1)), rng.uniform(1.5, 6)
    )
    wings = _spot(across / 0.35, (y + 0.08) / 0.3, 5) - _spot(across / 0.28, (y + 0.1) / 0.25, 3)
    shade: Doubles = (1 - rng.uniform(0.4, 0.95) * nostrils) * (1 - rng.uniform(0, 0.7) * wings)
    return shade


def _mouth(x: Doubles, y: Doubles, rng: np.random.Generator) -> Doubles:
    width, curved = rng.uniform(0.65, 1), y + rng.uniform(-0.05, 0.3) * x * x
    lips, gap = (_spot(x / width, curved / height, 5) for height in (0.28, rng.uniform(0.03, 0.15)))
    shade: Doubles = (1 - rng.uniform(0.05, 0.35) * lips) * (1 - rng.uniform(-0.5, 0.9) * gap)
    return shade


def nostril_example(rng: np.random.Generator) -> Example:
    """A dark, round hole in skin, which is the commonest thing to be taken for a pupil."""
    axis = (np.arange(TILE) - TILE / 2) / TILE * rng.uniform(0.5, 1.6)
    shade = _nose(axis + rng.uniform(0, 0.3), axis[:, None], rng)
    skin = rng.uniform(80, 240) * (
        1 + sum(rng.uniform(0, 0.25) * (_clouds(rng, TILE) / 128 - 1) for _ in range(2))
    )
    return no_eye_example((skin * shade).clip(0, 255).astype(np.uint8), rng)


def clutter_example(rng: np.random.Generator) -> Example:
    """Overlapping shapes of all sizes, which have the statistics of photographs; or print; or noise.

    Half of them hold something round where the segmenter looks, since the locator picks such spots.
    """
    side = TILE
    picture = Image.fromarray(_clouds(rng, side))
    style = rng.integers(4)
    if style == 0:
        _draw_print(picture, rng)
    elif style < 3:
        _draw_leaves(picture, rng)
    x, y = rng.uniform(0.35, 0.65, 2) * side
    place = circle(x, y, side * rng.uniform(0.08, 0.3))
    has_disc = rng.random() < 0.5
    if has_disc:
        radius, squeeze = place.rx, rng.choice([1, rng.uniform(0.6, 1)])
        radius *= rng.choice([1, rng.uniform(0.25, 1)])  # some are the size of a pupil
        for _ in range(rng.integers(1, 4)):
            box = x - radius, y - radius * squeeze, x + radius, y + radius * squeeze
            ImageDraw.Draw(picture).ellipse(box, int(rng.integers(256) * rng.uniform(0.3, 1)))
            radius *= rng.uniform(0.25, 0.8)
            x, y = rng.normal((x, y), 0.1 * radius)
    pixels: Doubles = np.asarray(picture) + rng.uniform(0, 0.5) ** 2 * (_clouds(rng, side) - 128.0)
    grey = pixels.clip(0, 255).astype(np.uint8)
    return make_example(grey, place, Truth(), NO_EYE) if has_disc else no_eye_example(grey, rng)


def _clouds(rng: np.random.Generator, side: int) -> Bytes:
    """Noise from white to very smooth, sometimes streaked or flat."""
    fy, fx = np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)
    frequency = np.hypot(fx * np.exp(rng.normal(0, 0.7)), fy + fx * rng.normal(0, 0.5)) + 1 / side
    spectrum = np.exp(2j * np.pi * rng.random(frequency.shape)) / frequency ** rng.uniform(0, 2.5)
    field = np.fft.irfft2(spectrum, (side, side))
    contrast = rng.choice([0, rng.uniform(3, 60)], p=[0.2, 0.8])
    clouds: Bytes = (rng.uniform(50, 230) + contrast * field / field.std()).clip(0, 255).astype(np.uint8)
    return clouds


def _draw_leaves(picture: Image.Image, rng: np.random.Generator) -> None:
    side = picture.width
    for _ in range(int(np.exp(rng.uniform(1, 5.5)))):
        size = int(min(4 / rng.random() ** 0.8, side)) + 2
        stencil = Image.new("L", (size, size))
        draw, points = ImageDraw.Draw(stencil), (size * rng.random(8)).tolist()
        match rng.integers(4):
            case 0:
                draw.ellipse((0, 0, size - 1, (size - 1) * rng.uniform(0.4, 1)), 255)
            case 1:
                draw.polygon(points, 255)
            case 2:
                start, end = sorted(rng.uniform(0, 360, 2))
                draw.arc((0, 0, size, size), start, end, 255, int(rng.integers(1, 6)))
            case _:
                draw.line(points[:4], 255, int(rng.integers(1, 6)))
        shade = (
            rng.uniform(0, 255)
            + rng.normal(0, 25) * np.linspace(-1, 1, size)
            + rng.normal(0, 3, (size, size))
        )
        leaf = Image.fromarray(np.rot90(shade.clip(0, 255).astype(np.uint8), int(rng.integers(4))))
        left, top = rng.integers(side, size=2) - size // 2
        picture.paste(leaf, (int(left), int(top)), stencil)


def _draw_print(picture: Image.Image, rng: np.random.Generator) -> None:
    size = int(np.exp(rng.uniform(np.log(8), np.log(150))))
    font, ink = ImageFont.load_default(size), int(rng.choice([0, 40, 255]))
    for top in range(0, picture.height, int(size * 1.2)):
        line = "".join(map(chr, rng.integers(32, 127, 2 * picture.width // size + 1)))
        ImageDraw.Draw(picture).text((0, top), line, ink, font, stroke_width=size // 30)
