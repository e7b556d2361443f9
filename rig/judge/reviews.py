"""Taking in a review: finding, once and for good, which things it is about."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from rig.core import polylines
from rig.core.errors import InputError
from rig.core.findings import Crack, Identified, Sign, Spall, Thing, Unexplained
from rig.core.review import MOST_POINTS, VALUES, DefectKind, Review
from rig.core.table import Table
from rig.judge import shapes
from rig.judge.ids import last_number
from rig.judge.words import Word, words_on

ADDED = "A"
"""The letter of the ids of what people add."""
LONGEST_IN_FRAME_SIDES = 20
"""No defect winds further than so many times the frame's width and height together."""
EDGE_SLACK_PX = 2
"""Outlines that the rig draws along the frame's edge may lie this far outside it."""


def admitted(review: Review, seen: Identified, before: Sequence[Review], table: Table) -> Review:
    """The review as it is stored: with its ids, kind and points, and the whole name of its grade."""
    things = [*seen.things(), *seen.not_found_again.things()]
    if review.defect:
        named = _by_id(review, things, additions(before), words_on(before, seen.splits))
    else:
        _check_points(review, seen)
        named = by_place(review, things, before)
    if not named.defect:
        raise InputError(f"There is no {review.kind} to reject at those points. Give the id of one as `defect`.")

    grade = table.grade_called(review.grade) if review.grade else None
    return with_withdrawals(named).model_copy(update={"grade": grade})


def with_withdrawals(review: Review) -> Review:
    """Once it is stored, a null that was sent looks like a value that was left out."""
    nulls = (name for name in VALUES if name in review.model_fields_set and getattr(review, name) in (None, ""))
    return review.model_copy(update={"withdrawn": tuple(nulls)})


def by_place(review: Review, things: list[Thing], before: Sequence[Review]) -> Review:
    """With the ids of what lies at its points. It gets none if it rejects where nothing is."""
    added = additions(before)
    own = [each for each, addition in added.items() if (addition.kind, addition.points) == (review.kind, review.points)]
    found = [thing.id for thing in things if shapes.points_of(thing) == review.points and _may_be(thing, review)]
    # Neither adding a defect nor removing it again may touch what the rig found there.
    if review.decision == "add":
        ids = own
    elif review.decision == "reject":
        ids = own or found or _retraced(review, before) or _near(review, things, added)
    else:
        ids = found or own or _near(review, things, added)
    if not ids and review.decision != "reject":
        ids = [f"{ADDED}{last_number(ADDED, added) + 1}"]
    return review.model_copy(update={"defect": ids[0] if ids else None, "also": tuple(ids[1:])})


def additions(reviews: Sequence[Review]) -> dict[str, Review]:
    """For each defect that people added, the review that did."""
    added: dict[str, Review] = {}
    for review in reviews:
        if review.defect and review.defect.startswith(ADDED):
            added.setdefault(review.defect, review)
    return added


def likely_kind(thing: Thing) -> DefectKind:
    """What it is if a person confirms it and says no more."""
    if isinstance(thing, Sign):
        return thing.kind
    if isinstance(thing, Unexplained):
        return "spall" if thing.kind == "hollow" else "crack"
    return "spall" if shapes.is_outline(thing) else "crack"


def _by_id(review: Review, things: list[Thing], added: dict[str, Review], words: dict[str, Word]) -> Review:
    if review.decision == "add" or review.points:
        raise InputError("`defect` names what is already there. Leave it out to add a defect or to give `points`.")
    known: dict[str, tuple[DefectKind | None, Sequence[object]]] = {
        **{thing.id: (likely_kind(thing), shapes.points_of(thing)) for thing in things},
        **{each: (addition.kind, addition.points) for each, addition in added.items()},
    }
    if unknown := [each for each in review.ids if each not in known]:
        raise InputError(f"The scan has nothing with the id '{unknown[0]}'. Give an id from its record.")
    kind, points = known[review.ids[0]]
    if review.decision == "confirm" and any(known[each][0] != kind for each in review.also):
        raise InputError("What is confirmed together must be of one kind. Send a review for each.")
    if word := words.get(review.ids[0]):
        kind = word.last.kind
    also = tuple(each for each in dict.fromkeys(review.also) if each != review.defect)
    thinned = points[:: ceil(len(points) / MOST_POINTS)]
    return review.model_copy(update={"kind": review.kind or kind, "points": thinned, "also": also})


def _check_points(review: Review, seen: Identified) -> None:
    points, width_px, height_px = np.array(review.points), seen.width_px or 0, seen.height_px or 0
    inside = polylines.within(points, width_px, height_px, margin=-EDGE_SLACK_PX).all()
    if not inside or polylines.length(points) > LONGEST_IN_FRAME_SIDES * (width_px + height_px):
        raise InputError(f"The points must trace one defect within the {width_px}x{height_px} image.")
    if review.also:
        raise InputError("`also` goes with `defect`. Give that too, or leave it out.")


def _may_be(thing: Thing, review: Review) -> bool:
    """Rust along a crack is not that crack. What is unexplained may be anything."""
    return isinstance(thing, Unexplained) or likely_kind(thing) == review.kind


def _retraced(review: Review, before: Sequence[Review]) -> list[str]:
    """The last addition that still stands, and that the points follow from end to end."""
    drawn, words = [shapes.sampled(review.points)], words_on(before)
    for each, addition in reversed(additions(before).items()):
        if addition.kind == review.kind and words[each].last.decision != "reject":
            line = [shapes.sampled(addition.points)]
            if min(shapes.shares_along(drawn, line).item(), shapes.shares_along(line, drawn).item()) > shapes.MOST:
                return [each]
    return []


def _near(review: Review, things: list[Thing], added: dict[str, Review]) -> list[str]:
    """All that the points trace. Failing that, the one thing that they lie on."""
    drawn = shapes.sampled(review.points)
    possible = [thing for thing in things if _may_be(thing, review)]
    measured = [thing for thing in possible if isinstance(thing, Crack | Spall)]
    lines = [shapes.sampled(shapes.points_of(thing)) for thing in measured]
    if len(review.points) > 1:
        traced = shapes.shares_along(lines, [drawn])[:, 0] > shapes.MOST
        if traced.any():
            return [thing.id for thing, is_traced in zip(measured, traced, strict=True) if is_traced]

    # On a tie the first wins: a defect before a look-alike, and those before a box that holds them.
    others = [thing for thing in possible if not isinstance(thing, Crack | Spall)]
    places = [(thing.id, shapes.points_of(thing), shapes.is_outline(thing)) for thing in measured]
    places += [(each, one.points, one.kind == "spall") for each, one in added.items() if one.kind == review.kind]
    places += [(thing.id, shapes.points_of(thing), shapes.is_outline(thing)) for thing in others]
    along = shapes.shares_along([drawn], [shapes.sampled(points) for _, points, _ in places])[0]
    shares = [
        shapes.share_inside(drawn, points) if closed else round(share, 6)
        for (_, points, closed), share in zip(places, along, strict=True)
    ]
    if max(shares, default=0) <= shapes.MOST:
        return []
    return [places[int(np.argmax(shares))][0]]
