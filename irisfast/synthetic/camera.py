"""From the lit face to the pixels that a camera stores."""

import io

import numpy as np
from PIL import Image, ImageFilter

from irisfast.arrays import Bytes, Mask
from irisfast.synthetic.fields import Field, blend, pigment, soft_step, step
from irisfast.synthetic.layout import Layout
from irisfast.synthetic.scene import Scene

HAZE_LEVEL = 190
MAX_GAIN = 1.25  # how far exposure makes up for an iris that lies off the light's axis
PAINTED_LIDS = 128
PAINTED_SCLERA = 200


def light(canvas: Field, scene: Scene, layout: Layout, rng: np.random.Generator) -> None:
    """Let the light fall off away from a point near the eye, and end the face."""
    reach = rng.uniform(2.5, 5.5)
    x, y = (layout.x - rng.normal(0, 1.2)) / reach, (layout.y - rng.normal(0, 0.8)) / reach
    falloff = 1 + 2 * scene.uneven_light * (x * x + y * y)
    at_iris = falloff[np.abs(layout.y).argmin(), np.abs(layout.x).argmin()]
    canvas *= min(at_iris, MAX_GAIN) / falloff
    if scene.face_edge:
        outwards = -scene.nose_side * (layout.x - layout.middle_x) + rng.normal(0, 0.2) * layout.y
        beyond = outwards + 0.04 * layout.y**2 - layout.half_width - rng.uniform(0.7, 2)
        level = rng.uniform(0, 40) if rng.random() < 0.8 else rng.uniform(100, 255)
        blend(canvas, level, soft_step(beyond, rng.uniform(0.05, 0.9)))


def expose(canvas: Field, scene: Scene, rng: np.random.Generator) -> Bytes:
    """Haze, colour cast, blur and sensor noise. Returns HxWxC."""
    canvas = canvas * (1 - scene.haze) + HAZE_LEVEL * scene.haze
    canvas *= pigment(scene.exposure, scene.light_tint, scene.colour)
    planes = _quantise(canvas)
    if scene.blur > 0:
        lens = ImageFilter.GaussianBlur(scene.blur)
        planes = np.stack([np.asarray(Image.fromarray(plane).filter(lens)) for plane in planes])
    if scene.noise > 0:
        planes = _quantise(planes + scene.noise * rng.standard_normal(planes.shape[1:], np.float32))
    return np.stack(list(planes), axis=-1)


def paint_flat(pixels: Bytes, layout: Layout, opening: Mask, rng: np.random.Generator) -> Bytes:
    """Paint over the lids and the sclera. Encoders differ in how much they leave around the limbus."""
    margin = max(rng.uniform(-0.08, 0.14), 0)
    transition = rng.uniform(1, 5) / layout.radius
    from_limbus = np.hypot(*layout.limbus.coordinates(layout.x, layout.y)) - 1
    canvas = np.moveaxis(pixels, -1, 0).astype(np.float32)
    blend(canvas, PAINTED_SCLERA, step(from_limbus - margin, transition))
    blend(
        canvas, PAINTED_LIDS, step(layout.outside, transition) if opening.any() else np.ones_like(from_limbus)
    )
    return np.stack(list(_quantise(canvas)), axis=-1)


def store(pixels: Bytes, scene: Scene) -> Bytes:
    """Compress as the scene asks. Returns HxW, or HxWx3 in colour."""
    pixels = pixels if scene.colour else pixels[..., 0]
    if scene.jpeg_quality is None:
        return pixels
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=scene.jpeg_quality)
    return np.array(Image.open(file))


def _quantise(values: Field) -> Bytes:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)
