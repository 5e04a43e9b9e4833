"""The kinds of eye that are hard to segment, each as settings laid over a random scene."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from irisfast.synthetic.sampling import Settings, log_uniform, random_scene, sometimes
from irisfast.synthetic.scene import Scene

RED_EYE = (1.9, 0.55, 0.5)


def varied_scene(rng: np.random.Generator, **overrides: Any) -> Scene:
    """Draw a scene as `random_scene` does, with more natural detail, and often of a hard kind.

    Args:
        rng: The source of chance.
        **overrides: Fields of the scene to fix.

    Returns:
        A scene that may be of several kinds at once, or of none.
    """
    scene = random_scene(rng, **overrides)
    for share, kind in _KINDS:
        if rng.random() < share:
            scene = replace(scene, **(kind(rng, scene) | overrides))
    return scene


def _natural(rng: np.random.Generator, scene: Scene) -> Settings:
    """Finer, softer and more numerous lashes, relief in the skin, and a less regular iris."""
    return {
        "lashes": int(rng.integers(40, 260)),
        "lash_length": rng.uniform(0.25, 1.05),
        "lash_width": log_uniform(rng, 0.007, 0.026),
        "lash_blur": sometimes(rng, 0.6, 0.003, 0.022),
        "hair_level": min(scene.iris_level, scene.skin_level) * rng.uniform(0.05, 0.7),
        "relief": rng.uniform(0, 1),
        "lid_margin": sometimes(rng, 0.7, 0.2, 1),
        "iris_texture": log_uniform(rng, 0.12, 1.2),
        "iris_aspect": rng.uniform(0.91, 1),
        "iris_fade": sometimes(rng, 0.7, 0.3, 1),
        "crypts": sometimes(rng, 0.55, 0.1, 0.8),
        "lash_lean": sometimes(rng, 0.5, 0, 1.1),
        "blur": scene.blur if rng.random() < 0.35 else rng.uniform(0.3, 0.8),
        "iris_blotches": sometimes(rng, 0.6, 0.1, 1),
        "pupil_wobble": rng.uniform(0, 0.015),
        "veil": sometimes(rng, 0.6 if scene.colour else 0.15, 0.02, 0.2),
    }


def _scanner(rng: np.random.Generator, scene: Scene) -> Settings:
    """An iris scanner's picture: frontal, in infrared, with bright skin and a black pupil."""
    sclera = rng.uniform(130, 250)
    iris = sclera * rng.uniform(0.45, 0.98)
    ring, softness = rng.random() < 0.35, log_uniform(rng, 0.05, 0.26)
    return {
        "colour": False,
        "gaze": scene.gaze * rng.uniform(0, 0.6),
        "sclera_level": sclera,
        "iris_level": iris,
        "pupil_level": iris * rng.uniform(0.08, 0.4),
        "skin_level": sclera * rng.uniform(0.8, 1.4),
        "limbal_ring": rng.uniform(0.25 * max(iris / sclera - 0.6, 0), 0.25),
        "dilation": rng.triangular(0.2, 0.38, 0.65),
        "glasses": False,
        "glare": 0.0,
        "hair_level": iris * rng.uniform(0.1, 0.65),
        "limbus_softness": softness,
        "limbus_overlap": softness * rng.uniform(0, 0.6) * iris / sclera,
        "iris_aspect": rng.uniform(0.95, 1.01),
        "lid_line": rng.uniform(0, 0.75),
        "lid_shadow": rng.triangular(0, 0.1, 0.55),
        "glint_pattern": "ring" if ring else "scattered",
        "glints": int(rng.integers(6, 13) if ring else rng.integers(1, 5)),
        "glint_radius": log_uniform(rng, 0.02, 0.055),
        "glint_spread": rng.uniform(0.1, 0.35),
        "veins": 0.0,
        "corneal_reflection": 0.0,
        "haze": 0.0,
    }


def _dark_iris(rng: np.random.Generator, scene: Scene) -> Settings:
    """In dim visible light, often turned far aside."""
    sclera = log_uniform(rng, 35, 230)
    iris = sclera * log_uniform(rng, 0.08, 0.5)
    skin = max(sclera * rng.uniform(0.3, 1.4), 1.2 * iris)
    aside = rng.random() < 0.5
    return {
        "colour": True,
        "iris_level": iris,
        "sclera_level": sclera,
        "pupil_level": iris * rng.uniform(0.55, 1),
        "limbal_ring": sometimes(rng, 0.7, 0.05, 0.55),
        "lid_line": rng.uniform(0.5, 1),
        "lid_line_width": log_uniform(rng, 0.06, 0.25),
        "blur": log_uniform(rng, 0.008, 0.05) * scene.iris_radius,
        "noise": log_uniform(rng, 0.4, 3),
        "skin_level": skin,
        "hair_level": iris * rng.uniform(0.6, 1.3),
        "iris_texture": rng.uniform(0.05, 0.6),
        # A pupil that cannot be seen is best taken to have its usual size.
        "dilation": rng.triangular(0.18, 0.35, 0.55),
        "upper_lid": scene.upper_lid if rng.random() < 0.7 else rng.uniform(0.05, 0.55),
        "roll": float(np.clip(rng.normal(0, 0.25), -0.7, 0.7)),
        "glint_radius": log_uniform(rng, 0.015, 0.06),
        "glints": int(rng.integers(3)),
        "limbus_softness": log_uniform(rng, 0.03, 0.14),
        "gaze": rng.uniform(0.45, 1.0) if aside else scene.gaze,
        "gaze_direction": rng.choice([0, math.pi]) + rng.normal(0, 0.35) if aside else scene.gaze_direction,
        "lid_shadow": rng.uniform(0.2, 0.85),
        "relief": rng.uniform(0.5, 1.6),
        "veil": sometimes(rng, 0.8, 0.01, 0.2),
        "silhouette": sometimes(rng, 0.45, 0.3, 0.8),
        "corneal_reflection": sometimes(rng, 0.5, 0.05, 0.5),
        "painted": False,
    }


def _wide_pupil(rng: np.random.Generator, scene: Scene) -> Settings:
    dilation = rng.uniform(0.6, 0.88)
    return {
        "dilation": dilation,
        "pupil_level": min(scene.pupil_level, 0.5 * scene.iris_level),
        "pupil_offset": tuple(rng.normal(0, 0.05 * (1 - dilation), 2)),
        "pupil_aspect": rng.normal(0.98, 0.015),
        "limbus_softness": min(log_uniform(rng, 0.03, 0.15), 0.7 * (1 - dilation)),
    }


def _held_open(rng: np.random.Generator, _scene: Scene) -> Settings:
    return {
        "upper_lid": rng.uniform(1.05, 1.8),
        "lower_lid": rng.uniform(1.05, 1.7),
        "corner_drop": rng.uniform(-0.1, 0.3),
    }


def _light_pupil(rng: np.random.Generator, scene: Scene) -> Settings:
    """A cataract, red-eye, or a lamp beside the lens. The pupil is often wide and the lids held open."""
    iris = scene.iris_level * rng.uniform(0.45, 1)
    red = rng.random() < 0.35
    pupil = iris * 1.2 + 15 + rng.uniform(0.1, 0.45 if red else 1) * max(240 - 1.2 * iris, 0)
    settings: Settings = {
        "iris_level": iris,
        "pupil_level": pupil,
        "pupil_tint": RED_EYE if red else tuple(np.exp(rng.normal(0, 0.08, 3))),
        "pupil_clouds": sometimes(rng, 0.75, 0.1, 1),
    }
    for kind in (_wide_pupil, _held_open):
        settings = (kind(rng, scene) if rng.random() < 0.55 else {}) | settings
    return settings


def _faint_limbus(rng: np.random.Generator, scene: Scene) -> Settings:
    return {
        "iris_level": scene.sclera_level * rng.uniform(0.8, 0.97),
        "limbal_ring": rng.uniform(0, 0.1),
        "limbus_softness": rng.uniform(0.08, 0.25),
    }


def _overexposed(rng: np.random.Generator, scene: Scene) -> Settings:
    return {"exposure": min(max(rng.uniform(150, 250) / scene.iris_level, 1), 3)}


def _from_below(rng: np.random.Generator, _scene: Scene) -> Settings:
    """The lower lid runs straight, or arches over the iris."""
    return {
        "gaze": rng.uniform(0.3, 0.95),
        "gaze_direction": -math.pi / 2 + rng.normal(0, 0.5),
        "upper_lid": rng.uniform(0.6, 1.2),
        "lower_lid": rng.uniform(0.15, 0.8),
        "corner_drop": rng.uniform(0.1, 0.6),
        "lash_droop": rng.uniform(0, 0.5),
        "lash_length": rng.uniform(0.6, 1.4),
    }


def _narrow(rng: np.random.Generator, _scene: Scene) -> Settings:
    return {
        "upper_lid": rng.uniform(0.0, 0.6),
        "lower_lid": rng.uniform(0.45, 0.9),
        "lashes": int(rng.integers(100, 380)),
        "lash_droop": rng.uniform(0.4, 1),
    }


_KINDS: list[tuple[float, Callable[[np.random.Generator, Scene], Settings]]] = [
    (0.9, _natural),
    (0.5, _scanner),
    (0.36, _dark_iris),
    (0.08, _wide_pupil),
    (0.05, _held_open),
    (0.08, _faint_limbus),
    (0.06, _light_pupil),
    (0.07, _from_below),
    (0.1, _narrow),
    (0.08, _overexposed),
]
