"""Rendered eyes on disk, in the layout that `irisfast evaluate` and `irisfast train` read."""

import csv
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from PIL import Image

from irisfast.synthetic.renderer import render
from irisfast.synthetic.scene import Scene

_COLUMNS = ["image", "split", "subject", "eye", "mask", "mask_kind"] + [
    f"{boundary}_{key}" for boundary in ("pupil", "iris") for key in ("x", "y", "rx", "ry", "angle")
]


def write_dataset(
    folder: str | os.PathLike[str], *, train: Iterable[Scene] = (), val: Iterable[Scene] = ()
) -> Path:
    """Write `images/`, `masks/` and `index.csv`. Scenes that show no iris have no truth, and are left out.

    Args:
        folder: Where to write. It is made if need be.
        train: The scenes of the train split. A scene's `identity` names its eye.
        val: Those of the val split.

    Returns:
        The folder.

    Raises:
        FileExistsError: The folder already holds a set.
    """
    root = Path(folder)
    for name in ("images", "masks"):
        (root / name).mkdir(parents=True)
    with (root / "index.csv").open("x", newline="", encoding="utf-8") as index:
        writer = csv.DictWriter(index, _COLUMNS)
        writer.writeheader()
        for split, scenes in (("train", train), ("val", val)):
            for number, scene in enumerate(scenes):
                eye = render(scene)
                if eye.truth is None:
                    continue
                image, mask = (f"{kind}/{split}_{number:04}.png" for kind in ("images", "masks"))
                Image.fromarray(eye.image).save(root / image)
                Image.fromarray(eye.truth.mask).convert("L").save(root / mask)
                row = {"image": image, "split": split, "mask": mask, "mask_kind": "usable"}
                row |= {"subject": str(scene.identity), "eye": str(scene.identity)}
                for name, ellipse in (("pupil", eye.truth.pupil), ("iris", eye.truth.iris)):
                    row |= {f"{name}_{key}": f"{value:.4f}" for key, value in asdict(ellipse).items()}
                writer.writerow(row)
    return root
