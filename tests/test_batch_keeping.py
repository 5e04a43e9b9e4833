"""A run removes only what irisfast wrote, unchanged since, for an image whose content changed."""

import os
from pathlib import Path

import pytest
from batches import (
    calls,
    correct,
    files,
    in_scratch_folder,  # noqa: F401
    posix_only,
    products,
    put,
    results,
    rows,
    run,
)
from spot_method import CLOSED, Spot

from irisfast.batch import job, stamps
from irisfast.errors import ImageError
from irisfast.methods import METHODS

EVERYTHING = ["--overlays", "--export", "normalized", "--report"]
LIST = "in/a.png\nin/b.png"


@pytest.fixture
def done():
    """The files of two images, made from a list."""
    put("in/a.png", 50)
    put("in/b.png", 60)
    run(*EVERYTHING, stdin=LIST)
    calls()
    return products()


def rename_the_folder(_):
    Path("in").rename("away")


def leave_a_dangling_link(_):
    Path("in/a.png").unlink()
    Path("in/a.png").symlink_to("nowhere")


def refuse_reading(monkeypatch):
    def refusing(path, *arguments, **options):
        if path.endswith("/in/a.png") and "/out/" not in path:
            raise PermissionError(13, "Permission denied")
        return open(path, *arguments, **options)  # noqa: PTH123

    os.utime("in/a.png", (1e9, 1e9))
    monkeypatch.setattr(stamps, "open", refusing, raising=False)  # permissions do not stop root


@pytest.mark.parametrize(
    "hide",
    [
        rename_the_folder,
        *(pytest.param(f, marks=posix_only) for f in (leave_a_dangling_link, refuse_reading)),
    ],
)
def test_an_image_that_cannot_be_reached_keeps_its_result(done, hide, monkeypatch):
    report = Path("out/report.html").read_bytes()
    hide(monkeypatch)
    assert "Could not be reached" in run(stdin=LIST)
    assert (results(), products(), calls()) == ({"in/a.png": 50, "in/b.png": 60}, done, [])
    assert Path("out/report.html").read_bytes() == report


def test_an_image_that_its_worker_cannot_read_keeps_its_result(done, monkeypatch):
    def lost(path):
        raise ImageError(f"{path}: the drive went away")

    monkeypatch.setattr(job, "read_bytes", lost)
    assert f"'in{os.sep}a.png' keeps its earlier result: the drive went away" in run(
        "in", "--quality", status=1
    )
    assert (results(), products()) == ({"in/a.png": 50, "in/b.png": 60}, done)


def test_touching_the_images_changes_nothing(done):
    before = files()
    for path in Path("in").iterdir():
        os.utime(path, (1e9, 1e9))
    run(stdin=LIST)
    assert (files() | {"ledger.sqlite": 0}, calls()) == (before | {"ledger.sqlite": 0}, [])


@pytest.mark.parametrize("meanwhile", [None, CLOSED, "empty"])
def test_a_changed_image_gets_the_products_that_it_had(done, meanwhile):
    if meanwhile:
        put("in/a.png", CLOSED) if meanwhile == CLOSED else os.truncate("in/a.png", 0)
        run(stdin=LIST, status=int(meanwhile == "empty"))
        assert products() == {name: data for name, data in done.items() if "/b" in name}
    put("in/a.png", 70)
    run(stdin=LIST)
    assert results() == {"in/a.png": 70, "in/b.png": 60}
    assert products().keys() == done.keys()
    assert products()["overlays/a.jpg"] != done["overlays/a.jpg"]


def test_overlays_that_the_user_deleted_do_not_come_back_unasked(done):
    Path("out/overlays/a.jpg").unlink()
    run(stdin=LIST)
    run("--quality", stdin=LIST)
    assert not Path("out/overlays/a.jpg").exists()
    run("--overlays", stdin=LIST)
    assert products() == done


def test_a_corrected_mask_stands_until_its_image_changes_and_is_kept_even_then(done, monkeypatch):
    corrected = correct("masks/a.png")
    run(stdin=LIST)
    assert "left as they are: 1" in run("--quality", "--export", "usit", stdin=LIST)
    monkeypatch.setitem(METHODS, "spot", Spot(seconds=1e-9))
    run("--redo", stdin=LIST)
    assert (rows()[0]["mask"], products()["masks/a.png"]) == ("masks/a.png", corrected)
    for level in 70, 80:
        put("in/a.png", level)
        run(stdin=LIST)
        assert (results()["in/a.png"], rows()[0]["mask"]) == (level, "masks/a.v2.png")
    put("in/a.png", CLOSED)
    run(stdin=LIST)
    assert files("masks") == {"masks/a.png": corrected, "masks/b.png": done["masks/b.png"]}


def test_an_edit_that_keeps_the_size_is_noticed():
    put("in/a.png", 50)
    run("in", "--export", "osiris")
    mask = Path("out/exports/osiris/in/a_mask.bmp")
    mask.write_bytes(edited := mask.read_bytes()[:-1] + b"\xff")
    put("in/a.png", 60)
    run("in")
    assert mask.read_bytes() == edited
    assert sorted(os.listdir(mask.parent)) == ["a.v2_mask.bmp", "a.v2_para.txt", "a_mask.bmp"]  # noqa: PTH208


def test_a_mask_that_was_cut_short_is_made_again(done):
    os.truncate("out/masks/a.png", 40)
    run(stdin=LIST)
    assert products() == done


def test_the_users_own_files_in_the_folder_survive():
    own = [
        Path(name) for name in (".partial/0123456789abcdef", "removed.csv", "masks/in/b.png", "report.html")
    ]
    own[0].parent.mkdir()
    own[0].write_text("mine")
    put("in/a.png", 10)
    run("in", "--out", ".")
    for path in own[1:]:
        path.write_text("mine")
    put("in/b.png", 20)
    run("in", "--out", ".")
    assert [path.read_text() for path in own] == ["mine"] * 4
    assert "kept as report.edited-1.html" in run("in", "--out", ".", "--report")
    assert Path("report.edited-1.html").read_text() == "mine"


def test_new_limits_judge_the_rows_again_and_stay():
    put("in/a.png", 50)
    put("in/closed.png", CLOSED)
    run("in", "--limits", "iris_radius=10:")
    assert [row["quality_failures"] for row in rows()] == ["", "not_measured"]
    run("in", "--limits", limits := "iris_radius=20:,dilation=:10")
    calls()
    run("in", "--quality")
    assert (rows()[0]["quality_failures"], rows()[0]["quality_limits"]) == ("iris_radius dilation", limits)
    assert calls() == []
