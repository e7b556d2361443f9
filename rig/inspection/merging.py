"""Two copies of one scan as one, with every review of both."""

import heapq

from rig.core.errors import InputError
from rig.core.findings import Findings
from rig.core.review import Review
from rig.core.scan import Scan
from rig.judge import shapes
from rig.judge.ids import last_number
from rig.judge.reviews import ADDED, additions


def check_same_scan(ours: Scan, theirs: Scan) -> None:
    if (theirs.rig, theirs.frames) != (ours.rig, ours.frames):
        raise InputError(f"Another scan has the id {ours.id}, and is left as it is. Keep the two apart.")


def holds_all_of(one: Scan, other: Scan) -> bool:
    """Whether it has each review and each analysis that the other has."""
    analyses, others = _analyses(one), _analyses(other)
    return analyses[: len(others)] == others and set(map(_identity, other.reviews)) <= set(map(_identity, one.reviews))


def merged(ours: Scan, theirs: Scan) -> Scan:
    """Place and grading stay ours. The outcome must be judged again."""
    if holds_all_of(theirs, ours):
        taken = *Findings.model_fields, "earlier", "reviews", "status", "error"
        return ours.model_copy(update={name: getattr(theirs, name) for name in taken})
    if _analyses(ours) != _analyses(theirs):
        raise InputError(
            f"Scan {ours.number} was analysed again on one rig and changed on the other, so their reviews may be about "
            "different things. Repeat the other rig's reviews here, or delete ours for good and import again."
        )
    known = set(map(_identity, ours.reviews))
    new = [review for review in _renumbered(theirs.reviews, ours.reviews) if _identity(review) not in known]
    # The last word stands, so they are merged by their times. Each rig's keep their own order, whatever its clock did.
    settled = max((split.reviews_before for split in ours.splits), default=0)  # A split counts those before it.
    later = heapq.merge(ours.reviews[settled:], new, key=lambda review: review.time_s)
    return ours.model_copy(update={"reviews": (*ours.reviews[:settled], *later)})


def _renumbered(theirs: tuple[Review, ...], ours: tuple[Review, ...]) -> list[Review]:
    """Each rig has numbered what was added on it from A1."""
    our_ids = {_identity(review): each for each, review in additions(ours).items()}
    ids: dict[str, str] = {}
    for each, review in additions(theirs).items():
        ids[each] = (
            our_ids.get(_identity(review)) or f"{ADDED}{last_number(ADDED, [*our_ids.values(), *ids.values()]) + 1}"
        )
    return [
        review.model_copy(
            update={
                "defect": review.defect and ids.get(review.defect, review.defect),
                "also": tuple(ids.get(each, each) for each in review.also),
            }
        )
        for review in theirs
    ]


def _identity(review: Review) -> str:
    """What makes it the same review on any rig."""
    return review.model_dump_json(exclude={"defect", "also"})


def _analyses(scan: Scan) -> list[object]:
    """What each analysis found, oldest first."""
    analyses = [*scan.earlier, scan] if scan.verdict else []
    return [[shapes.points_of(thing) for thing in analysis.things()] for analysis in analyses]
