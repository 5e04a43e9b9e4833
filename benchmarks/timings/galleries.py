"""Galleries of made-up strangers, of any size, and the figures that need a large one.

    python -m benchmarks.timings.galleries [--share 0.1]

At its full size this takes some minutes, 2 GB of temporary files and 4 GB of memory.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

import irisfast
from irisfast._core.codes import with_redundancy
from irisfast.recognition.codes import HEADER_BYTES, TEMPLATE_BYTES
from irisfast.synthetic import Scene, render

MODELS, SECTORS, BATCH = 2000, 16, 10_000

OPEN_AND_SEARCH = """
import json, resource, sys, time, irisfast
probe, Gallery = irisfast.Template.from_bytes(sys.stdin.buffer.read()), irisfast.Gallery
held = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before, start = held(), time.perf_counter()
gallery = Gallery(sys.argv[1], create=False)
name = gallery.search(probe)[0].name
print(json.dumps([name, time.perf_counter() - start, held() - before]))
"""


def strangers(count, seed=0):
    """Templates with the masks of an open eye, whose sectors are drawn from the codes of many patterns."""
    rng = np.random.default_rng(seed)
    seg = render(Scene(width=200, height=150, iris_radius=60, upper_lid=0.7)).truth
    patterns = (
        rng.integers(40, 200, (50, 67), np.uint8).repeat(3, 0).repeat(3, 1)[:, :200] for _ in range(MODELS)
    )
    models = [bytes(irisfast.encode(pattern, seg)) for pattern in patterns]
    start, rest = models[0][: HEADER_BYTES - 4], models[0][HEADER_BYTES + 1024 :]
    bits = np.array([np.frombuffer(each, "<u4", 256, HEADER_BYTES) for each in models]).reshape(
        -1, 16, SECTORS
    )
    for _ in range(count):
        picks = rng.integers(2 * MODELS, size=SECTORS)
        mixed = bits[picks // 2, :, np.arange(SECTORS)].T ^ (picks % 2 * 0xFFFFFFFF).astype("<u4")
        code = with_redundancy(mixed.tobytes() + rest)
        yield irisfast.Template.from_bytes(start + struct.pack("<I", zlib.crc32(code)) + code)


def fill(path, count):
    """Names the entries by their numbers, and returns a few of their templates by name."""
    some, batch = {}, []
    with irisfast.Gallery(path) as gallery:
        for number, template in enumerate(strangers(count)):
            batch.append((str(number), template))
            if number % max(count // 8, 1) == 0:
                some[str(number)] = template
            if len(batch) == BATCH or number == count - 1:
                gallery.add_many(batch)
                batch = []
    return some


def opening(path, count):
    """Seconds from opening to the first answer in a new process, and its memory over the templates' size."""
    name, template = fill(path, count).popitem()
    command = [sys.executable, "-c", OPEN_AND_SEARCH, path]
    found, seconds, memory = json.loads(subprocess.check_output(command, input=bytes(template)))
    assert found == name
    return seconds, memory / (count * TEMPLATE_BYTES)


def finding_duplicates(path, count):
    """Seconds on the clock and on the processor, with two threads."""
    planted = fill(path, count)
    with irisfast.Gallery(path, threads=2) as gallery:
        gallery.add_many((f"again {name}", template) for name, template in planted.items())
        start = time.perf_counter(), time.process_time()
        pairs = gallery.duplicates()
        seconds = time.perf_counter() - start[0], time.process_time() - start[1]
    assert {(name, f"again {name}") for name in planted} <= {pair[:2] for pair in pairs}
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--share", type=float, default=1, help="of the full sizes")
    share = parser.parse_args().share
    with tempfile.TemporaryDirectory() as folder:
        seconds, memory = opening(Path(folder, "large.db"), count := int(share * 1_000_000))
        print(
            f"{count:,} templates: opened and searched in {seconds:.2f} s, in {memory:.2f} times their size"
        )
        clock, processor = finding_duplicates(Path(folder, "pairs.db"), count := int(share * 100_000))
        print(f"{count:,} templates: duplicates in {clock:.1f} s on two threads ({processor:.1f} s of CPU)")


if __name__ == "__main__":
    main()
