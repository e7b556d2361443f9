"""Measuring a defect that a person has drawn on a scan."""

import numpy as np

from rig.analysis.gauge import Gauge
from rig.core import polylines
from rig.core.errors import DamagedError
from rig.core.review import Gauged, Review
from rig.core.scan import Scan
from rig.export.cache import Cache
from rig.export.depth import deepest_mm

ROUGH_SHARE, ROUGH_MM = 0.4, 0.5
"""The uncertainty of a depth that is read from the frame's rough relief."""
LONGEST_IN_FRAME_SIDES = 2
"""A longer line is a scribble, which would take long to follow."""


def gauged(cache: Cache, scan: Scan, review: Review) -> Gauged | None:
    """None where the picture shows nothing to measure."""
    points, size = np.array(review.points), (scan.width_px or 0, scan.height_px or 0)
    if review.decision != "add" or not scan.mm_per_px or scan.fault or len(points) < 2:
        return None
    if not polylines.within(points, *size).all() or polylines.length(points) > LONGEST_IN_FRAME_SIDES * sum(size):
        return None
    try:
        if review.kind == "crack" and (crack := Gauge(cache.stack(scan.id)).along(points)):
            return Gauged(mm_per_px=scan.mm_per_px, **crack.model_dump(include=set(Gauged.model_fields)))
        if review.kind == "spall" and len(points) > 2 and not scan.is_photo:
            depth_mm = deepest_mm(cache.relief(scan.id), points)
            uncertainty_mm = ROUGH_SHARE * depth_mm + ROUGH_MM
            if depth_mm > uncertainty_mm:
                depth_mm, uncertainty_mm = round(depth_mm, 1), round(uncertainty_mm, 1)
                return Gauged(mm_per_px=scan.mm_per_px, depth_mm=depth_mm, depth_uncertainty_mm=uncertainty_mm)
    except DamagedError:
        return None  # The person's word is still wanted.
    return None
