"""The pattern of an iris, on the sheet that stretches from the pupil to the limbus."""

import math

import numpy as np
from PIL import Image

from irisfast.synthetic.fields import Field, bump, soft_step
from irisfast.synthetic.scene import Scene

_WRAP = 2  # cells that bicubic interpolation reads past each end


def iris_pattern(scene: Scene) -> Field:
    """Brightness relative to the iris level. Row 0 is at the pupil; columns go once around."""
    rng = np.random.default_rng(scene.identity)
    rows = min(math.ceil(0.8 * scene.iris_radius) + 4, 256)
    columns = 8 * rows

    def noise(rings: int, spokes: int) -> Field:
        cells = rng.standard_normal((rings, spokes), np.float32)
        wrapped = Image.fromarray(np.hstack([cells[:, -_WRAP:], cells, cells[:, :_WRAP]]))
        box = (_WRAP, 0, _WRAP + spokes, rings)
        return np.asarray(wrapped.resize((columns, rows), Image.Resampling.BICUBIC, box))

    outwards = np.linspace(0, 1, rows, dtype=np.float32)[:, None]
    fibres, mottle, patches, pits = noise(4, 170), noise(14, 90), noise(4, 16), noise(7, 48)
    from_collarette = outwards - rng.uniform(0.25, 0.45) - 0.05 * noise(1, 26)

    detail = (0.13 * fibres + 0.15 * mottle) * (1.15 - 0.75 * outwards) + 0.07 * patches
    furrows = bump(outwards - rng.uniform(0.7, 0.85) + 0.02 * patches, 0.025) * (patches > 0)
    crypts = soft_step(pits - 1.15, 0.5) * bump(from_collarette - 0.1, 0.3)
    inner_zone = rng.uniform(-0.35, 0.25) * soft_step(-from_collarette, 0.12)
    ruff = rng.uniform(0, 0.35) * bump(outwards, 0.04)
    pattern: Field = (
        1
        + scene.iris_texture * (detail - 0.15 * furrows - ruff)
        - 0.55 * scene.crypts * crypts
        + scene.collarette * (0.2 * bump(from_collarette, 0.06) + inner_zone)
    )
    if scene.iris_fade:
        pattern += scene.iris_fade * soft_step(outwards - rng.uniform(0.4, 0.8), 0.3) * (1 - pattern)
    if scene.iris_blotches:
        pattern *= 1 + scene.iris_blotches * (0.07 * noise(6, 30) + rng.normal(0, 0.2) * (outwards - 0.5))
    return pattern * (1 - scene.limbal_ring * bump(outwards - 1, 0.22))
