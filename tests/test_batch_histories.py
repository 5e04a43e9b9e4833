"""Seeded random histories of an archive and its results folder, with the rules checked after each step."""

import os
import random
import shutil
import zlib
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from batches import correct, files, forget, in_scratch_folder, manifest, products, put, rows, run, traces  # noqa: F401
from PIL import Image
from spot_method import CLOSED, Spot

from irisfast.batch import layout
from irisfast.batch.ledger import Ledger
from irisfast.methods import METHODS

STEPS = 45
OPTIONS = [
    *(["--overlays"], ["--export", "normalized"], ["--export", "osiris"], ["--quality"], ["--limits", "iso"]),
    *(["--redo"], ["--report"], ["--all-eyes"]),
]


class Killed(BaseException):
    """Passes every handler, and leaves the folder as kill -9 would."""


class History:
    def __init__(self, seed, monkeypatch):
        self.random, self.monkeypatch = random.Random(seed), monkeypatch
        self.names = (f"eye{number:03}x" for number in count())
        self.root, self.moves, self.moved = "site0/in", 0, False
        self.levels = {}  # by name: those of the image's eyes
        self.corrected = {}  # by file
        self.changed = set()  # since they last had a complete run
        self.other_pictures = defaultdict(list)  # by name: earlier paths, which held other contents
        self.had = {}  # by name: the trees that held its files after the last complete run

    def path(self, name):
        return Path(self.root, f"group{zlib.crc32(name.encode()) % 2}", f"{name}.bmp")

    def some(self):
        return self.random.choice(sorted(self.levels))

    def add(self, name=None):
        levels = self.random.choice(
            [[CLOSED], *(self.random.sample(range(20, 240, 20), n) for n in (1, 1, 2))]
        )
        self.levels[name := name or next(self.names)] = levels
        put(self.path(name), *levels)

    def change(self):
        self.changed.add(name := self.some())
        self.add(name)
        inside = self.path(name).relative_to(self.root)
        self.other_pictures[name] = [Path(f"site{number}/in", inside) for number in range(self.moves + 1)]

    def touch(self):
        os.utime(self.path(self.some()), (stamp := self.random.randrange(10**9, 2 * 10**9), stamp))

    def move(self):
        self.moves += 1
        self.moved = True
        site = f"site{self.moves}"
        Path(self.root).parent.rename(site)
        self.root = f"{site}/in"

    def upgrade(self):
        self.monkeypatch.setitem(METHODS, "spot", Spot(seconds=self.random.random() * 1e-9))

    def correct(self):
        if pictures := sorted(files("masks", "overlays")):
            name = self.random.choice(pictures)
            self.corrected[name] = correct(name)

    def forget(self):
        name, before = self.some(), products()
        paths = [self.path(name), *self.other_pictures[name]]
        if self.random.random() < 0.3:
            self.killed(lambda: forget(*paths, status=None))
        forget(*paths, status=None)
        assert traces(name) == []
        self.check_kept(before, excused={name} | self.changed, forgotten=name)
        self.path(name).unlink()
        del self.levels[name]
        self.corrected = {file: data for file, data in self.corrected.items() if name not in file}

    def hide_and_run(self):
        """The images are listed as before, but none can be reached."""
        self.run()
        before, table = products(), rows()
        Path(self.root).rename("away")
        run(*self.options(), stdin="\n".join(row["image"] for row in table))
        Path("away").rename(self.root)
        assert products() == before
        assert [row["mask"] for row in rows()] == [row["mask"] for row in table]

    def options(self):
        return [word for option in OPTIONS if self.random.random() < 0.15 for word in option]

    def kill_a_run(self):
        before, options = products(), self.options()
        self.killed(lambda: run(self.root, *options))
        self.check_kept(before, excused=self.changed)

    def killed(self, command):
        """Stops `command` before a random one of its writes, deletions and records."""
        left = iter(range(self.random.randrange(12)))

        def mortal(function):
            def call(*arguments, **options):
                if next(left, None) is None:
                    raise Killed
                return function(*arguments, **options)

            return call

        with self.monkeypatch.context() as patch:
            for owner, name in (os, "replace"), (layout, "delete"), (Ledger, "record"):
                patch.setattr(owner, name, mortal(getattr(owner, name)))
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)
            with pytest.raises(Killed):
                command()
                raise Killed

    def run(self):
        before = products()
        run(self.root, *self.options())
        self.check_kept(before, excused=self.changed)
        self.check_rows()
        now = products()
        for name, levels in self.levels.items():
            if self.moved and name in self.changed:  # another picture at another path is another image
                self.had.pop(name, None)
            if levels != [CLOSED]:
                trees = {file.rpartition("/in/")[0] for file in now if name in file}
                assert trees >= self.had.get(name, set())
                self.had[name] = {
                    file.rpartition("/in/")[0] for file in now if name in file and file not in self.corrected
                }
        self.changed, self.moved = set(), False

    def check_kept(self, before, excused, forgotten="nobody"):
        """Only the files of `excused` images may differ, and of those never one that was corrected."""
        now = products()
        for file, data in before.items():
            if (file in self.corrected and forgotten not in file) or not any(
                name in file for name in excused
            ):
                assert now.get(file) == data, file

    def check_rows(self):
        assert manifest()["finished"]
        assert not [name for name in files() if "edited" in name]
        found = {}
        for row in rows():
            level = round(float(row["iris_x"])) if row["status"] == "ok" else CLOSED
            found.setdefault(Path(row["image"]), []).append(level)
            if row["mask"] and row["mask"] not in self.corrected:
                assert np.asarray(Image.open(Path("out", row["mask"]))).sum() == 20 * level
            if "quality_failures" in row:
                assert row["quality_score"] or row["quality_failures"] == "not_measured"
        assert found.keys() == {*map(self.path, self.levels)}
        for name, levels in self.levels.items():
            assert found[self.path(name)] in (levels[:1], sorted(levels))


@pytest.mark.parametrize("seed", range(int(os.environ.get("IRISFAST_HISTORIES", 12))))
def test_no_history_loses_work(seed, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    history = History(seed, monkeypatch)
    steps = {
        **{history.add: 3, history.change: 3, history.touch: 1, history.move: 1, history.upgrade: 0.5},
        **{history.correct: 2, history.forget: 1, history.hide_and_run: 1},
        **{history.kill_a_run: 3, history.run: 3},
    }
    for _ in range(3):
        history.add()
    history.run()
    for step in history.random.choices([*steps], [*steps.values()], k=STEPS):
        step()
        if not history.levels:
            history.add()
    history.run()
