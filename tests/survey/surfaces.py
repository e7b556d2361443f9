"""Photos of made-up concrete whose defects are known exactly. Matching is real, and only the analysis is told."""

import json
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

import cv2
import numpy as np
import shapely

from rig.station import scanner
from tests.helpers import rng
from tests.judge.made_up import Frame

FRAME = Frame(800, 600, 0.5)
FRAME_MM = np.array([400, 300])


@dataclass(frozen=True)
class Crack:
    points_mm: tuple
    width_mm: float = 0.2
    wider: tuple = (0, 0, 0)
    """From one x to another, it has this width."""
    relief: bool = True


@dataclass(frozen=True)
class Spall:
    box_mm: tuple
    depth_mm: float = 10


@cache
def texture(seed, period_mm=None):
    grain = cv2.GaussianBlur(rng(seed).normal(0, 60, (1000, 3600)), (0, 0), 2.5)
    return np.tile(grain[:, : 2 * period_mm], (1, 3600 // (2 * period_mm) + 1)) if period_mm else grain


def photograph(rig, place, things, left_mm=0, top_mm=0, seed=0, period_mm=None, **request):
    """Imports the frame whose top left corner is there, and gives its record."""
    api, corner = rig[1], np.array([left_mm, top_mm])
    grey = 160 + texture(seed, period_mm)[2 * top_mm :, 2 * left_mm :][:600, :800]
    window = shapely.box(*corner, *corner + FRAME_MM - 0.5)
    seen = [found for thing in things for found in _seen(thing, window, corner)]
    for each in seen:
        if hasattr(each, "points"):
            cv2.polylines(grey, [np.int32(each.points)], False, 60, 2)
        else:
            grey[cv2.fillPoly(np.zeros(grey.shape), [np.int32(each.outline)], 1) > 0] *= 0.7
    photo = cv2.imencode(".jpg", (grey[..., None] * (0.93, 0.98, 1)).clip(0, 255).astype(np.uint8))[1].tobytes()
    form = {"mm_per_px": "0.5", "request": json.dumps({"place": place, **request})}
    with patch.object(scanner, "observe", lambda *given, **more: FRAME.seen(*seen, detection_limit_mm=0.05)):
        scan = api.post("/scans/import?wait=true", files={"files": ("a.jpg", photo)}, data=form)
    return scan.raise_for_status().json()


def _seen(thing, window, corner):
    whole = shapely.box(*thing.box_mm) if isinstance(thing, Spall) else shapely.LineString(thing.points_mm)
    if (part := whole.intersection(window)).is_empty:
        return []
    leaves = {"leaves_frame": not window.contains(whole)}
    if isinstance(thing, Spall):
        left, top, right, bottom = part.bounds
        sizes = {"area_mm2": part.area, "area_px": 4 * part.area, "across_mm": np.hypot(right - left, bottom - top)}
        outline = FRAME.box(left - corner[0], top - corner[1], right - left, bottom - top)
        return [FRAME.spall(thing.depth_mm, outline=outline, **sizes, **leaves)]
    crack = FRAME.crack(*shapely.get_coordinates(part) - corner, width_mm=thing.width_mm, relief=thing.relief, **leaves)
    xs_mm, (start, end, wider_mm) = np.array(crack.points)[:, 0] / 2 + corner[0], thing.wider
    widths_mm = np.where((start < xs_mm) & (xs_mm < end), wider_mm, float(thing.width_mm))
    sizes = {"widths_px": tuple(2 * widths_mm), "max_width_mm": widths_mm.max(), "width_uncertainty_mm": 0.02}
    return [crack.model_copy(update=sizes)]
