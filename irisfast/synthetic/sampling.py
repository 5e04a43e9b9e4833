"""Random scenes, drawn more widely than any one camera or population would give."""

import math
from typing import Any

import numpy as np

from irisfast.synthetic.scene import Scene, Tint

MAX_GAZE = math.radians(55)
CLOSED_SHARE = 0.05
BRIGHT_PUPIL_SHARE = 0.02  # a lamp next to the lens lights up the retina
BROWN, HAZEL, GREEN, BLUE = (1.4, 0.85, 0.55), (1.2, 1, 0.65), (0.95, 1.05, 0.85), (0.8, 1, 1.2)

Settings = dict[str, Any]


def random_scene(rng: np.random.Generator, **overrides: Any) -> Scene:
    """Draw a scene at random. One eye in twenty is closed, unless `closure` is fixed.

    Args:
        rng: The source of chance.
        **overrides: Fields of the scene to fix. The rest are drawn to suit them.

    Returns:
        A scene to pass to `render`.
    """
    settings: Settings = {"width": Scene.width, "height": Scene.height, **overrides}
    for draw in (_frame, _place, _eyeball, _lids, _hair, _surfaces, _reflections, _camera):
        settings = draw(rng, settings) | settings
    return Scene(**settings)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def sometimes(rng: np.random.Generator, share: float, low: float, high: float) -> float:
    return rng.uniform(low, high) if rng.random() < share else 0.0


def _tint(rng: np.random.Generator, base: Tint, spread: float) -> Tint:
    red, green, blue = (channel * math.exp(rng.normal(0, spread)) for channel in base)
    return red, green, blue


def _frame(rng: np.random.Generator, fixed: Settings) -> Settings:
    side = min(fixed["width"], fixed["height"])
    return {
        "iris_radius": max(side * log_uniform(rng, 0.1, 0.42), 1),
        "colour": rng.random() < 0.35,
        "gaze": MAX_GAZE * (rng.uniform(0.3, 1) if rng.random() < 0.4 else rng.uniform(0, 0.3)),
        "glasses": rng.random() < 0.15,
        "identity": int(rng.integers(2**32)),
        "seed": int(rng.integers(2**32)),
    }


def _place(rng: np.random.Generator, fixed: Settings) -> Settings:
    def coordinate(side: int) -> float:
        room = max(side / 2 - 0.8 * float(fixed["iris_radius"]), 0)
        return side / 2 + rng.triangular(-1, 0, 1) * room

    return {"centre": (coordinate(fixed["width"]), coordinate(fixed["height"]))}


def _eyeball(rng: np.random.Generator, _fixed: Settings) -> Settings:
    return {
        "dilation": rng.triangular(0.15, 0.35, 0.72),
        "pupil_offset": (rng.normal(0, 0.025), rng.normal(-0.01, 0.02)),
        "pupil_aspect": rng.normal(1, 0.035),
        "iris_aspect": rng.uniform(0.94, 1.02),
        "gaze_direction": rng.uniform(0, 2 * math.pi),
        "roll": float(np.clip(rng.normal(0, 0.1 if rng.random() < 0.75 else 0.3), -0.65, 0.65)),
    }


def _lids(rng: np.random.Generator, fixed: Settings) -> Settings:
    downwards = math.sin(fixed["gaze"]) * math.sin(fixed["gaze_direction"])
    sideways = abs(math.sin(fixed["gaze"]) * math.cos(fixed["gaze_direction"]))
    return {
        "upper_lid": rng.triangular(0.05, 0.75, 1.3) + 0.25 * sideways,
        "lower_lid": rng.triangular(0.5, 0.95, 1.3) - 0.4 * downwards + 0.1 * sideways,
        "closure": float(rng.random() < CLOSED_SHARE),
        "eye_width": rng.uniform(3.8, 5.2) + 0.7 * sideways,
        "corner_drop": rng.uniform(0.05, 0.55) * (1 - 0.7 * sideways),
        "nose_side": 1 if rng.random() < 0.5 else -1,
        "lid_shadow": rng.triangular(0, 0.2, 0.72),
        "lid_line": rng.uniform(0.1, 1),
        "lid_line_width": log_uniform(rng, 0.035, 0.18),
        "crease": rng.triangular(0, 0.3, 0.75),
        "crease_height": rng.uniform(0.2, 0.8),
    }


def _hair(rng: np.random.Generator, _fixed: Settings) -> Settings:
    return {
        "lashes": int(rng.integers(30, 200)),
        "lash_length": rng.uniform(0.25, 0.85),
        "lash_width": log_uniform(rng, 0.01, 0.03),
        "lash_droop": rng.uniform(0, 0.35) if rng.random() < 0.55 else rng.uniform(0.35, 0.95),
        "brow": rng.uniform(0.1, 1.2),
        "brow_height": rng.uniform(1.2, 2.6),
        "stray_hairs": int(sometimes(rng, 0.12, 1, 25)),
    }


def _surfaces(rng: np.random.Generator, fixed: Settings) -> Settings:
    sclera = rng.uniform(130, 245) if rng.random() < 0.7 else rng.uniform(55, 130)
    if fixed["colour"]:
        # Melanin is dark in visible light, where many pupils can hardly be told from the iris.
        iris = sclera * log_uniform(rng, 0.12, 0.62)
        pupil = iris * rng.uniform(0.2, 0.88)
        skin = sclera * rng.uniform(0.3, 1.05)
        eye_colour = BROWN if iris < 0.3 * sclera else (BROWN, HAZEL, GREEN, BLUE)[rng.integers(4)]
    else:
        iris = sclera * rng.uniform(0.3, 0.85)
        pupil = iris * (rng.uniform(0.05, 0.4) if rng.random() < 0.75 else rng.uniform(0.4, 0.8))
        skin = sclera * rng.triangular(0.35, 1, 1.35)
        eye_colour = BROWN
    if rng.random() < BRIGHT_PUPIL_SHARE:
        pupil = iris * rng.uniform(1.25, 1.7)
    return {
        "sclera_level": sclera,
        "iris_level": iris,
        "pupil_level": pupil,
        "skin_level": skin,
        "hair_level": min(iris, skin) * rng.uniform(0.08, 0.55),
        "iris_texture": log_uniform(rng, 0.15, 1.2),
        "crypts": sometimes(rng, 0.65, 0.1, 1),
        "collarette": rng.uniform(0, 1),
        "limbus_softness": log_uniform(rng, 0.03, 0.12 if fixed["colour"] else 0.22),
        "limbal_ring": rng.uniform(0, 0.5 if fixed["colour"] else 0.25),
        "veins": sometimes(rng, 0.7 if fixed["colour"] else 0.2, 0.2, 0.9),
        "skin_texture": rng.uniform(0.1, 1),
        "iris_tint": _tint(rng, eye_colour, 0.06),
        "skin_tint": _tint(rng, Scene.skin_tint, 0.04),
        "light_tint": _tint(rng, (1, 1, 1), 0.04 if rng.random() < 0.8 else 0.15),
    }


def _reflections(rng: np.random.Generator, fixed: Settings) -> Settings:
    ring = rng.random() < 0.15
    return {
        "glint_pattern": "ring" if ring else "scattered",
        "glints": int(rng.integers(6, 11) if ring else rng.choice([0, 1, 1, 1, 2, 2, 3, 5])),
        "glint_radius": log_uniform(rng, 0.02, 0.05 if ring else 0.12),
        "glint_spread": rng.uniform(0.15, 0.6 if ring else 0.75),
        "wetness": sometimes(rng, 0.6, 0.1, 1),
        "corneal_reflection": sometimes(rng, 0.6 if fixed["colour"] else 0.08, 0.1, 0.85),
        "glare": sometimes(rng, 0.8, 0.3, 1) if fixed["glasses"] else 0.0,
    }


def _camera(rng: np.random.Generator, fixed: Settings) -> Settings:
    defocus = sometimes(rng, 0.3, 0.005, 0.04) * fixed["iris_radius"]
    dim = min(fixed["sclera_level"] / 150, 1)
    return {
        "uneven_light": rng.triangular(0, 0.15, 0.9),
        "face_edge": rng.random() < 0.2,
        "haze": sometimes(rng, 0.2, 0.05, 0.6),
        "blur": rng.uniform(0.3, 0.9) + defocus,
        "noise": log_uniform(rng, 0.7, 8) * dim,
        "jpeg_quality": int(rng.integers(25, 90)) if rng.random() < 0.25 else None,
        "painted": not fixed["colour"] and rng.random() < 0.08,
    }
