"""Renders the eyes in examples/eyes and the pictures of them in the manual."""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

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


def upload() -> Image.Image:
    """A client's drawing of the ellipses in the JSON that it gets back, with that text beside it."""
    eye = Image.fromarray(render(SCENES["visible_light"]).image)
    reply = irisfast.segment(eye).to_dict()
    picture = ImageOps.expand(eye, (0, 0, 430, 0), "white")
    draw, lines = ImageDraw.Draw(picture), ["200 OK", f'"confidence": {reply["confidence"]:.2f}']
    for part in "pupil", "iris":
        outline = irisfast.Ellipse(**reply[part]).points(np.linspace(0, 2 * np.pi, 90))
        draw.line(outline.ravel().tolist(), "yellow", 2)
        lines.append(f'"{part}": {json.dumps({key: round(value, 1) for key, value in reply[part].items()})}')
    draw.text((eye.width + 14, 100), "\n".join(lines), "black", font_size=13, spacing=10)
    return picture


def archive(folder: Path) -> Image.Image:
    """Each image of a folder, above the mask that the command writes for it."""
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, "-m", "irisfast", "segment", folder, "--out", out], check=True)
        masks = Path(out, "masks", folder.name)
        return in_columns(
            [(Image.open(path), Image.open(masks / path.name)) for path in sorted(folder.iterdir())]
        )


def in_columns(pairs: list[tuple[Image.Image, Image.Image]]) -> Image.Image:
    tiles = ([each.convert("RGB").resize(TILE, Image.Resampling.LANCZOS) for each in pair] for pair in pairs)
    return Image.fromarray(np.hstack([np.vstack(pair) for pair in tiles]))


def main() -> None:
    eyes = ROOT / "examples" / "eyes"
    eyes.mkdir(exist_ok=True)
    pairs = []
    for name, scene in SCENES.items():
        picture = Image.fromarray(render(scene).image)
        picture.save(eyes / f"{name}.png", optimize=True)
        pairs.append((picture, irisfast.segment(picture).overlay(picture)))
    pictures = {
        "overlay": in_columns(pairs),
        "archive": archive(eyes),
        "photos": photo(),
        "training": hard_kinds(),
        "uploads": upload(),
    }
    for name, picture in pictures.items():
        picture.save(ROOT / "docs" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
