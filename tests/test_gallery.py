import os
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple

import pytest
from irises import noise

from irisfast import ArgumentError, Gallery, compare
from irisfast.recognition import gallery as gallery_module
from irisfast.recognition import searching
from irisfast.recognition.store import GalleryError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "people #1?.db" if os.name == "posix" else tmp_path / "people #1.db"


@pytest.fixture
def people(path):
    with Gallery(path) as gallery:
        gallery.add_many((f"person {i}", noise(i)) for i in range(40))
        yield gallery


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_a_search_ranks_as_compare_does(people):
    probe = noise(7, 1)
    expected = sorted(
        ((compare(probe, noise(i), false_match_rate=1e-6 / 40), i) for i in range(40)),
        key=lambda pair: pair[0].distance,
    )
    found = people.search(probe)
    assert [astuple(each) for each in found] == [
        (*astuple(match), f"person {i}") for match, i in expected[:5]
    ]
    assert [each.same for each in found] == [True, False, False, False, False]
    assert len(people.search(probe, top=99)) == len(people) == 40


def test_a_name_comes_once_with_its_closest_template(people):
    people.add("person 7", bytes(noise(7, 1)))
    first, second = people.search(noise(7, 1), top=2)
    assert (first.name, first.distance) == ("person 7", compare(noise(7, 1), noise(7, 1)).distance)
    assert second.name != "person 7" and people.names()["person 7"] == 2 and len(people) == 41


def test_the_decision_tightens_with_the_size(people):
    probe = noise(7, 1, spoilt=2.5)
    rate = compare(probe, noise(7)).false_match_rate
    assert not people.search(probe, false_match_rate=39 * rate)[0].same
    assert people.search(probe, false_match_rate=41 * rate)[0].same


def test_an_empty_gallery_finds_nothing(path):
    with Gallery(path) as gallery:
        assert (len(gallery), gallery.search(noise(0)), gallery.duplicates(), gallery.remove("x")) == (
            0,
            [],
            [],
            0,
        )


@pytest.fixture
def crowd(path, monkeypatch):
    """Large enough for several shelves, threads and tiles, once those are made small."""
    monkeypatch.setattr(searching, "_SHELF_ENTRIES", 100)
    monkeypatch.setattr(searching, "_WORTH_A_THREAD", {True: 10, False: 10})
    monkeypatch.setattr(searching, "_TILE_PROBES", 70)
    monkeypatch.setattr(searching, "_TILE_ENTRIES", 130)
    monkeypatch.setattr(gallery_module, "_FEWEST_SCREENED", 100)
    with Gallery(path, threads=3) as gallery:
        gallery.add_many((str(i), noise(i)) for i in range(330))
        yield gallery


def test_the_first_pass_and_the_threads_change_no_match(crowd, path):
    with Gallery(path, threads=1) as alone:
        for i in (0, 99, 100, 110, 219, 220, 329):
            [found] = crowd.search(noise(i, 1), top=1, false_match_rate=1e-7)
            assert (found.name, found.same, found.distance) == (
                str(i),
                True,
                compare(noise(i, 1), noise(i)).distance,
            )
            assert crowd.search(noise(i, 1), 50, false_match_rate=1e-7) == alone.search(
                noise(i, 1), 50, false_match_rate=1e-7
            )
    assert len(crowd.search(noise(999), top=50, false_match_rate=1e-7)) == 50


@pytest.mark.parametrize("rate", [1e-6, 1e-7], ids=["in full", "screened"])
def test_duplicates_are_the_pairs_of_names_with_one_eye(crowd, rate):
    twins = (0, 69, 70, 200, 329)
    crowd.add_many((f"again {i}", noise(i, capture)) for i in twins for capture in (1, 2))
    crowd.add("5", noise(5, 1))
    crowd.add("gone", noise(6, 1))
    crowd.remove("gone")
    found = crowd.duplicates(false_match_rate=rate)
    assert sorted(pair[:2] for pair in found) == sorted((str(i), f"again {i}") for i in twins)
    closest = [min(compare(noise(i), noise(i, capture)).distance for capture in (1, 2)) for i in twins]
    assert [pair[2].distance for pair in found] == sorted(closest)


def test_a_reader_sees_what_another_connection_adds_and_removes(people, path):
    assert people.search(noise(3, 1))[0].name == "person 3"
    with Gallery(path) as writer:
        writer.add("new", noise(50))
        assert writer.remove("person 3") == 1
    assert people.search(noise(50, 1))[0].name == "new"
    assert not people.search(noise(3, 1))[0].same and len(people) == 40


def test_threads_may_share_a_gallery(people):
    def enrol_and_find(i):
        people.add(str(i), noise(i))
        return people.search(noise(i, 1))[0].name

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(enrol_and_find, range(50, 62))) == [str(i) for i in range(50, 62)]


def test_a_removed_entry_leaves_no_trace(path):
    rng = random.Random(0)
    names = [f"<person {i}>" + "é" * rng.choice([0, 3, 27, 28, 400, 9000]) for i in range(120)]
    with Gallery(path) as gallery:
        for first in range(0, 120, 30):
            gallery.add_many((names[i], noise(i)) for i in range(first, first + 30))
        gone = rng.sample(range(120), 60)
        assert [gallery.remove(names[i]) for i in gone] == [1] * 60
        data = path.read_bytes()
    for i in range(120):
        assert (names[i][:12].encode() in data) == (bytes(noise(i))[500:532] in data) == (i not in gone)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("made_empty_before", [False, True])
def test_only_the_owner_may_read_the_file(path, made_empty_before):
    if made_empty_before:
        path.touch()
        path.chmod(0o666)
    Gallery(path).close()
    assert path.stat().st_mode & 0o777 == 0o600


WRITER = """
import itertools, sys, irisfast
template = irisfast.Template.from_bytes(sys.stdin.buffer.read())
gallery = irisfast.Gallery(sys.argv[1])
for i in itertools.count():
    gallery.add_many([(str(i), template)] * 300)
    print(i, flush=True)
"""


def test_what_was_added_survives_a_kill_while_another_process_reads(people, path):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        writer.stdin.write(bytes(noise(99)))
        writer.stdin.close()
        for _ in range(3):
            last = int(writer.stdout.readline())
            assert people.search(noise(3, 1), top=1)[0].name == "person 3"
        writer.kill()
        last = max([last, *map(int, writer.stdout)])
    with Gallery(path) as gallery:
        counts = [count for name, count in gallery.names().items() if name.isdigit()]
        assert len(counts) > last and set(counts) == {300}
        assert gallery.search(noise(99, 1), top=1)[0].same


def test_names_stay_text(people):
    names = ["'); DROP TABLE entries; --", "007", "1e3", "a\0b", "%", "李", " "]
    people.add_many((name, noise(50 + i)) for i, name in enumerate(names))
    assert [people.search(noise(50 + i))[0].name for i in range(len(names))] == names
    assert [people.remove(name) for name in ["7", "a", *names]] == [0, 0] + [1] * len(names)


@pytest.mark.parametrize("name", ["", 7, None, b"bytes", "\udc80"])
def test_a_bad_name_adds_nothing(people, name):
    with pytest.raises(ArgumentError, match="name"):
        people.add_many([("fine", noise(50)), (name, noise(51))])
    assert len(people) == 40


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"x"), "not an irisfast gallery"),
        (lambda path: path.write_text("name,template\n" * 99), "not an irisfast gallery"),
        (lambda path: (path.unlink(), change(path, "CREATE TABLE other (x)")), "not an irisfast gallery"),
        (lambda path: os.truncate(path, 50_000), "cut off"),
        (lambda path: os.truncate(path, path.stat().st_size - 9), "cut off"),
        (lambda path: change(path, "PRAGMA user_version = 2"), "format 2"),
        (lambda path: change(path, "UPDATE about SET encoder = 2"), "encoder 2"),
        (lambda path: change(path, "DELETE FROM templates WHERE id = 5"), "damaged"),
        (lambda path: change(path, "UPDATE templates SET template = x'00' WHERE id = 5"), "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(bytes(noise(3))[500:508], bytes(8))),
            "remove 'person 3' and add it again",
        ),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_and_left_as_it_was(people, path, spoil, message):
    people.close()
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(GalleryError, match=message), Gallery(path) as gallery:
        gallery.search(noise(3))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_what_cannot_be_opened_is_named(people, tmp_path):
    with pytest.raises(GalleryError, match="no such gallery"):
        Gallery(tmp_path / "missing.db", create=False)
    for place in tmp_path, tmp_path / "missing" / "people.db":
        with pytest.raises(GalleryError, match=place.name):
            Gallery(place)
    with pytest.raises(ArgumentError, match="top"):
        people.search(noise(0), top=0)
    people.close()
    with pytest.raises(GalleryError, match="closed"):
        people.add("late", noise(0))
