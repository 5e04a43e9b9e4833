"""Renders the eyes in examples/eyes and the pictures of them in the manual."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import irisfast
from irisfast.synthetic import Scene, render, varied_scene

ROOT = Path(__file__).resolve().parents[1]
FRONTAL = Scene(width=400, height=300, iris_radius=84, wetness=0.4, noise=1)
SCENES = {
    "frontal": FRONTAL,
    "off_angle": replace(FRONTAL, gaze=0.65, gaze_direction=-0.3, centre=(255, 145), identity=1, seed=1),
    "lashes": replace(
        FRONTAL,
        upper_lid=0.65,
        lashes=70,
        lash_droop=0.85,
        lash_width=0.022,
        glint_spread=0.7,
        identity=2,
        seed=2,
    ),
    "visible_light": replace(
        FRONTAL,
        colour=True,
        iris_level=65,
        sclera_level=215,
        veins=0.5,
        glints=1,
        glint_radius=0.07,
        identity=3,
        seed=3,
    ),
}
TILE = (300, 225)


def photo() -> Image.Image:
    """Eyes of several sizes, one of them shut, with every result drawn."""
    picture = np.full((360, 900), 150.0)
    for seed, (x, y, radius, closure) in enumerate(
        [(190, 180, 42, 0), (470, 100, 20, 0), (650, 270, 11, 0), (770, 110, 24, 1)]
    ):
        side = 8 * radius
        eye = render(Scene(width=side, height=side, iris_radius=radius, closure=closure, seed=seed)).image
        fade = (np.minimum(np.arange(side), np.arange(side)[::-1]) / radius).clip(0, 1)
        picture[y - side // 2 : y + side // 2, x - side // 2 : x + side // 2] += np.outer(fade, fade) * (
            eye - 150.0
        )
    drawn = Image.fromarray(picture.astype(np.uint8))
    for seg in irisfast.segment_all(drawn):
        drawn = seg.overlay(drawn)
    return drawn


def hard_kinds() -> Image.Image:
    rng = np.random.default_rng(5)
    scenes = (varied_scene(rng, width=150, height=120, iris_radius=36, centre=(75, 60)) for _ in range(12))
    eyes = [np.asarray(Image.fromarray(render(scene).image).convert("RGB")) for scene in scenes]
    return Image.fromarray(np.vstack([np.hstack(eyes[:6]), np.hstack(eyes[6:])]))


def main() -> None:
    photo().save(ROOT / "docs" / "photos.png", optimize=True)
    hard_kinds().save(ROOT / "docs" / "training.png", optimize=True)
    (ROOT / "examples" / "eyes").mkdir(exist_ok=True)
    columns = []
    for name, scene in SCENES.items():
        picture = Image.fromarray(render(scene).image)
        picture.save(ROOT / "examples" / "eyes" / f"{name}.png", optimize=True)
        pair = picture.convert("RGB"), irisfast.segment(picture).overlay(picture)
        columns.append(np.vstack([each.resize(TILE, Image.Resampling.LANCZOS) for each in pair]))
    Image.fromarray(np.hstack(columns)).save(ROOT / "docs" / "overlay.png", optimize=True)


if __name__ == "__main__":
    main()
