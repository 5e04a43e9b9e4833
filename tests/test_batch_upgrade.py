"""Folders of earlier versions open and grow.

data/format-1.zip holds rendered eyes in `in`, and in `out` what irisfast 0.1.0 made of them under /data with

    irisfast segment in --out out --quality --overlays --report --export osiris

That ran twice, and in/gone.jpg was deleted in between.
"""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from batches import (
    correct,
    files,
    forget,
    in_scratch_folder,  # noqa: F401
    invoke,
    manifest,
    products,
    rows,
    traces,
)
from PIL import Image

import irisfast
from irisfast.batch.manifest import Settings, continued
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render

OLD = ("0.1.0", "c7cb1033200ee763")


@pytest.fixture
def old_folder(monkeypatch):
    with zipfile.ZipFile(Path(__file__).parent / "data/format-1.zip") as archive:
        archive.extractall()
    with closing(sqlite3.connect("out/ledger.sqlite")) as db, db:
        for position, path in db.execute("SELECT position, path FROM images").fetchall():
            here = os.fsencode(Path(os.fsdecode(path).removeprefix("/data/")).resolve())
            db.execute("UPDATE images SET path = ? WHERE position = ?", (here, position))
    monkeypatch.setattr("irisfast.batch.manifest.__version__", "9.9")
    Image.fromarray(render(Scene(width=200, height=150, iris_radius=45, seed=5)).image).save("in/new.png")


def segment(*arguments, status=1):
    return invoke("segment", "in", "--out", "out", *arguments, status=status)


def by_image(table="out/results.csv"):
    return {row.pop("image"): row for row in rows(table)}


def makers():
    return {image: (row["version"], row["model"]) for image, row in by_image().items()}


def test_a_folder_in_format_1_grows_and_its_rows_and_files_stay(old_folder):
    before, removed, their_files = by_image(), by_image("out/removed.csv"), products()
    del before["in/empty.jpg"]  # errors are tried again
    for _ in range(2):
        assert "3 images had results from another version" in segment("--overlays", "--export", "usit")
        assert all(row.items() < by_image()[image].items() for image, row in before.items())
        assert removed["in/gone.jpg"].items() < by_image("out/removed.csv")["in/gone.jpg"].items()
        assert their_files.items() < products().items()
    new = ("9.9", shipped_model("neural").digest)
    assert makers() == dict.fromkeys(before, OLD) | {"in/empty.jpg": new, "in/new.png": new}
    assert [*rows()[0]][: len(before["in/a.jpg"]) + 1] == ["image", *before["in/a.jpg"]]
    assert (manifest()["format_version"], by_image()["in/new.png"]["quality_limits"]) == (2, "default")
    assert "new.png" in Path("out/report.html").read_text("utf-8")
    assert not [name for name in files() if "edited" in name]


def test_redo_brings_the_rows_up_to_date_and_spares_corrections(old_folder):
    corrected = correct("masks/in/b.png")
    Path("out/results.csv").write_text("my notes")
    segment()
    before = products()
    assert "another version" not in segment("--redo")
    assert OLD not in makers().values()
    assert (products().keys(), products()["masks/in/b.png"]) == (before.keys(), corrected)
    assert (np.asarray(Image.open("out/masks/in/a.png")) == irisfast.segment("in/a.jpg").mask).all()
    assert by_image()["in/blank.png"]["reason_code"] == "no_eye"
    assert Path("out/results.edited-1.csv").read_text() == "my notes"
    assert "Already done: 4" in segment("--redo")


def test_an_image_that_changed_since_format_1_gets_its_products_again(old_folder):
    before = products()
    shutil.copy("in/b.jpg", "in/a.jpg")
    segment()
    assert products().keys() == before.keys() | {"masks/in/new.png"}
    assert all(products()[name] != data for name, data in before.items() if "/in/a" in name)


def test_an_image_can_be_forgotten_in_format_1(old_folder):
    forget("in/gone.jpg", "in/a.jpg")
    assert traces("in/gone") == traces("in/a") == []
    assert makers()["in/b.jpg"] == OLD


def test_another_method_or_model_is_refused(old_folder):
    irisfast.Model("neural", {**shipped_model("neural").arrays, "note": np.zeros(1)}).save("mine.npz")
    before = files()
    assert "made with method neural, not wildes" in segment("--method", "wildes", status=2)
    assert f"made with model {OLD[1]}" in segment("--model", "mine.npz", status=2)
    assert files() == before
    keys = manifest()
    keys["made_with"]["model"] = "0123456789abcdef"
    Path("out/irisfast.json").write_text(json.dumps(keys))
    assert "made with model 0123456789abcdef" in segment(status=2)


def test_each_shipped_model_continues_only_its_own_folders():
    def settings(shipped, digest):
        return Settings({"method": "neural", "model": digest}, shipped)

    assert continued("out", settings("rendered", "1"), settings("rendered", "2")) == settings("rendered", "2")
    with pytest.raises(irisfast.IrisfastError, match=r"1 \(default\), not 2 \(rendered\)"):
        continued("out", settings("default", "1"), settings("rendered", "2"))
