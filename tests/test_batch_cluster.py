"""--scheduler, on a real cluster of two worker processes on loopback."""

import os
import signal
import socket
from pathlib import Path

import pytest
from batches import in_scratch_folder, posix_only, put, put_many, rows, run, start, wait_for_masks  # noqa: F401
from spot_method import CLOSED

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@posix_only
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(monkeypatch):
    put_many(200)
    put("in/closed.png", CLOSED)
    put("in/pair.png", 200, 100)
    Path("in/empty.png").touch()
    run("in", "--out", "local", "--quality", "--all-eyes", "--workers", "1", status=1)
    monkeypatch.setenv("SPOT_SECONDS", "0.01")
    with local_cluster(2) as cluster:
        process = start("in", "--quality", "--all-eyes", "--scheduler", cluster.scheduler_address)
        wait_for_masks(30)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert process.poll() is None
        output, _ = process.communicate(timeout=120)
    assert process.returncode == 1, output
    assert Path("out/results.csv").read_bytes() == Path("local/results.csv").read_bytes()
    assert len(rows()) == 204


def test_losing_the_scheduler_is_one_line(monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    put_many(2)
    with local_cluster(0) as cluster:
        process = start("in", "--scheduler", cluster.scheduler_address)
        assert "Waiting for workers" in process.stdout.readline()
    [line] = process.communicate(timeout=120)[0].splitlines()
    assert (process.returncode, "lost the Dask scheduler" in line) == (2, True)


def test_a_scheduler_that_does_not_answer_is_one_line():
    import dask

    put_many(2)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        [line] = run("in", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}", status=2).splitlines()
    assert "cannot reach a Dask scheduler" in line
