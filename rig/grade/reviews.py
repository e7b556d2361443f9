"""Counting what people said of a scan into its record."""

import numpy as np

from rig.core.findings import Decision, Verdict
from rig.core.observations import Point
from rig.core.polylines import follows
from rig.core.scan import Scan


def reviewed(scan: Scan) -> Scan:
    """Reviews are matched to defects by where they lie, so they hold after a new analysis."""
    if not scan.reviews:
        return scan
    last_word = scan.standing_reviews

    def decision(kind: str, points: tuple[Point, ...]) -> Decision | None:
        said = [
            each
            for each in last_word
            if each.kind == kind and len(each.points) > 1 and follows(np.array(points), [np.array(each.points)])
        ]
        return None if not said else "reject" if said[-1].decision == "reject" else "confirm"

    scan = scan.model_copy(
        update={
            "cracks": tuple(
                crack.model_copy(update={"review": decision("crack", crack.points)}) for crack in scan.cracks
            ),
            "spalls": tuple(
                spall.model_copy(update={"review": decision("spall", spall.outline)}) for spall in scan.spalls
            ),
        }
    )
    verdict = scan.verdict
    if scan.real_cracks or scan.real_spalls or any(review.decision != "reject" for review in last_word):
        verdict = Verdict.DEFECTS
    elif verdict in (Verdict.DEFECTS, Verdict.REVIEW):
        rejected = [np.array(review.points) for review in last_word]
        boxes = [np.array(flag.box) for flag in scan.flags if not flag.confirmed]
        unseen = [
            box
            for box in boxes
            if not any(((points >= box[:2]) & (points <= box[:2] + box[2:])).all() for points in rejected)
        ]
        verdict = Verdict.REVIEW if unseen or any(crack.review is None for crack in scan.cracks) else Verdict.SOUND
    return scan.model_copy(update={"reviewed_verdict": verdict})
