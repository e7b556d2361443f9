"""Each thing as it stands: a person's word above the rig's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rig.core import polylines
from rig.core.findings import Crack, Entry, Identified, LookAlike, Sign, Spall, Standing, Thing
from rig.core.observations import SIGNS, Point
from rig.core.review import TOTALS, Review
from rig.core.scale import flat_mm, rescaled
from rig.judge import shapes
from rig.judge.reviews import additions
from rig.judge.words import Word, words_on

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
    found += [_as_added(each, review, seen) for each, review in additions(reviews).items()]
    words = words_on(reviews, seen.splits)
    reviewed = [(values, words[values["id"]]) for values in found if values["id"] in words]
    for values, word in reviewed:
        values |= _as_reviewed(values, word, seen)
    for total in TOTALS:
        _give_totals(total, reviewed)
    return [Entry(**values) for values in found]


def standing_of(thing: Thing) -> Standing:
    """In the rig's own eyes."""
    if isinstance(thing, LookAlike):
        return Standing.LOOK_ALIKE
    if isinstance(thing, Spall | Sign) or (isinstance(thing, Crack) and thing.relief is not False):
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
    if isinstance(thing, Spall):
        return values | {"kind": "spall"}
    return values if isinstance(thing, Sign) else values | {"remarks": (thing.reason,)}


def _as_added(defect_id: str, review: Review, seen: Identified) -> Values:
    shape = {"lines": (review.points,), "closed": review.kind != "crack" and len(review.points) > 2}
    if review.gauged:
        gauged = rescaled(review.gauged, review.gauged.mm_per_px, seen.mm_per_px)
        shape |= gauged.model_dump(exclude={"mm_per_px"})
    return {"id": defect_id, "members": (defect_id,), "kind": review.kind, "review": "add", "remarks": (), **shape}


def _as_reviewed(values: Values, word: Word, seen: Identified) -> Values:
    review = word.last
    said: Values = {"by": review.by, "note": review.note, "set_by": {name: word.author(name) for name in word.sources}}
    said["remarks"] = tuple(remark for remark in values["remarks"] if remark == NOT_FOUND_AGAIN)
    if review.decision == "reject":
        return said | {"standing": Standing.REJECTED, "review": "reject"}

    said |= {"standing": Standing.DEFECT, "review": values.get("review", "confirm"), "kind": review.kind}
    # The box around a suspect is the model's tile, not the defect's shape.
    is_measured = values.keys() & {"length_px", "area_px"} and values["kind"] not in SIGNS
    if not is_measured and values["kind"] != "suspect":
        said |= _sizes(values["lines"][0], values["closed"], review, seen)
    if values.get("standing") is Standing.LOOK_ALIKE and review.kind == "crack":
        # A joint or a groove is evenly wide, so it has only the one width.
        said |= {"max_width_mm": values["width_mm"], "max_width_uncertainty_mm": values["width_uncertainty_mm"]}
    return said | _as_measured(word)


def _as_measured(word: Word) -> Values:
    said: Values = {}
    if width_mm := word.value("width_mm"):
        said |= {"width_mm": width_mm, "max_width_mm": width_mm, "width_is_lower_bound": False}
        said |= {"width_uncertainty_mm": None, "max_width_uncertainty_mm": None}
    if (step_mm := word.value("step_mm")) is not None:
        said |= {"step_mm": step_mm, "step_uncertainty_mm": None}
    if depth_mm := word.value("depth_mm"):
        said |= {"depth_mm": depth_mm, "depth_uncertainty_mm": None, "depth_is_lower_bound": False}
    if depth_mm or word.value("area_mm2"):
        said["volume_mm3"] = None
    if across_mm := word.value("across_mm"):
        said["across_mm"] = across_mm
    said |= {name: word.value(name) for name in ("section_loss_percent", "severity", "action")}
    return said


def _give_totals(name: str, reviewed: list[tuple[Values, Word]]) -> None:
    """A total is for all the pieces that share its review, so only the first of them carries it."""
    carried: set[int] = set()
    for values, word in reviewed:
        if source := word.sources.get(name):
            values[name] = 0 if id(source) in carried else word.value(name)
            carried.add(id(source))


def _sizes(points: tuple[Point, ...], closed: bool, review: Review, seen: Identified) -> Values:
    """What the shape alone tells of something that the rig did not measure."""
    import cv2

    if not seen.mm_per_px or len(points) < 2:
        return {}
    points_mm = flat_mm(np.array(points), seen.mm_per_px, seen.scale)
    if review.kind == "crack" and not closed:
        return {"length_mm": round(polylines.length(points_mm), 1)}
    if review.kind != "crack" and closed:
        outline_mm = points_mm.astype(np.float32)
        hull_mm = cv2.convexHull(outline_mm)[:, 0]
        across_mm = max(float(np.linalg.norm(hull_mm - corner, axis=1).max()) for corner in hull_mm)
        return {"area_mm2": round(cv2.contourArea(outline_mm), 1), "across_mm": round(across_mm, 1)}
    return {}
