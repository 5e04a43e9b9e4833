"""Renders the eyes in examples/eyes and the README's picture, docs/overlay.png."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import irisfast
from irisfast.synthetic import Scene, render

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


def main() -> None:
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
