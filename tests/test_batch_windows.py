"""On Windows, open files cannot be replaced, logs have a code page, and paths have backslashes."""

import os
import signal
import threading
from pathlib import Path

import pytest
import spot_method
from batches import forget, in_scratch_folder, manifest, put, put_many, results, run, start, traces  # noqa: F401

windows_only = pytest.mark.skipif(os.name != "nt", reason="other systems replace and delete open files")


@pytest.fixture
def done():
    put("in/alice.png", 1)
    run("in")
    put("in/bob.png", 2)


def test_a_run_waits_for_a_short_look_at_the_table(done):
    with Path("out/results.csv").open("rb") as table:
        threading.Timer(0.3, table.close).start()
        run("in")
    assert results() == {"in/alice.png": 1, "in/bob.png": 2}


@windows_only
def test_a_table_that_stays_open_is_named_and_nothing_is_lost(done):
    with Path("out/results.csv").open("rb"):
        assert "is it open in another program?" in run("in", status=2)
    run("in")
    assert results() == {"in/alice.png": 1, "in/bob.png": 2}


@windows_only
def test_forgetting_fails_while_a_mask_is_open_and_can_be_repeated(done):
    with Path("out/masks/in/alice.png").open("rb"):
        assert "alice.png" in forget("in/alice.png", status=2)
    forget("in/alice.png")
    assert traces("alice") == []


def test_ctrl_c_stops_a_run_that_then_goes_on(monkeypatch):
    put_many(40)
    segment = spot_method.Spot.segment

    def interrupted(self, grey, model):
        if grey[0, 0] == 3:
            signal.raise_signal(signal.SIGINT)
        return segment(self, grey, model)

    with monkeypatch.context() as patch:
        patch.setattr(spot_method.Spot, "segment", interrupted)
        run("in", "--workers", "1", status=130)
    assert 3 <= len(results()) < 40 and not manifest()["finished"]
    run("in", "--workers", "1")
    assert len(results()) == 40


def test_a_log_whose_code_page_lacks_a_name_does_not_fail_the_run(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    put("in/a.png", 1)
    process = start("in", "--out", "目")
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 0 and "1 ok" in output, output


def test_an_error_shows_backslashes_as_they_were_typed(done):
    assert r"'in\carol.png'" in forget(r"in\carol.png", status=None)
