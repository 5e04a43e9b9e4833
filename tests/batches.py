"""Runs `irisfast segment` for the tests, and reads back what it wrote."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import spot_method
from click.testing import CliRunner
from PIL import Image

from irisfast.cli import main
from irisfast.cli.segment import segment
from irisfast.methods import METHODS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX names, links or signals")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Works in an empty folder, with the spot method on offer and its calls logged."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPOT_CALLS", str(tmp_path / ".calls"))
    monkeypatch.setitem(METHODS, "spot", spot_method.Spot())
    [option] = [parameter for parameter in segment.params if parameter.name == "method"]
    monkeypatch.setattr(option.type, "choices", tuple(METHODS))


def put(name, level, other=None):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(spot_method.spot(level, other)).save(name)


def put_many(count):
    for number in range(count):
        put(f"in/{number:03}.bmp", 1 + number % 240)


def run(*arguments, status=0, stdin=None):
    """Runs the command in this process, and returns what it printed."""
    return invoke("segment", "--out", "out", "--method", "spot", *arguments, status=status, stdin=stdin)


def forget(*arguments, **options):
    return invoke("forget", "--out", "out", *arguments, **options)


def invoke(*command, status=0, stdin=None):
    result = CliRunner().invoke(main, [*map(str, command)], input=stdin, catch_exceptions=False)
    assert status is None or result.exit_code == status, result.output
    return result.output


def files(*trees):
    """The contents of every file in these folders of the results, or else in all of it."""
    paths = (path for tree in trees or ["."] for path in Path("out", tree).rglob("*"))
    return {path.relative_to("out").as_posix(): path.read_bytes() for path in paths if path.is_file()}


def products():
    return files("masks", "overlays", "exports")


def correct(name):
    """Changes a mask or an overlay as a user would, and returns its new contents."""
    with Image.open(path := Path("out", name)) as picture:
        picture.load()
    picture.paste("white", (0, 40, 9, 48))
    picture.save(path)
    return path.read_bytes()


def traces(word):
    """The files and folders of the results that have `word` in their name or contents."""
    paths = Path("out").rglob("*")
    return [p for p in paths if word in str(p) or (p.is_file() and word.encode() in p.read_bytes())]


def start(*arguments, seconds=0.0, **options):
    """Starts the command in a process group of its own, taking `seconds` over each image."""
    command = [
        sys.executable,
        spot_method.__file__,
        "segment",
        "--out",
        "out",
        "--method",
        "spot",
        *arguments,
    ]
    return subprocess.Popen(
        command,
        env=os.environ | {"SPOT_SECONDS": str(seconds)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_for_masks(count):
    deadline = time.monotonic() + 120
    while len(list(Path("out").glob("masks/*/*.png"))) < count:
        assert time.monotonic() < deadline, "the run makes no progress"
        time.sleep(0.01)


def calls():
    """The levels of the images that were segmented since the last look."""
    log = Path(".calls")
    levels = sorted(log.read_bytes()) if log.exists() else []
    log.unlink(missing_ok=True)
    return levels


def rows(table="out/results.csv"):
    """The table, with forward slashes in its images on every system."""
    with Path(table).open(encoding="utf-8", newline="") as file:
        return [
            row | {"image": row["image"].replace(os.sep, "/")} for row in csv.DictReader(file, strict=True)
        ]


def manifest():
    return json.loads(Path("out/irisfast.json").read_text())


def results():
    """Each image's level or else its status, having checked that its row is whole and its mask its own."""
    found = {}
    for row in rows():
        assert row["image"] not in found
        assert None not in row and None not in row.values()
        found[row["image"]] = round(float(row["iris_x"])) if row["status"] == "ok" else row["status"]
        if row["status"] == "ok":
            with Image.open(Path("out", row["mask"])) as mask:
                assert np.asarray(mask).sum() == 20 * found[row["image"]]
    return found
