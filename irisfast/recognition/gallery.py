"""Named templates in one file, to search and to check for duplicates."""

import os
import threading
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Integral
from typing import Self

from irisfast.cores import usable_cores
from irisfast.errors import ArgumentError
from irisfast.recognition.matching import (
    ONE_IN_A_MILLION,
    Match,
    TemplateLike,
    as_template,
    check_rate,
    judged,
)
from irisfast.recognition.searching import DuplicateSearch, Index, screen_for
from irisfast.recognition.store import Store

_FEWEST_SCREENED = 5000  # fewer entries take only milliseconds to compare in full
_LOOSE_SCREEN = 1.85  # passes a few strangers in a hundred


@dataclass(frozen=True, slots=True)
class Candidate(Match):
    """A name that a search found, with the fields of the match to its closest template.

    Attributes:
        name: What the template was added under.
    """

    name: str


class Gallery:
    """Named templates in one SQLite file, which only its owner may read. It holds no picture.

    Threads may share a `Gallery`, and each process opens its own. Every call sees what others have
    added or removed. The templates are read into memory by the first search.

    Args:
        path: The file.
        create: Whether a missing file is made.
        threads: The most that a search may use. By default, one for each core.

    Raises:
        GalleryError: The file is no gallery, is damaged, or cannot be opened. It is left as it was.
            Any method raises this too if the file cannot be read or written.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, create: bool = True, threads: int | None = None
    ) -> None:
        self._threads = usable_cores() if threads is None else _checked_count(threads, "threads")
        self._store, self._index, self._lock = Store(path, create=create), Index(), threading.Lock()

    def add(self, name: str, template: TemplateLike) -> None:
        """Store a template. Once this returns, it survives a crash of the process or the machine.

        Args:
            name: Any text that is not empty. Several templates may share one.
            template: A template, its bytes, or a picture to encode.

        Raises:
            ArgumentError: `name` is not such text.
        """
        self.add_many([(name, template)])

    def add_many(self, pairs: Iterable[tuple[str, TemplateLike]]) -> None:
        """Store many templates at once, which is far quicker than one by one. All are stored, or none.

        Args:
            pairs: The name and the template of each, as for `add`.

        Raises:
            ArgumentError: A name is not text, or is empty.
        """
        # Gathered first, so that a slow source does not keep other processes from the file.
        entries = [(checked_name(name), as_template(template), b"") for name, template in pairs]
        with self._lock:
            self._store.append(entries)

    def remove(self, name: str) -> int:
        """Overwrite a name and all its templates with zeros. The file does not shrink.

        Args:
            name: As it was given to `add`.

        Returns:
            The number of templates that were removed: 0 if the name was not there.
        """
        with self._lock:
            return self._store.erase(checked_name(name))

    def names(self) -> dict[str, int]:
        """The number of templates under each name, in the order of adding."""
        with self._lock:
            return dict(Counter(self._store.names()))

    def search(
        self, template: TemplateLike, top: int = 5, *, false_match_rate: float = ONE_IN_A_MILLION
    ) -> list[Candidate]:
        """Find the names whose templates are closest to an iris.

        From 5,000 templates on, a first pass picks the few of them that are compared in full. That
        keeps the matches, but may pass over one stranger for another.

        Args:
            template: A template, its bytes, or a picture to encode.
            top: The most names to return.
            false_match_rate: The share of searches for a stranger that may find someone. Each template
                is held to this, divided by their number.

        Returns:
            The closest names, best first, each once. They are strangers unless `same` is true.

        Raises:
            ArgumentError: `top` is under 1, or `false_match_rate` is not between 0 and 1.
        """
        _checked_count(top, "top")
        check_rate(false_match_rate)
        code = as_template(template)._code
        with self._lock, self._store.transaction():
            self._index.catch_up(self._store)
            size = self._index.extent.added - self._index.extent.removed
            pair_rate = false_match_rate / max(size, 1)
            strictest = screen_for(pair_rate) if size >= _FEWEST_SCREENED else 0
            # The first pass is loosened until it leaves enough names.
            for screen in (strictest, _LOOSE_SCREEN, 0) if strictest else (0,):
                if len(found := self._closest(code, top, pair_rate, screen)) == top:
                    break
            return found

    def duplicates(self, *, false_match_rate: float = ONE_IN_A_MILLION) -> list[tuple[str, str, Match]]:
        """Find eyes that are stored under two names. The time grows with the square of the size.

        Args:
            false_match_rate: As for `search`, with each template searched for among the others.

        Returns:
            Each such pair of names once, with the match of their closest templates, best first.

        Raises:
            ArgumentError: `false_match_rate` is not between 0 and 1.
        """
        check_rate(false_match_rate)
        with self._lock:
            job = DuplicateSearch.of(self._store, false_match_rate)
        with ThreadPoolExecutor(self._threads) as pool:
            tiles = list(pool.map(lambda tile: job.run([tile])[0], job.tiles()))
        with self._lock:
            return job.named(self._store, tiles)

    def close(self) -> None:
        """Let go of the file and of the templates in memory. Leaving a `with` block does this."""
        with self._lock:
            self._store.close()
            self._index = Index()

    def __len__(self) -> int:
        """The number of templates."""
        with self._lock:
            added, removed = self._store.extent()
        return added - removed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _closest(self, code: bytes, top: int, pair_rate: float, screen: float) -> list[Candidate]:
        found: dict[str, Candidate] = {}
        for place, evidence, shift in self._index.ranked(code, self._threads, screen):
            distance, rotation, rate, same = judged(evidence, shift, pair_rate)
            if (name := self._store.name_at(place, matched=same)) and name not in found:
                found[name] = Candidate(distance, rotation, rate, same, name)
                if len(found) == top:
                    break
        return list(found.values())


def checked_name(name: str) -> str:
    """Raises ArgumentError unless an entry can have this name."""
    if not isinstance(name, str) or not name:
        raise ArgumentError(f"a name must be text that is not empty, not {name!r}")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise ArgumentError(f"the name {name!r} is not valid Unicode") from None
    return str(name)


def _checked_count(count: int, name: str) -> int:
    if not isinstance(count, Integral) or count < 1:
        raise ArgumentError(f"{name} must be a whole number from 1, not {count!r}")
    return count
