"""The faults of the second paper's noisy session, added to eyes whose borders and upper lid are known."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# Lengths are in limbus radii.
BLUR = 0.06
REFLECTIONS, REFLECTION_RADII, REFLECTION_SOFTNESS = 4, (0.08, 0.22), 0.015
LID_ABOVE_PUPIL_CENTRE = 0.5  # in pupil radii
LASHES, LASH_LENGTHS, LASH_WIDTH = 40, (0.15, 0.5), 0.02


def blurred(image, sample, rng):
    return np.asarray(Image.fromarray(image).filter(ImageFilter.GaussianBlur(BLUR * sample.iris.radius)))


def with_reflections(image, sample, rng):
    """White ovals, on the pupil's border and on the limbus in turn."""
    radius = sample.iris.radius
    spots = Image.new("L", image.shape[::-1])
    for i in range(REFLECTIONS):
        centre = (sample.pupil, sample.iris)[i % 2].points(rng.uniform(0, 2 * np.pi, 1))[0]
        half = radius * rng.uniform(*REFLECTION_RADII, 2)
        ImageDraw.Draw(spots).ellipse([*(centre - half), *(centre + half)], 255)
    spots = spots.filter(ImageFilter.GaussianBlur(REFLECTION_SOFTNESS * radius))
    return np.maximum(image, np.asarray(spots))


def occluded(image, sample, rng):
    """The picture's own upper lid, slid down over the top of the pupil, with lashes drawn from it."""
    lid, pupil, radius = sample.upper_lid, sample.pupil, sample.iris.radius
    rows, columns = np.arange(image.shape[0]), np.arange(image.shape[1])

    def margin(x):
        return lid.y - np.sqrt(np.maximum(lid.radius**2 - (x - lid.x) ** 2, 0))

    drop = max(round(pupil.y - LID_ABOVE_PUPIL_CENTRE * pupil.radius - margin(pupil.x)), 0)
    covered = rows[:, None] < margin(columns) + drop
    picture = Image.fromarray(np.where(covered, image[(rows - drop).clip(0)], image))
    ink = int(np.percentile(image, 8))
    for x in sample.iris.x + radius * rng.uniform(-1.3, 1.3, LASHES):
        y, length = margin(x) + drop, radius * rng.uniform(*LASH_LENGTHS)
        lean = (x - pupil.x) / (2 * radius) + rng.normal(0, 0.2)
        ImageDraw.Draw(picture).line([x, y, x + lean * length, y + length], ink, round(LASH_WIDTH * radius))
    return np.asarray(picture)


def overexposed(image, sample, rng):
    return np.uint8((image * rng.uniform(1.3, 2.6)).clip(0, 255))


def noisy(image, sample, rng):
    """Dim, with noise in the pixels and in whole rows."""
    rows = rng.normal(0, rng.uniform(0, 10), (len(image) // 3 + 1, 1)).repeat(3, 0)[: len(image)]
    return np.uint8(rng.normal(image * rng.uniform(0.3, 1) + rows, rng.uniform(1, 10)).clip(0, 255))


def with_dark_iris(image, sample, rng):
    """The greys up to a little over the iris's are pressed together."""
    knee = min(np.percentile(image, rng.uniform(25, 60)) + 1, 250)
    return np.uint8(np.interp(np.arange(256), [0, knee, 255], [5, 5 + rng.uniform(0.25, 0.7) * knee, 255]))[
        image
    ]


FAULTS = {
    "Clean": (),
    "Blurred": (blurred,),
    "Reflections": (with_reflections,),
    "Occluded": (occluded,),
    "All three": (occluded, with_reflections, blurred),
}


def degrade(image, sample, faults, seed):
    for fault in faults:
        image = fault(image, sample, np.random.default_rng(seed))
    return image
