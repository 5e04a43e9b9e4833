"""One iris against many in memory, and each of many against the others."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from irisfast._core.codes import CODE_BYTES, Shelf
from irisfast.arrays import Doubles, Ints
from irisfast.recognition.matching import Match, evidence_needed, judged
from irisfast.recognition.store import Extent, GalleryError, Store

# The first pass asks for this share of the evidence that a match needs, and about one stranger in 300 to
# 3,000 has that much. At a looser rate it would lose matches.
_SCREEN_SHARE, _STRICTEST_SCREEN, _LOOSEST_SCREENED_RATE = 0.265, 2.5, 1e-9

_SHELF_ENTRIES = 1 << 15
_WORTH_A_THREAD = {True: 8192, False: 512}  # entries, with and without the first pass
_TILE_PROBES, _TILE_ENTRIES = 1024, 8192


def screen_for(pair_rate: float) -> float:
    """The rough evidence that an entry needs to be compared in full. Zero if there is no first pass."""
    if pair_rate > _LOOSEST_SCREENED_RATE:
        return 0
    return min(_SCREEN_SHARE * evidence_needed(pair_rate), _STRICTEST_SCREEN)


class Index:
    """The codes of a gallery in memory, each at its entry's place."""

    def __init__(self) -> None:
        self.extent = Extent(0, 0)
        self._shelves: list[Shelf] = []

    def catch_up(self, store: Store) -> None:
        """Reads what was added or removed since the last call. Call it within a transaction."""
        now = store.extent()
        for number, _, end in _pieces(self.extent.added, now.added):
            if number == len(self._shelves):
                self._shelves.append(Shelf(_SHELF_ENTRIES))
            start, shelf = number * _SHELF_ENTRIES, self._shelves[number]
            store.load(shelf, range(start + len(shelf), start + end))
        if now.removed > self.extent.removed:
            for place in store.removed_since(self.extent.removed):
                number, first = divmod(place, _SHELF_ENTRIES)
                self._shelves[number].put(first, [bytes(CODE_BYTES)])
        self.extent = now

    def ranked(self, code: bytes, threads: int, screen: float) -> Iterator[tuple[int, float, int]]:
        """The place, evidence and shift of each entry that passes `screen`, best first. All pass 0."""

        def search(part: int) -> list[tuple[Ints, Doubles, Ints]]:
            found = []
            for number, first, end in _pieces(size * part // parts, size * (part + 1) // parts):
                places, evidence, shifts = self._shelves[number].search(code, first, end, screen, 0)
                found.append((places + number * _SHELF_ENTRIES, evidence, shifts))
            return found

        if not (size := self.extent.added):
            return
        parts = max(1, min(threads, size // _WORTH_A_THREAD[screen > 0]))
        with ThreadPoolExecutor(parts) as pool:
            others = pool.map(search, range(1, parts))
            found = search(0) + [piece for part in others for piece in part]
        places, evidence, shifts = map(np.concatenate, zip(*found, strict=True))
        for i in np.argsort(-evidence, kind="stable"):
            yield int(places[i]), float(evidence[i]), int(shifts[i])


def _pieces(begin: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The number of each shelf that holds some of these places, and where they begin and end on it."""
    while begin < end:
        number, first = divmod(begin, _SHELF_ENTRIES)
        count = min(end - begin, _SHELF_ENTRIES - first)
        yield number, first, first + count
        begin += count


class Tile(NamedTuple):
    """The pairs of an earlier place and a later one."""

    earlier: range
    later: range


class Pair(NamedTuple):
    """Two entries that are one eye."""

    earlier: int
    later: int
    evidence: float
    shift: int


@dataclass(frozen=True)
class DuplicateSearch:
    """All pairs of a gallery, in tiles. Each tile reads its own rows, so any process can take it."""

    path: str
    size: int
    pair_rate: float

    @classmethod
    def of(cls, store: Store, false_match_rate: float) -> "DuplicateSearch":
        """Each entry is judged as if it were searched for among the others."""
        added, removed = store.extent()
        return cls(str(store.path), added, false_match_rate / max(added - removed - 1, 1))

    def tiles(self) -> list[Tile]:
        return [
            Tile(
                range(row, min(row + _TILE_PROBES, self.size)),
                range(column, min(column + _TILE_ENTRIES, self.size)),
            )
            for row in range(0, self.size, _TILE_PROBES)
            for column in range(row, self.size, _TILE_ENTRIES)
        ]

    def run(self, tasks: list[Tile]) -> list[list[Pair]]:
        with closing(Store(self.path, create=False)) as store:
            return [self._pairs_in(store, tile) for tile in tasks]

    def failed(self, task: Tile, error: Exception) -> list[Pair]:
        raise GalleryError(f"some pairs of {self.path} could not be compared: {error}")

    def named(self, store: Store, tiles: Iterable[list[Pair]]) -> list[tuple[str, str, Match]]:
        """The closest match of each two names, best first."""
        name_at = cache(store.name_at)
        best: dict[frozenset[str], tuple[str, str, Match]] = {}
        for pair in sorted(
            (pair for pairs in tiles for pair in pairs), key=lambda pair: (-pair.evidence, pair)
        ):
            first, second = name_at(pair.earlier), name_at(pair.later)
            if first and second and first != second and (key := frozenset((first, second))) not in best:
                best[key] = first, second, Match(*judged(pair.evidence, pair.shift, self.pair_rate))
        return [found for found in best.values() if found[2].same]

    def _pairs_in(self, store: Store, tile: Tile) -> list[Pair]:
        probes, entries = Shelf(len(tile.earlier)), Shelf(len(tile.later))
        store.load(probes, tile.earlier)
        store.load(entries, tile.later)
        screen, least = screen_for(self.pair_rate), evidence_needed(self.pair_rate)
        pairs = []
        for number, place in enumerate(tile.earlier):
            first = max(0, place + 1 - tile.later.start)
            places, evidence, shifts = entries.search(probes.code(number), first, len(entries), screen, least)
            if len(places):
                found = zip(places.tolist(), evidence.tolist(), shifts.tolist(), strict=True)
                pairs += [Pair(place, tile.later[other], *rest) for other, *rest in found]
        return pairs
