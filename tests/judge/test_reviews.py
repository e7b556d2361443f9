"""Ids, and the reviews that name them."""

import json
from pathlib import Path

import pytest

from rig.core.errors import InputError
from rig.core.findings import Action
from rig.core.scan import Scan
from rig.store.upgrade import upgraded
from tests.judge.made_up import FRAME, FRAMES, at, confirm, outcome, reject

STORED = min((Path(__file__).parents[1] / "stored/format-1/scans").iterdir()) / "scan.json"
ONE, OTHER = FRAME.crack(), FRAME.crack((10, 200), (150, 220), width_mm=0.5)


@pytest.mark.parametrize("frame", FRAMES)
def test_ids_follow_things_through_a_new_analysis_and_are_never_given_again(frame):
    first = frame.seen(
        frame.crack(), frame.crack((10, 90), (99, 90)), frame.spall(), frame.joint(), frame.unexplained()
    )
    moved, new = frame.crack((12, 10.3), (125, 10.3)), frame.crack((10, 150), (99, 150))
    second = frame.seen(new, moved, frame.spall(across_mm=48), frame.joint(), frame.unexplained())
    assert [thing.id for thing in outcome(first, second).things()] == ["C3", "C1", "S1", "L1", "Q1"]
    assert [crack.id for crack in outcome(first, second, first).cracks] == ["C1", "C2"]


def test_a_confirmed_crack_that_a_new_analysis_misses_still_stands():
    result = outcome(FRAME.seen(OTHER), confirm("C1"), FRAME.seen(), FRAME.seen())
    assert (result.verdict, result.standing_verdict, result.cracks) == ("sound", "defects", ())
    assert (result.entry("C1").max_width_mm, result.grade.name) == (0.5, "CS2 fair")
    assert outcome(FRAME.seen(OTHER), confirm("C1"), FRAME.seen(), reject("C1")).standing_verdict == "sound"


def test_a_confirmed_crack_stands_when_a_new_analysis_takes_it_for_a_joint():
    result = outcome(FRAME.seen(ONE), confirm("C1"), FRAME.seen(FRAME.joint((10, 10), (110, 10))))
    assert [(entry.id, entry.kind, entry.standing) for entry in result.entries] == [("C1", "crack", "defect")]


def test_a_rejected_scrap_does_not_reject_the_long_crack_that_is_later_found_through_it():
    result = outcome(FRAME.seen(FRAME.crack((40, 10), (55, 10))), reject("C1"), FRAME.seen(ONE))
    assert (result.standing_verdict, result.cracks[0].id) == ("defects", "C2")


@pytest.mark.parametrize("drawn", [ONE.points, FRAME.points((10, 10.2), (110, 10.2))])
def test_removing_a_crack_that_was_added_along_another_leaves_the_other_confirmed(drawn):
    for removal in (reject("A1"), at(drawn, "reject"), at(FRAME.points((11, 9.9), (109, 10.1)), "reject")):
        steps = FRAME.seen(ONE), at(ONE.points, "confirm"), at(drawn, "add"), removal
        assert [(each.id, each.review) for each in outcome(*steps).entries] == [("C1", "confirm"), ("A1", "reject")]
        assert outcome(*steps, reject("C1"), at(ONE.points, "confirm")).cracks[0].review == "confirm"


@pytest.mark.parametrize("decision", ["confirm", "reject"])
def test_a_review_holds_for_every_piece_that_a_new_analysis_splits_its_crack_into(decision):
    halves = FRAME.seen(FRAME.crack((10, 10), (65, 10)), FRAME.crack((70, 10), (110, 10)), OTHER)
    thirds = FRAME.seen(halves.cracks[0], FRAME.crack((70, 10), (90, 10)), FRAME.crack((95, 10), (110, 10)), OTHER)
    steps = FRAME.seen(ONE), {"decision": decision, "defect": "C1"}, halves
    assert [crack.review for crack in outcome(*steps).cracks] == [decision, decision, None]
    assert [crack.review for crack in outcome(*steps, thirds, thirds).cracks] == [decision] * 3 + [None]


def test_the_pieces_of_a_split_crack_share_its_length_and_can_be_reviewed_apart():
    halves = FRAME.seen(FRAME.crack((10, 10), (65, 10)), FRAME.crack((70, 10), (110, 10)))
    steps = FRAME.seen(ONE), confirm("C1", length_mm=500), halves
    assert outcome(*steps).entry("C1").length_mm == 500
    assert [crack.review for crack in outcome(*steps, reject("C1"), halves).cracks] == ["reject", "confirm"]


def test_points_are_taken_for_what_lies_there():
    seen = FRAME.seen(ONE, OTHER, FRAME.spall(), FRAME.joint(), FRAME.unexplained())
    places = {
        "C1": ("crack", (10, 10.3), (110, 9.8)),
        "C2": ("crack", (80, 210)),
        "S1": ("spall", (220, 210)),
        "L1": ("crack", (20, 300), (200, 300)),
        "Q1": ("spall", (305, 105), (320, 120)),
    }
    for defect, (kind, *points) in places.items():
        result = outcome(seen, at(FRAME.points(*points), "reject", kind))
        assert [thing.id for thing in result.things() if thing.review] == [defect]


@pytest.mark.parametrize(
    ("review", "words"),
    [
        (at(FRAME.points((300, 300), (400, 300)), "reject"), "no crack to reject"),
        (at(ONE.points, "reject", "rust"), "no rust to reject"),
        (reject("C9"), "'C9'"),
        (reject("C1", also=["A1"]), "'A1'"),
        (confirm("C1", also=["S1"]), "one kind"),
        (at([(1e9, 0)], "add"), "within the"),
        ({"decision": "add", "defect": "C1"}, "already there"),
    ],
)
def test_a_review_of_nothing_is_refused(review, words):
    with pytest.raises(InputError, match=words):
        outcome(FRAME.seen(ONE, FRAME.spall()), review)


def test_a_measurement_stands_until_it_is_replaced_withdrawn_or_rejected():
    def widest(*later):
        return outcome(FRAME.seen(ONE), confirm("C1", width_mm=1.5), *later).entry("C1").max_width_mm

    assert [widest(confirm("C1", note="seen again")), widest(confirm("C1", width_mm=2))] == [1.5, 2]
    assert [widest(confirm("C1", width_mm=None)), widest(reject("C1"), confirm("C1"))] == [0.1, 0.1]


def test_a_new_measurement_clears_an_older_grade_and_each_value_keeps_its_author():
    graded = FRAME.seen(ONE), confirm("C1", grade="CS1", by="Bob")
    assert outcome(*graded, confirm("C1", note="seen", by="Cy")).grade.reason == "Set by Bob."
    result = outcome(*graded, confirm("C1", width_mm=9, by="Ada"), confirm("C1", note="seen"))
    assert (result.grade.name, result.actions) == ("CS3 poor", (Action.ASSESS,))
    assert result.grade.reason.endswith("Measured by Ada.")
    both = outcome(*graded, confirm("C1", width_mm=9, by="Ada"), confirm("C1", grade="CS4", by="Bob"))
    assert both.entry("C1").set_by == {"width_mm": "Ada", "grade": "Bob"}


def test_a_length_given_for_a_whole_entry_counts_once():
    def length(*later):
        seen = FRAME.seen(ONE, FRAME.crack((50, 10), (50, 50)))
        return round(outcome(seen, confirm("C1", also=["C2"], length_mm=500), *later).entries[0].length_mm)

    assert length(confirm("C1", length_mm=600), confirm("C2", note="seen")) == 600
    # Without one of its pieces the total means nothing, and the rig's own lengths return.
    assert [length(reject("C1")), length(confirm("C2", length_mm=45))] == [40, 145]


def test_a_confirmed_joint_is_graded_by_its_width():
    seen = FRAME.seen(FRAME.joint(width_mm=6, width_uncertainty_mm=0.4))
    assert (outcome(seen).entry("L1").width_mm, outcome(seen).widest) == (6, None)
    entry = outcome(seen, confirm("L1")).entry("L1")
    assert (entry.max_width_mm, entry.max_width_uncertainty_mm, entry.grade.name) == (6, 0.4, "CS3 poor")


def test_what_is_added_is_graded_where_it_has_a_measurement_and_else_qualifies_the_grade():
    line, outline = FRAME.points((10, 100), (90, 100)), FRAME.box(100, 100, 160, 120)
    result = outcome(FRAME.seen(), at(line, "add", width_mm=0.5), at(outline, "add", "spall"))
    crack, spall = result.entries
    assert (crack.length_mm, crack.grade.name, result.widest) == (80, "CS2 fair", "A1")
    assert (spall.across_mm, spall.grade.name) == (200, "CS3 poor")
    rebar = outcome(FRAME.seen(ONE), at([(9, 9)], "add", "exposed rebar"))
    assert (rebar.grade.label, rebar.actions) == ("CS2 fair or worse", (Action.ASSESS,))


def stored(**changes):
    return upgraded(Scan.model_validate(json.loads(STORED.read_text()) | changes))


def test_a_format_1_record_gets_ids_and_keeps_its_grade_and_reviews():
    scan = stored()
    assert (scan.cracks[0].id, scan.earlier[0].cracks[0].id, scan.reviews[0].defect) == ("C1", "C1", "C1")
    assert (scan.entry("C1").grade.name, scan.entry("C1").note, scan.grade.label) == ("CS2 fair", "seen", "CS2 fair")
    assert scan == stored()


def test_a_stored_grade_that_ignored_a_reviewers_width_is_only_a_lower_bound():
    (review,) = json.loads(STORED.read_text())["reviews"]
    scan = stored(reviews=[review | {"width_mm": 3}])
    assert (scan.entry("C1").max_width_mm, scan.grade.label) == (3, "CS2 fair or worse")


def test_a_format_1_review_of_a_crack_that_only_an_earlier_analysis_found_stands():
    scan = stored(cracks=[], verdict="sound", grade=None)
    assert (scan.verdict, scan.reviewed_verdict, scan.entry("C1").width_mm) == ("sound", "defects", 0.5034)


def test_rejecting_one_format_1_suspect_box_does_not_clear_its_neighbour():
    flags = [{"box": (left, 0, 224, 224), "label": "thin", "probability": 1} for left in (0, 190)]

    def after_rejecting(*lefts):
        boxes = [[(left + 1, 1), (left + 222, 1), (left + 222, 222), (left + 1, 222)] for left in lefts]
        reviews = [at(box, "reject") for box in boxes]
        return stored(verdict="review", cracks=[], earlier=[], grade=None, flags=flags, reviews=reviews)

    assert [after_rejecting(*lefts).reviewed_verdict for lefts in ([0], [0, 190], [900])] == [
        "review",
        "sound",
        "review",
    ]


def test_what_the_rig_gauged_under_a_finger_follows_a_corrected_scale():
    gauged = {"mm_per_px": FRAME.mm_per_px / 2, "width_mm": 0.3, "max_width_mm": 0.4}
    (entry,) = outcome(FRAME.seen(), at([(10, 10), (200, 10)], "add", gauged=gauged)).entries
    assert (entry.width_mm, entry.max_width_mm) == (0.6, 0.8)
