"""Which scans overlap, and how. It is slow to find and never changes, so it is kept on disk."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from rig.core import files
from rig.core.arrays import Array
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError, NotFoundError
from rig.core.stack import Stack
from rig.survey.matching import BOLDEST, Landmarks, Match, landmarks, likeness, matches_of

LEAST_LIKENESS = 4
MOST_TRIED = 8
"""Of the scans that look most alike. Inside a wall that is scanned twice, a frame has about so many neighbours."""
ALWAYS_TRIED = 2
"""The scans just before one, with which it may share only a narrow strip."""

Links = dict[tuple[str, str], tuple[Match, ...]]
"""For a later scan and an earlier one, each way in which the first fits the second."""


class _Found(Data):
    tried: frozenset[str] = frozenset()
    matches: dict[str, tuple[Match, ...]] = {}


class Overlaps:
    def __init__(self, folder: Path, stack_of: Callable[[str], Stack]) -> None:
        self._folder, self._stack_of, self._lock = folder, stack_of, threading.RLock()
        self._found: dict[str, _Found] = {}
        self._boldest: dict[str, Array] = {}

    def among(self, scan_ids: Sequence[str]) -> Links:
        """The ids come oldest first."""
        links: Links = {}
        with self._lock:
            earlier: dict[str, None] = {}
            for scan_id in scan_ids:
                found = self._of(scan_id)
                if not found.tried >= earlier.keys():
                    found = self._search(scan_id, [each for each in earlier if each not in found.tried])
                links |= {(scan_id, other): ways for other, ways in found.matches.items() if other in earlier}
                earlier[scan_id] = None
        return links

    def between(self, one: str, other: str) -> tuple[Match, ...]:
        marks = self.landmarks(one), self.landmarks(other)
        return tuple(matches_of(marks[0], marks[1])) if marks[0] and marks[1] else ()

    def landmarks(self, scan_id: str) -> Landmarks | None:
        """None if its frames are damaged."""
        path = self._folder / f"{scan_id}.npz"
        with suppress(Exception), np.load(path) as stored:  # It is not there yet, or has rotted.
            return Landmarks(stored["points_px"], stored["descriptors"], int(stored["width_px"]))
        try:
            marks = landmarks(self._stack_of(scan_id))
        except (DamagedError, NotFoundError):
            return None
        with suppress(OSError):
            files.make_folder(self._folder)
            with files.durably(path) as file:
                np.savez(file, **vars(marks))
        return marks

    def forget(self, scan_id: str) -> None:
        self._found.pop(scan_id, None)
        self._boldest.pop(scan_id, None)
        for path in self._folder.glob(f"{scan_id}.*"):
            path.unlink(missing_ok=True)

    def _of(self, scan_id: str) -> _Found:
        if scan_id not in self._found:
            try:
                self._found[scan_id] = read_stored(self._folder / f"{scan_id}.json", _Found)
            except DamagedError:
                self._found[scan_id] = _Found()
        return self._found[scan_id]

    def _search(self, scan_id: str, untried: list[str]) -> _Found:
        found = self._of(scan_id)
        others = {each: boldest for each in untried if (boldest := self._boldest_of(each)) is not None}
        if not others or not (ours := self.landmarks(scan_id)):
            return found
        alike = {each: likeness(ours.descriptors[:BOLDEST], boldest) for each, boldest in others.items()}
        likeliest = sorted((each for each in others if alike[each] >= LEAST_LIKENESS), key=lambda each: -alike[each])
        worth_trying = list(others) if len(others) <= MOST_TRIED else [*others][-ALWAYS_TRIED:] + likeliest[:MOST_TRIED]
        matches = dict(found.matches)
        for other in dict.fromkeys(worth_trying):
            if (theirs := self.landmarks(other)) and (ways := matches_of(ours, theirs)):
                matches[other] = tuple(ways)
        self._found[scan_id] = found = _Found(tried=found.tried | others.keys(), matches=matches)
        with suppress(OSError):
            files.write_text(self._folder / f"{scan_id}.json", sealed(found))
        return found

    def _boldest_of(self, scan_id: str) -> Array | None:
        if scan_id not in self._boldest and (marks := self.landmarks(scan_id)):
            self._boldest[scan_id] = marks.descriptors[:BOLDEST].copy()
        return self._boldest.get(scan_id)
