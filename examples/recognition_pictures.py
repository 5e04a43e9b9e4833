"""Makes docs/recognition.png and docs/quality.png from rendered eyes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import irisfast
from irisfast.synthetic import Scene, render

DOCS = Path(__file__).resolve().parents[1] / "docs"
EYE = Scene(width=300, height=225, iris_radius=76, noise=1)
TILE, LINE, GAP = (200, 150), 17, 4


def strip(tiles: list[tuple[np.ndarray, str]]) -> Image.Image:
    """Pictures side by side, each above two lines of text."""
    picture = Image.new("L", (len(tiles) * (TILE[0] + GAP) - GAP, TILE[1] + 2 * LINE + GAP), 255)
    for place, (grey, caption) in enumerate(tiles):
        left = place * (TILE[0] + GAP)
        picture.paste(Image.fromarray(grey).resize(TILE, Image.Resampling.LANCZOS), (left, 0))
        ImageDraw.Draw(picture).text((left + 2, TILE[1] + 2), caption, 0, font_size=13)
    return picture


def recognition_picture() -> Image.Image:
    """An enrolled eye, and three that are compared with it."""
    enrolled = render(EYE).image
    probes = {
        "The same eye, rolled": replace(EYE, seed=1, roll=0.35, dilation=0.55),
        "The same eye, half shut": replace(EYE, seed=2, upper_lid=0.15, gaze=0.3),
        "A stranger": replace(EYE, identity=1),
    }
    tiles = [(enrolled, "Enrolled")]
    for title, scene in probes.items():
        match = irisfast.compare(enrolled, probe := render(scene).image)
        tiles.append((probe, f"{title}\ndistance {match.distance:.2f}, same={match.same}"))
    return strip(tiles)


def quality_picture() -> Image.Image:
    """A good capture and three spoilt ones, with their scores and failures."""
    good = render(EYE).image
    smeared = np.mean([np.roll(good, shift, 1) for shift in range(-9, 10)], axis=0).astype(np.uint8)
    burnt = (2.5 * good).clip(0, 255).astype(np.uint8)
    tiles = []
    for grey in good, render(replace(EYE, blur=4)).image, smeared, burnt:
        measures = irisfast.quality(grey, irisfast.segment(grey))
        tiles.append((grey, f"score {measures.score:.0f}\n{', '.join(measures.failures) or 'no failures'}"))
    return strip(tiles)


if __name__ == "__main__":
    recognition_picture().save(DOCS / "recognition.png", optimize=True)
    quality_picture().save(DOCS / "quality.png", optimize=True)
