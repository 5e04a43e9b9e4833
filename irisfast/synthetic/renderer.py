"""Paints a scene layer by layer, and reads the truth off the same layers."""

from dataclasses import dataclass

import numpy as np

from irisfast._core.labels import EYELASH, IRIS, PUPIL, SPECULAR
from irisfast.arrays import Bytes, Mask
from irisfast.results import Segmentation
from irisfast.synthetic import camera
from irisfast.synthetic.eyeball import paint_eyeball
from irisfast.synthetic.fields import blend, bump, defocus, smooth_noise, soften, step
from irisfast.synthetic.hair import hair_coverage
from irisfast.synthetic.layout import Layout
from irisfast.synthetic.reflections import eye_reflections, lens_glare, paint_frames
from irisfast.synthetic.scene import Scene
from irisfast.synthetic.skin import paint_skin

REFLECTION_LEVEL = 290.0  # past white, so that the core of a glint saturates
BURNT_LEVEL = 250
# A lash or a reflection spoils a pixel from this opacity on.
LASH_OPACITY = 0.35
REFLECTION_OPACITY = 0.3


@dataclass(frozen=True, eq=False)
class RenderedEye:
    """A picture with its exact truth."""

    image: Bytes
    """HxW, or HxWx3 RGB for a scene in colour."""
    truth: Segmentation | None
    """None where no iris is in view, as in a closed eye."""
    opening: Mask
    """Between the lids."""
    lashes: Mask
    """Lashes and other hair, in the whole image."""


def render(scene: Scene | None = None) -> RenderedEye:
    """Draw an eye. The same scene always gives the same picture.

    Args:
        scene: What to draw. None is a clean, frontal, near-infrared eye at 640x480.

    Returns:
        The picture and its truth.
    """
    scene = scene or Scene()
    layout = Layout(scene)
    # A stream for each layer, so that changing one setting leaves the other layers as they were.
    surfaces, hairs, mirrors, lenses, lamps, sensor = (
        np.random.default_rng([scene.seed, layer]) for layer in range(6)
    )
    mottle = smooth_noise(surfaces, layout.shape, 0.25 * layout.radius)
    pores = smooth_noise(surfaces, layout.shape, max(0.04 * layout.radius, 1.5))

    canvas = paint_skin(scene, layout, mottle, pores, surfaces)
    if scene.wetness > 0:
        shine = bump(layout.below - 0.3, 0.5) * step(pores + 0.5 * mottle - 2, 1)
        blend(canvas, REFLECTION_LEVEL, 0.5 * scene.wetness * shine)
    eyeball, in_limbus, in_pupil = paint_eyeball(scene, layout, mottle, surfaces)
    sheen = eye_reflections(scene, layout, in_limbus, mirrors)
    blend(eyeball, REFLECTION_LEVEL, sheen)
    opening = np.zeros(layout.shape, bool)
    if not layout.closed:
        opening = layout.outside < 0
        lid_edge = surfaces.uniform(0.015, 0.08) + 1 / layout.radius
        blend(canvas, eyeball, step(-layout.outside, lid_edge))

    hair = hair_coverage(scene, layout, hairs)
    if scene.lash_blur:
        hair = soften(hair, scene.lash_blur * layout.radius)
    canvas *= 1 - scene.lid_shadow * defocus(hair, 0.05 * layout.radius)
    blend(canvas, scene.hair_level, hair)
    camera.light(canvas, scene, layout, lamps)
    if scene.glasses:
        opening &= ~paint_frames(canvas, layout, lenses)
    glare = lens_glare(scene, layout, lenses)
    blend(canvas, REFLECTION_LEVEL, glare)
    pixels = camera.expose(canvas, scene, sensor)
    if scene.painted:
        pixels = camera.paint_flat(pixels, layout, opening, sensor)
    image = camera.store(pixels, scene)

    lashes = hair >= LASH_OPACITY
    if scene.painted:
        lashes &= opening & in_limbus
    visible = opening & in_limbus & ~in_pupil
    if not visible.any():
        return RenderedEye(image, None, opening, lashes)
    labels = np.zeros(layout.shape, np.uint8)
    labels[visible] = IRIS
    labels[visible & (sheen >= REFLECTION_OPACITY)] = SPECULAR
    labels[visible & lashes] = EYELASH
    labels[visible & (glare >= REFLECTION_OPACITY)] = SPECULAR
    if scene.exposure > 1:
        labels[visible & (pixels.min(-1) >= BURNT_LEVEL)] = SPECULAR
    labels[opening & in_pupil] = PUPIL
    truth = Segmentation(
        pupil=layout.ellipse(layout.pupil),
        iris=layout.ellipse(layout.limbus),
        eyelids=layout.eyelids(),
        labels=labels,
        confidence=1.0,
    )
    return RenderedEye(image, truth, opening, lashes)
