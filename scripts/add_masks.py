"""Copies a set that has ellipses alone, and gives its training images model-labelled masks.

python scripts/add_masks.py SET MODEL COPY
"""

import csv
import shutil
import sys
from pathlib import Path

from PIL import Image

import irisfast


def add_masks(source: Path, model: Path, copy: Path) -> None:
    shutil.copytree(source, copy, copy_function=shutil.copyfile)
    (copy / "masks").mkdir()
    with (source / "index.csv").open(newline="") as index:
        rows = [row for row in csv.DictReader(index) if row["split"] == "train"]
    for row in rows:
        image = Path(row["image"])
        row |= {"mask": f"masks/{image.stem}.png", "mask_kind": "visible"}
        Image.fromarray(irisfast.segment(source / image, model=model).visible).save(copy / row["mask"])
    with (copy / "index.csv").open("w", newline="") as index:
        writer = csv.DictWriter(index, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    add_masks(*map(Path, sys.argv[1:]))
