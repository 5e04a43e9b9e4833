"""`irisfast compare` and `irisfast gallery`."""

import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from irises import eye, noise
from PIL import Image

from irisfast import Gallery
from irisfast.cli import main
from irisfast.recognition import searching

NAMES = ["=SUM(1;2)", "anon", "büro, 2"]


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for identity, name in enumerate(NAMES):
        Path("in", name).mkdir(parents=True)
        for seed in range(2):
            Image.fromarray(eye(identity, seed).image).save(f"in/{name}/{seed}.png")
    Image.new("L", (200, 150), 90).save("blank.png")


def run(*command, status=0, stdin=None):
    result = CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status == 2 else list(csv.DictReader(io.StringIO(result.stdout), strict=True))


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_compare_says_by_its_row_and_its_status():
    assert cells(run("compare", "in/anon/0.png", "in/anon/1.png"), "b", "same") == [("in/anon/1.png", "true")]
    [row] = run("compare", "in/anon/0.png", "in/büro, 2/0.png", status=1)
    assert row["same"] == "false" and float(row["false_match_rate"]) > 1e-4
    assert "blank.png: " in run("compare", "in/anon/0.png", "blank.png", status=2)
    assert "missing.png" in run("compare", "missing.png", "blank.png", status=2)


def test_enrol_list_search_and_remove():
    added = run("gallery", "add", "g.db", "in", "blank.png", "--name-by", "folder")
    assert [row["status"] for row in added] == ["ok"] * 6 + ["no_iris"]
    listed = [("'=SUM(1;2)", "2"), ("anon", "2"), ("büro, 2", "2")]
    assert cells(run("gallery", "list", "g.db"), "name", "templates") == listed
    Image.fromarray(eye(2, 5).image).save("probe.png")
    found = run("gallery", "search", "g.db", "probe.png", "blank.png", "--top", "2")
    assert cells(found, "status", "rank", "same") == [
        ("ok", "1", "true"),
        ("ok", "2", "false"),
        ("no_iris", "", ""),
    ]
    assert found[0]["name"] == "büro, 2"
    assert run("gallery", "duplicates", "g.db") == []
    assert cells(run("gallery", "remove", "g.db", "büro, 2", "nobody", status=1), "removed") == [
        ("2",),
        ("0",),
    ]
    assert run("gallery", "search", "g.db", "probe.png")[0]["same"] == "false"


def test_names_by_path_show_duplicates():
    run("gallery", "add", "g.db", "-", stdin="in/anon/0.png\nin/büro, 2/0.png\n./in/anon/1.png\n")
    expected = (os.path.normpath("in/anon/0.png"), os.path.normpath("in/anon/1.png"), "true")
    assert cells(run("gallery", "duplicates", "g.db"), "name_a", "name_b", "same") == [expected]


def test_a_second_run_adds_only_what_is_new():
    run("gallery", "add", "g.db", "in/anon", "in/anon/0.png")
    os.utime("in/anon/1.png", (0, 0))
    Path("in/cut.png").write_bytes(Path("blank.png").read_bytes()[:40])
    again = run("gallery", "add", "g.db", "in", status=1)
    assert [row["status"] for row in again] == ["ok", "ok", "already_there", "ok", "ok", "error"]
    assert run("gallery", "add", "g.db", str(Path("in/anon/0.png").absolute())) == []
    run("gallery", "remove", "g.db", os.path.normpath("in/anon/0.png"))
    assert cells(run("gallery", "add", "g.db", "in/anon/0.png"), "status") == [("ok",)]
    assert len(run("gallery", "list", "g.db")) == 6


def test_limits_keep_a_capture_out():
    rows = run(
        "gallery", "add", "g.db", "in/anon/0.png", "--name", "subject-1", "--limits", "iris_radius=80:"
    )
    assert cells(rows, "name", "status", "reason") == [("subject-1", "unfit", "iris_radius")]
    assert run("gallery", "list", "g.db") == []


@pytest.mark.parametrize("command", [["list"], ["duplicates"], ["remove", "x"], ["search", "in"]])
def test_only_add_makes_a_gallery(command):
    assert "no such gallery" in run("gallery", command[0], "g.db", *command[1:], status=2)
    assert not Path("g.db").exists()


def test_a_picture_in_the_place_of_the_gallery_is_left_alone():
    before = Path("blank.png").read_bytes()
    assert "not an irisfast gallery" in run("gallery", "add", "blank.png", "in", status=2)
    assert Path("blank.png").read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_cluster_that_loses_a_worker_gives_the_same_gallery_and_pairs(monkeypatch):
    distributed = pytest.importorskip("distributed")
    for number in range(300):
        shutil.copy(f"in/{NAMES[number % 3]}/0.png", f"in/{number}.png")
    run("gallery", "add", "local.db", "in", "--workers", "2")
    with Gallery("pairs.db") as gallery:
        gallery.add_many((f"{i}.{capture}", noise(i, capture)) for capture in range(2) for i in range(60))
    pairs = run("gallery", "duplicates", "pairs.db", "--workers", "1")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        on_cluster = "--scheduler", cluster.scheduler_address
        command = [sys.executable, "-m", "irisfast", "gallery", "add", "g.db", "in", *on_cluster]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() and process.stdout.readline()
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
            process.stdout.read()
        assert process.returncode == 0

        def kill_after_the_first(tiles, *_):
            yield next(tiles)
            os.kill(cluster.workers[1].pid, signal.SIGKILL)
            yield from tiles

        monkeypatch.setattr(searching, "_TILE_PROBES", 4)
        monkeypatch.setattr("irisfast.cli.gallery.with_progress", kill_after_the_first)
        assert run("gallery", "duplicates", "pairs.db", *on_cluster) == pairs and len(pairs) == 60
    with Gallery("g.db") as spread, Gallery("local.db") as local:
        assert spread.names() == local.names() and len(spread) == 306
