"""irisfast forget"""

import shutil
from pathlib import Path

import pytest
from batches import (
    correct,
    forget,
    in_scratch_folder,  # noqa: F401
    manifest,
    products,
    put,
    results,
    run,
    traces,
)
from spot_method import CLOSED

EVERYTHING = [
    "--overlays",
    "--report",
    "--quality",
    "--all-eyes",
    "--export",
    "normalized,osiris,usit,iso-cropped",
]


@pytest.fixture
def others():
    """A folder with every kind of trace of Zelda. Returns the files of the other people."""
    put("in/Zelda, Q/left.png", 50, 100)
    put("in/Zelda, Q/closed.png", CLOSED)
    put("in/Zelda, Q/gone.png", 60)
    Path("in/Zelda, Q/empty.png").touch()
    put("in/Zelda.png", 70)
    put("in/bob/left.png", 80)
    run("in", *EVERYTHING, status=1)
    correct("masks/in/Zelda.png")
    put("in/Zelda.png", 90)
    Path("in/Zelda, Q/gone.png").unlink()
    table = Path("out/results.csv")
    table.write_text(table.read_text().replace(",ok,", ";checked;"))
    run("in", status=1)
    return {name: data for name, data in products().items() if "Zelda" not in name}


@pytest.mark.parametrize("deleted", [False, True])
def test_nothing_of_a_person_is_left(others, deleted):
    assert len(traces("Zelda")) > 30
    if deleted:
        shutil.rmtree("in/Zelda, Q")
        Path("in/Zelda.png").unlink()
    assert "Forgot 5 images" in forget("in/Zelda, Q", "-", stdin="in/Zelda.png")
    assert traces("Zelda") == []
    assert (results(), products()) == ({"in/bob/left.png": 80}, others)
    assert Path("out/report.html").read_text("utf-8").count("data:image/jpeg") == 1
    assert f"{Path('in/bob/left.png')};checked" in Path("out/results.edited-1.csv").read_text()
    assert manifest()["finished"]
    assert Path("in/Zelda.png").exists() != deleted
    assert "Already done: 1" in run("in/bob")


def test_images_of_like_names_or_contents_stay():
    for name in "a", "a_mask", "a.v2", "a.eye1", "ab", "a/a":
        put(f"in/{name}.png", 10)
    run("in", "--export", "normalized")
    before = products()
    forget("in/a.png")
    gone = {"masks/in/a.png", "exports/normalized/in/a_mask.png", "exports/normalized/in/a_texture.png"}
    assert (before.keys() - products().keys(), len(results())) == (gone, 5)


def test_the_rows_of_an_image_from_before_it_moved_go_too():
    put("Zelda/a.png", 10)
    run("Zelda", "--overlays")
    Path("Zelda").rename("renamed")
    run("renamed")
    assert "Forgot 2 images" in forget("renamed/a.png")
    assert traces("Zelda") == traces("renamed") == []


def test_an_image_can_be_named_as_the_table_shows_it(monkeypatch):
    put("in/Zelda.png", 10)
    run("in", "--report")
    with monkeypatch.context() as patch:
        patch.chdir("out")
        forget(Path("in/Zelda.png"), "--out", ".")
    assert traces("Zelda") == []


def test_wrong_calls_erase_nothing():
    put("in/a.png", 10)
    assert "not a results folder" in forget("in", status=2)
    assert not Path("out").exists()
    run("in")
    assert "'in/b.png' has no result" in forget("in/b.png", status=1)
    assert "is empty" in forget("", status=2)
    assert results() == {"in/a.png": 10}
