"""Each thing as it stands: a person's word above the rig's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rig.core import polylines
from rig.core.findings import Crack, Entry, Identified, LookAlike, Spall, Standing, Thing
from rig.core.observations import Point
from rig.core.review import Review
from rig.judge import shapes
from rig.judge.ids import last_words
from rig.judge.reviews import additions

FLAT_LINE = "flat line"
FLAT = "It looks flat, as pencil does. Check that no crack runs in it."
NOT_FOUND_AGAIN = "The last analysis did not find it again."
_MEASURED = Entry.model_fields.keys() - {"standing", "review", "grade", "spacing_mm"}

Values = dict[str, Any]


def pieces_of(seen: Identified, reviews: Sequence[Review]) -> list[Entry]:
    """An entry for each id, not yet graded or grouped."""
    found = [_as_observed(thing) for thing in seen.things()]
    for values in map(_as_observed, seen.not_found_again.things()):
        found.append(values | {"remarks": (*values["remarks"], NOT_FOUND_AGAIN)})
    found += [_as_added(each, review) for each, review in additions(reviews).items()]
    said = last_words(reviews)
    for values in found:
        if review := said.get(values["id"]):
            values |= _as_reviewed(values, review, seen.mm_per_px)
    return [Entry(**values) for values in found]


def standing_of(thing: Thing) -> Standing:
    """In the rig's own eyes."""
    if isinstance(thing, LookAlike):
        return Standing.LOOK_ALIKE
    if isinstance(thing, Spall) or (isinstance(thing, Crack) and thing.relief is not False):
        return Standing.DEFECT
    return Standing.OPEN


def _as_observed(thing: Thing) -> Values:
    values = {name: value for name, value in vars(thing).items() if name in _MEASURED}
    values |= {"members": (thing.id,), "lines": (shapes.points_of(thing),), "closed": shapes.is_outline(thing)}
    values |= {"standing": standing_of(thing), "remarks": ()}
    if isinstance(thing, Crack):
        if thing.max_width_uncertainty_mm is None:
            values["max_width_uncertainty_mm"] = thing.width_uncertainty_mm
        return values | ({"kind": FLAT_LINE, "remarks": (FLAT,)} if thing.relief is False else {"kind": "crack"})
    return values | ({"kind": "spall"} if isinstance(thing, Spall) else {"remarks": (thing.reason,)})


def _as_added(defect_id: str, review: Review) -> Values:
    shape = {"lines": (review.points,), "closed": review.kind == "spall" and len(review.points) > 2}
    return {"id": defect_id, "members": (defect_id,), "kind": review.kind, "review": "add", "remarks": (), **shape}


def _as_reviewed(values: Values, review: Review, mm_per_px: float | None) -> Values:
    word: Values = {"by": review.by, "note": review.note}
    word["remarks"] = tuple(remark for remark in values["remarks"] if remark == NOT_FOUND_AGAIN)
    if review.decision == "reject":
        return word | {"standing": Standing.REJECTED, "review": "reject"}

    word |= {"standing": Standing.DEFECT, "review": values.get("review", "confirm"), "kind": review.kind}
    # The box around a suspect is the model's tile, not the defect's shape.
    if not values.keys() & {"length_px", "area_px"} and values["kind"] != "suspect":
        word |= _sizes(values["lines"][0], values["closed"], review, mm_per_px)
    if review.width_mm:
        word |= {"width_mm": review.width_mm, "max_width_mm": review.width_mm, "width_is_lower_bound": False}
        word |= {"width_uncertainty_mm": None, "max_width_uncertainty_mm": None}
    if review.step_mm is not None:
        word |= {"step_mm": review.step_mm, "step_uncertainty_mm": None}
    if review.depth_mm:
        word |= {"depth_mm": review.depth_mm, "depth_uncertainty_mm": None, "depth_is_lower_bound": False}
    if review.depth_mm or review.area_mm2:
        word["volume_mm3"] = None
    if review.across_mm:
        word["across_mm"] = review.across_mm
    for total in ("length_mm", "area_mm2"):
        # A total is for all that the review names, so only the first of them carries it.
        if size := getattr(review, total):
            word[total] = size if values["id"] == review.defect else 0
    return word


def _sizes(points: tuple[Point, ...], closed: bool, review: Review, mm_per_px: float | None) -> Values:
    """What the shape alone tells of something that the rig did not measure."""
    import cv2

    if not mm_per_px or len(points) < 2:
        return {}
    if review.kind == "crack" and not closed:
        return {"length_mm": round(polylines.length(np.array(points)) * mm_per_px, 1)}
    if review.kind == "spall" and closed:
        outline = np.array(points, np.float32)
        hull = cv2.convexHull(outline)[:, 0]
        across_px = max(float(np.linalg.norm(hull - corner, axis=1).max()) for corner in hull)
        area_px = cv2.contourArea(outline)
        return {"area_mm2": round(area_px * mm_per_px**2, 1), "across_mm": round(across_px * mm_per_px, 1)}
    return {}
