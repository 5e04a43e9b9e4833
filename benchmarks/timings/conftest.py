"""The fixtures `race`, `figure` and `size`, and the record of a run."""

import os
import re
import time

# Before NumPy loads: its BLAS is a peer too, and every race is on one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import cv2
import numpy as np
import pytest

from benchmarks import tables
from benchmarks.timings import inputs, memory, timing
from irisfast import kernels
from irisfast._core import simd

RECORD = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--ours-only", action="store_true", help="no peers, memory or other instruction sets")


def pytest_configure(config):
    cv2.setNumThreads(1)
    memory.settle_allocator()
    config.stash[RECORD] = {
        "format_version": tables.FORMAT_VERSION,
        "images": inputs.description(),
        "isa": simd.active(),
        "elapsed_seconds": 0.0,
        "processor_seconds": 0.0,
        "rows": [],
        "figures": [],
        "stages": {},
    }


def pytest_report_header(config):
    return f"timing {inputs.description()}, with {simd.active()}"


def pytest_benchmark_update_json(config, output_json):
    output_json["irisfast"] = config.stash[RECORD]


def pytest_terminal_summary(terminalreporter, config):
    record = config.stash[RECORD]
    for table in (tables.times(record["rows"]), tables.figures(record["figures"])):
        terminalreporter.write_line("\n" + tables.as_text(table))
    timed = {word for row in record["rows"] for word in re.findall(r"\w+", row["label"])}
    whole_suite = not config.getoption("keyword") and not any(".py" in path for path in config.args)
    if whole_suite and (untimed := sorted({*kernels.__all__} - timed)):
        terminalreporter.write_line(f"\nPublic kernels that this run did not time: {', '.join(untimed)}.")
    terminalreporter.write_line(f"\n{tables.verdict(record)} Timed on {record['images']}.")


@pytest.fixture(scope="session")
def record(pytestconfig):
    return pytestconfig.stash[RECORD]


@pytest.fixture(params=inputs.SIZES)
def size(request):
    """Runs the benchmark at each of the three picture sizes."""
    return request.param


@pytest.fixture
def figure(record):
    """Reports a value beside its target. A miss is printed; only a wrong answer fails the run."""

    def report(label, value, *, at_least=None, at_most=None):
        if value is not None:
            record["figures"].append(
                {"label": label, "value": float(value), "at_least": at_least, "at_most": at_most}
            )

    return report


@pytest.fixture
def race(benchmark, record, figure, request):
    """Times `ours(item)` over `items`, once in a benchmark, and returns the Timing.

    `peer` is (name, call), timed on the same items. `check(our_result, peer_result)` asserts that
    the answers agree. `at_least` is the target for the speed-up. With `in_process` false, as for a
    command, memory and the other instruction sets are left out.
    """

    def run(label, ours, items, *, peer=None, check=None, at_least=None, in_process=True, passes=1):
        start = time.perf_counter(), time.process_time()
        timed = timing.time_benchmark(benchmark, ours, items, passes)
        row = {
            "label": label,
            "test": request.node.nodeid,
            "section": request.module.__doc__.splitlines()[0].rstrip("."),
            "median": timed.median,
            "p99": float(np.percentile(benchmark.stats.stats.data, 99)),
        }
        complete = not request.config.getoption("ours_only")
        if complete and peer:
            answers = []
            timed.peer_seconds = timing.time_call(peer[1], items, answers)
            for our_answer, their_answer in zip(timed.results, answers, strict=True) if check else ():
                check(our_answer, their_answer)
            row |= {
                "peer": peer[0],
                "peer_median": float(np.median(timed.peer_seconds)),
                "speedup": timed.speedup(),
            }
            if at_least:
                figure(f"{label}: times faster than {peer[0]}", timed.speedup(), at_least=at_least)
        if complete and in_process:
            timed.isa_seconds = timing.time_other_isas(ours, items)
            row["isas"] = {name: float(np.median(seconds)) for name, seconds in timed.isa_seconds.items()}
            row["megabytes"] = memory.peak_megabytes(lambda: ours(items[0]))
            record["elapsed_seconds"] += time.perf_counter() - start[0]
            record["processor_seconds"] += time.process_time() - start[1]
        record["rows"].append(row)
        return timed

    return run
