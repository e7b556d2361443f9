"""A large inspection through REST: its register and map once built, one more scan, and the report.

    python -m benchmarks.inspection [SCANS]

The scans are made-up photos of one deck, in rows that overlap by a quarter. Their matching is real, but they are told
what they show, so that the figures leave the analysis out.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import shapely
from fastapi.testclient import TestClient

from rig.api.app import create_app
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.findings import Grading
from rig.core.observations import SIGNS, MeasuredCrack, Observations
from rig.core.places import Place, Placed
from rig.core.profile import load_profile
from rig.simulator import features
from rig.station.station import Station
from rig.store.folder import ScanFolder
from rig.system.settings import Settings

WIDTH_PX, HEIGHT_PX, MM_PER_PX = 1368, 912, 0.42
"""The rig's whole field of view, with as many landmarks as a 20 MP frame has."""
STEP_PX = 1026, 684
ACROSS = 25
PLACE = Place(structure="Viaduct", element="Deck")


class Deck:
    def __init__(self, station: Station, count: int) -> None:
        self._station, random = station, np.random.default_rng(0)
        size_px = np.array([ACROSS, count // ACROSS + 1]) * STEP_PX + (WIDTH_PX, HEIGHT_PX)
        self._grain = random.integers(0, 256, size_px[::-1] // 4, np.uint8)
        paths = [
            features.path(random, tuple(random.random(2) * size_px), random.uniform(0, 7), 900, jag=0.15)
            for _ in range(count)
        ]
        self._cracks = shapely.MultiLineString([polylines.resample(path, 8) for path in paths])

    def scan(self, number: int) -> None:
        left, top = np.array([number % ACROSS, number // ACROSS]) * STEP_PX
        window = self._grain[top // 4 :, left // 4 :][: HEIGHT_PX // 4, : WIDTH_PX // 4]
        grey = cv2.GaussianBlur(cv2.resize(window, (WIDTH_PX, HEIGHT_PX)), (0, 0), 2) // 2 + 90
        corner = np.array([left, top]) // 4 * 4
        inside = shapely.clip_by_rect(self._cracks, *corner, *corner + np.array([WIDTH_PX, HEIGHT_PX]) - 1)
        lines = [shapely.get_coordinates(part) - corner for part in shapely.get_parts(inside) if part.length > 40]
        cv2.polylines(grey, [line.astype(np.int32) for line in lines], False, (50,), 2)

        records = self._station.records
        with tempfile.TemporaryDirectory(dir=self._station.scanner.scratch) as scratch:
            cv2.imwrite(f"{scratch}/photo.jpg", grey)
            frame = (folder := ScanFolder(Path(scratch, "scan"))).adopt(None, Path(scratch, "photo.jpg"), "photo.jpg")
            placed = records.places.save_if_new(Placed(place=PLACE, grading=Grading(element="reinforced")))
            facts = {"imported": True, "is_photo": True, "captured": True, "given_mm_per_px": MM_PER_PX}
            placed = records.inspections.in_the_open_one(placed)
            scan = records.create(placed, folder, frames=(frame,), started_at=records.now(), **facts)
        sizes = {"width_px": WIDTH_PX, "height_px": HEIGHT_PX, "mm_per_px": MM_PER_PX, "coverage": 1}
        scan = records.conclude(scan.id, Observations(**sizes, signs_sought=SIGNS, cracks=tuple(map(_crack, lines))))
        # As the daemon does after each analysis.
        self._station.office.surveyor.overlaps.landmarks(scan.id)
        self._station.office.cache.prepare(scan, lambda: True)


def _crack(line: Points) -> MeasuredCrack:
    length_px = polylines.length(line)
    return MeasuredCrack(
        points=polylines.as_points(line),
        length_px=length_px,
        length_mm=length_px * MM_PER_PX,
        width_px=1,
        widths_px=(1,) * len(line),
        width_mm=MM_PER_PX,
        max_width_mm=MM_PER_PX,
        max_width_at=None,
        width_uncertainty_mm=0.05,
        direction_deg=0,
        relief=True,
        leaves_frame=not polylines.within(line, WIDTH_PX, HEIGHT_PX, polylines.EDGE_PX).all(),
    )


def timed(name: str, work: Callable[[], object]) -> None:
    started_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    print(
        f"| {name} | {time.perf_counter() - started_s:.2f} s | {time.process_time() - cpu_s:.2f} s of CPU |", flush=True
    )


def main(data: Path, count: int = 500) -> None:
    station = Station(load_profile("simulated"), Settings(data=data, token="benchmark"))
    with TestClient(create_app(station), "http://rig/api/v1", headers={"Authorization": "Bearer benchmark"}) as api:
        inspection = api.post("/inspections", json={"structure": PLACE.structure}).json()["id"]
        deck = Deck(station, count)
        for number in range(count):
            deck.scan(number)

        def get(path: str, **query: str | None) -> Callable[[], object]:
            return lambda: api.get(path, params=query).raise_for_status()

        register, the_map = get(f"/inspections/{inspection}"), get("/map", structure=PLACE.structure, element="Deck")
        timed("Building the register from nothing", register)
        timed("The register", register)
        timed("The map", the_map)
        deck.scan(count)
        timed("The register, after one more scan", register)
        timed("The report", get("/exports/report.pdf", inspection=inspection))
        view = api.get(f"/inspections/{inspection}").json()
        print(f"{len(view['defects'])} defects, on {len(view['elements'][0]['sheets'])} sheets.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), *map(int, sys.argv[1:]))
