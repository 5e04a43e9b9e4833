"""The commands as users run them, with the default method."""

import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import irisfast
from irisfast._core import simd
from irisfast.cli import main
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render, write_dataset

SCENE = Scene(width=320, height=240, iris_radius=60, centre=(140, 125))
COMMAND = [sys.executable, "-m", "irisfast"]


def invoke(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def read_rows(out):
    return list(csv.DictReader((out / "results.csv").read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("sets") / "lab", train=[SCENE], val=[SCENE, SCENE])


def test_one_eye_in_every_format_gives_one_limbus(tmp_path):
    grey = render(SCENE).image
    eye, folder = Image.fromarray(grey), tmp_path / "in"
    folder.mkdir()
    for suffix in ("bmp", "jpg", "png", "tif", "pgm", "webp"):
        eye.save(folder / f"eye.{suffix}")
    eye.save(folder / "lossy.jp2", quality_layers=[10], irreversible=True)
    eye.convert("CMYK").save(folder / "cmyk.jpg", progressive=True)
    Image.fromarray(grey.astype(np.uint16) * 4).save(folder / "ten-bit.png")
    (exif := Image.Exif())[0x0112] = 6
    eye.transpose(Image.Transpose.ROTATE_90).save(folder / "turned.jpg", exif=exif)
    invoke("segment", folder, "--out", tmp_path / "out")

    seg, rows = irisfast.segment(grey), read_rows(tmp_path / "out")
    assert len(rows) == 10
    for row in rows:
        found = irisfast.Ellipse(*(float(row[f"iris_{part}"]) for part in ("x", "y", "rx", "ry", "angle")))
        expected = (*astuple(seg.iris)[:2], *seg.iris.extents)
        assert (found.x, found.y, *found.extents) == pytest.approx(expected, abs=1.5), row["image"]
    with Image.open(tmp_path / "out/masks/in/eye.png") as mask:
        assert (np.asarray(mask) == seg.mask).all()


def test_a_model_reaches_the_workers_and_marks_the_folder(tmp_path):
    shipped = shipped_model("neural")
    irisfast.Model("neural", {**shipped.arrays, "note": np.zeros(1)}).save(model := tmp_path / "mine.npz")
    eye = Image.fromarray(render(SCENE).image)
    paths = [tmp_path / f"{number}.bmp" for number in range(16)]
    for path in paths:
        eye.save(path)
    options = ["segment", *paths, "--out", tmp_path / "out", "--workers", "2"]
    subprocess.run([*COMMAND, *options, "--model", model], check=True)
    assert [row["status"] for row in read_rows(tmp_path / "out")] == ["ok"] * 16
    assert f"was made with model {irisfast.load_model(model).digest}" in invoke(*options, status=2)


def test_the_commands_of_the_archive_page_run_in_order(tmp_path, monkeypatch):
    root = Path(__file__).parents[1]
    monkeypatch.chdir(tmp_path)
    shutil.copytree(root / "examples/eyes", "archive")
    lines = (root / "docs/archive.md").read_text("utf-8").splitlines()
    outputs = [invoke(*line.split()[1:]) for line in lines if line.startswith("irisfast ")]
    assert "Forgot 1 image and deleted 3 files" in outputs[-1]
    assert read_rows(Path("results"))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_only_a_terminal_gets_a_progress_bar(labelled, tmp_path):
    assert "%|" not in invoke("segment", labelled / "images", "--out", tmp_path / "piped")
    screen, terminal = os.openpty()
    subprocess.run(
        [*COMMAND, "segment", labelled / "images", "--out", tmp_path / "shown"], stderr=terminal, check=True
    )
    shown = os.read(screen, 2**16)
    os.close(screen), os.close(terminal)
    assert b"0/3" in shown


def test_evaluate_prints_a_table_or_json_and_draws_a_sheet(labelled, tmp_path):
    scores = json.loads(invoke("evaluate", labelled.parent, "--json", "--sheet", tmp_path / "new/worst.png"))
    assert (scores["format_version"], scores["method"], scores["sets"]["lab"]["images"]) == (1, "neural", 2)
    assert scores["sets"]["lab"]["iou"] > 80
    assert (tmp_path / "new/worst.png").read_bytes().startswith(b"\x89PNG")
    header, row = invoke("evaluate", labelled, "--split", "all").splitlines()[:2]
    assert (header.split()[:2], row.split()[:2]) == (["neural", "images"], ["lab", "3"])


def test_info_names_the_version_the_instruction_set_and_the_model():
    output = invoke("info")
    assert all(
        fact in output for fact in (irisfast.__version__, simd.active(), shipped_model("neural").digest)
    )


@pytest.mark.parametrize(
    ("library", "extra", "arguments"),
    [
        ("sklearn", "svdd", ["train", "svdd"]),
        ("torch", "neural", ["train", "neural"]),
        ("distributed", "dask", ["segment", "--scheduler", "tcp://127.0.0.1:0"]),
    ],
)
def test_a_missing_extra_is_one_line(labelled, tmp_path, library, extra, arguments):
    program = f"import sys; sys.modules[{library!r}] = None; from irisfast.cli import main; main()"
    command = [sys.executable, "-c", program, *arguments, labelled, "--out", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    [line] = result.stderr.splitlines()
    assert (result.returncode, f"pip install '.[{extra}]'" in line) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "absent"], "absent"),
        (["evaluate", ".", "--split", "test"], "only in train, val"),
        (["evaluate", ".", "--sheet", "worst.txt"], "--sheet must name"),
        (["evaluate", ".", "--mask-kind", "iris"], "must be one of usable"),
        (
            ["train", "neural", ".", "--out", "m.npz", "--leave-out", "x"],
            "the sets with training images are lab",
        ),
        (["train", "neural", ".", "--out", "m.npz", "--coarse", "x"], "--coarse x: the sets"),
        (["train", "neural", ".", "--out", "index.csv/m.npz"], "cannot write"),
    ],
)
def test_a_wrong_call_is_one_line(labelled, monkeypatch, arguments, message):
    monkeypatch.chdir(labelled)
    [line] = invoke(*arguments, status=2).splitlines()
    assert message in line


def test_starting_loads_nothing_heavy():
    program = "import sys, irisfast.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"PIL", "tqdm", "torch", "sklearn", "scipy", "distributed", "sqlite3"} & {*loaded.split()}
