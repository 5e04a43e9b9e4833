"""Nothing is lost, mixed or done twice, however a run ends."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from batches import (
    calls,
    in_scratch_folder,  # noqa: F401
    manifest,
    posix_only,
    put,
    put_many,
    results,
    rows,
    run,
    start,
    wait_for_masks,
)
from PIL import Image
from spot_method import CLOSED, CRASH

MANY = 240
ALL_DONE = {f"in/{number:03}.bmp": number + 1 for number in range(MANY)}


def test_a_second_run_does_only_what_changed():
    for level in (1, 2, 3, 4, 5, CLOSED):
        put(f"in/{level}.bmp", level)
    run("in", "--overlays")
    table = Path("out/results.csv").read_bytes()
    calls()
    Path("in/1.bmp").chmod(0o400)
    Path("out/results.csv").write_text("edited in a spreadsheet")
    assert "Already done: 6" in run("in")
    assert (calls(), Path("out/results.csv").read_bytes()) == ([], table)
    assert Path("out/results.edited-1.csv").read_text() == "edited in a spreadsheet"

    put("in/2.bmp", 20)
    put("in/3.bmp", CLOSED)
    put("in/new.bmp", 30)
    Path("out/masks/in/4.png").unlink()
    os.truncate("out/masks/in/5.png", 0)  # as after a power cut
    run("in")
    assert calls() == [4, 5, 20, 30, CLOSED]
    assert [*results().values()] == [1, 20, "no_iris", "no_iris", 4, 5, 30]
    assert not Path("out/masks/in/3.png").exists()
    assert sorted(path.stem for path in Path("out/overlays/in").iterdir()) == ["1", "2", "4", "5"]


@posix_only
def test_swapped_files_of_one_size_and_date_are_done_again():
    for name, level in (("left", 1), ("right", 2)):
        put(f"in/{name}.bmp", level)
        os.utime(f"in/{name}.bmp", (1e9, 1e9))
    run("in")
    for old, new in (("left", "spare"), ("right", "left"), ("spare", "right")):
        Path(f"in/{old}.bmp").rename(f"in/{new}.bmp")
    run("in")
    assert results() == {"in/left.bmp": 2, "in/right.bmp": 1}


def test_a_moved_archive_is_not_done_again():
    put("old/in/a.png", 1)
    run("old/in")
    calls()
    Path("old").rename("new")
    run("new/in")
    assert (results(), calls()) == ({"new/in/a.png": 1}, [])


def test_the_result_of_a_removed_image_is_set_aside_and_comes_back():
    put("in/a.png", 1)
    put("in/b.png", 2)
    run("in")
    Path("in/a.png").rename("a.png")
    assert "removed.csv: 1" in run("in")
    assert results() == {"in/b.png": 2}
    [removed] = rows("out/removed.csv")
    assert Path("out", removed["mask"]).exists()
    Path("a.png").rename("in/a.png")
    run("in")
    assert (results(), calls()) == ({"in/a.png": 1, "in/b.png": 2}, [1, 2])
    assert not Path("out/removed.csv").exists()


def test_quality_and_exports_can_be_added_later():
    put("in/a.png", 100)
    put("other/b.png", 110)
    run("in", "other")
    run("in", "--quality", "--export", "osiris,usit")
    assert [(row["iris_radius"], row["dilation"]) for row in rows()] == [("", ""), ("15.00", "33.33")]
    assert rows()[0]["quality_failures"] == "not_measured"
    assert "iris_radius" in rows()[1]["quality_failures"].split()
    assert calls() == [100, 100, 110]
    Path("out/exports/osiris/in/a_para.txt").unlink()
    run("in", "other", "--export", "osiris")
    assert (calls(), results()) == ([100, 110], {"in/a.png": 100, "other/b.png": 110})
    assert all(row["dilation"] for row in rows())
    assert Path("out/exports/osiris/in/a_para.txt").exists()
    assert Path("out/exports/usit/in/a_texture.png").exists()


def as_if_made_with_own_model():
    edit_manifest('"model": null', '"model": "ab12"')
    edit_manifest('"shipped_model": "default"', '"shipped_model": null')


def edit_ledger(statement):
    with closing(sqlite3.connect("out/ledger.sqlite")) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: edit_manifest('"spot"', '"svdd"'), "was made with method svdd, not spot"),
        (as_if_made_with_own_model, "was made with model ab12"),
        (lambda: edit_manifest('"format_version": 2', '"format_version": 3'), "format 3"),
        (lambda: edit_manifest("{", ""), "damaged irisfast.json"),
        (lambda: Path("out/irisfast.json").unlink(), "not irisfast's"),
        (lambda: Path("out/ledger.sqlite").unlink(), "lost its ledger"),
        (lambda: os.truncate("out/ledger.sqlite", 0), "lost its ledger"),
        (lambda: edit_ledger("DELETE FROM images"), "lost its ledger"),
        (lambda: edit_ledger("DROP TABLE images"), "did not make"),
        (lambda: Path("out/ledger.sqlite").write_text("x" * 4096), "ledger.sqlite is damaged"),
    ],
)
def test_a_folder_of_other_results_is_left_untouched(spoil, message):
    put("in/a.png", 1)
    run("in")
    put("in/a.png", 2)
    spoil()
    [line] = run("in", status=2).splitlines()
    assert message in line
    assert results() == {"in/a.png": 1}


def edit_manifest(old, new):
    path = Path("out/irisfast.json")
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize(
    "name", [*(pytest.param(name, marks=posix_only) for name in ["SIGINT", "SIGTERM"]), "SIGKILL"]
)
def test_a_stopped_run_goes_on_where_it_was(name, workers):
    put_many(MANY)
    process = start("in", "--workers", workers, seconds=0.005)
    wait_for_masks(80 if name == "SIGKILL" else 1)
    # A terminal sends Ctrl-C to the whole group. The others reach the parent alone.
    if name == "SIGINT":
        os.killpg(process.pid, signal.SIGINT)
    else:
        (process.kill if name == "SIGKILL" else process.terminate)()
    output, _ = process.communicate(timeout=60)  # returns once the workers have gone as well
    assert process.returncode == (130 if name != "SIGKILL" else 1 if os.name == "nt" else -9)
    assert "Traceback" not in output
    assert not manifest()["finished"]
    assert results().items() < ALL_DONE.items()
    for path in Path("out/masks/in").iterdir():
        with Image.open(path) as mask:
            mask.load()
    before = calls()
    run("in", "--workers", "1")
    assert results() == ALL_DONE
    assert manifest()["finished"]
    assert len(before) + len(calls()) - MANY <= (64 if name == "SIGKILL" else 0)


@posix_only
@pytest.mark.parametrize("limit", [20, 30_000, 150_000])
def test_a_full_disk_is_one_line_and_loses_nothing(limit):
    import resource

    put_many(MANY)
    process = start(
        "in", "--workers", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2)
    )
    [line] = process.communicate(timeout=60)[0].splitlines()
    assert process.returncode == 2
    assert "cannot write" in line
    run("in", "--workers", "1")
    assert results() == ALL_DONE


def test_a_mask_that_cannot_be_written_stops_the_run():
    put("in/a.png", 1)
    run("in")
    shutil.rmtree("out/masks")
    Path("out/masks").touch()
    assert "cannot write" in run("in", status=2)
    assert not manifest()["finished"]


def test_two_runs_cannot_share_a_folder():
    put_many(MANY)
    first = start("in", "--workers", "2", seconds=0.1)
    try:
        wait_for_masks(1)
        assert "another irisfast run" in run("in", status=2)
    finally:
        first.kill()
        first.communicate()


def test_an_image_that_kills_its_worker_costs_only_its_own_row():
    put_many(40)
    put("in/020.bmp", CRASH)
    process = start("in", "--workers", "2")
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 1, output
    assert results() == dict([*ALL_DONE.items()][:40]) | {"in/020.bmp": "error"}
