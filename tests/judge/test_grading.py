import pytest

from rig.core.errors import InputError
from rig.core.findings import Action, Grading
from tests.judge.made_up import FRAME, confirm, outcome, reject

EUROCODE = Grading(standard="en1992", element="reinforced", exposure="XC3")


def grade(defect, standard="aashto", element="reinforced", exposure="XC3", folder=None):
    grading = Grading(standard=standard, element=element, exposure=exposure)
    return outcome(FRAME.seen(defect), grading=grading, folder=folder).grade


@pytest.mark.parametrize(
    ("standard", "element", "exposure", "width_mm", "rank"),
    [
        ("aashto", "reinforced", "any", 0.304, 0),
        ("aashto", "reinforced", "any", 0.3048, 1),
        ("aashto", "reinforced", "any", 1.27, 1),
        ("aashto", "reinforced", "any", 1.28, 2),
        ("aashto", "prestressed", "any", 0.1, 0),
        ("aashto", "prestressed", "any", 0.23, 2),
        ("aci", "reinforced", "Dry-Air", 0.4, 0),
        ("aci", "reinforced", "de-icing", 0.18, 1),
        ("en1992", "reinforced", "xc1", 0.4, 0),
        ("en1992", "reinforced", "XS1", 0.31, 1),
        ("en1992", "prestressed", "XC2", 0.21, 1),
        ("en1992", "prestressed", "XD1", 0.02, 1),
    ],
)
def test_widths_at_the_limits(standard, element, exposure, width_mm, rank):
    assert grade(FRAME.crack(width_mm=width_mm), standard, element, exposure).rank == rank


def test_a_spall_is_graded_by_its_depth_or_its_size_and_is_never_good():
    sizes = (5, 50), (26, 50), (5, 160), (None, 50)
    assert [grade(FRAME.spall(*size)).label for size in sizes] == [
        "CS2 fair",
        "CS3 poor",
        "CS3 poor",
        "CS2 fair or worse",
    ]


def test_a_grade_names_the_limit_that_set_it():
    assert grade(FRAME.crack(width_mm=1.5)).reason == (
        "The widest width, 1.5 mm, is above the limit of 0.05 in (1.27 mm)."
    )
    assert "is under the first limit, 0.012 in" in grade(FRAME.crack(width_mm=0.1)).reason
    assert "may or may not be under" in grade(FRAME.crack(width_mm=0.1, width_is_lower_bound=True)).reason
    assert "size across, 160 mm" in grade(FRAME.spall(5, 160)).reason


def test_what_is_not_known_is_not_graded_and_says_why():
    assert "the element's type" in outcome(FRAME.seen(FRAME.crack()), grading=Grading()).no_grade_reason
    assert "no width in millimetres" in outcome(FRAME.seen(FRAME.crack(max_width_mm=None))).no_grade_reason
    assert grade(FRAME.crack(width_mm=2), standard="en1992", exposure=None) is None
    assert grade(FRAME.crack(width_mm=2, relief=False)) is None


def test_a_lone_spall_under_a_table_without_spalls_says_that_it_has_no_limit():
    result = outcome(FRAME.seen(FRAME.spall(30, 200)), grading=EUROCODE)
    assert (result.grade, result.actions) == (None, (Action.ASSESS,))
    assert "EN 1992-1-1 has no limit for a spall" in result.no_grade_reason


def test_rejecting_every_crack_grades_like_any_sound_scan():
    rejected = outcome(FRAME.seen(FRAME.crack(width_mm=2)), reject("C1"))
    assert (rejected.verdict, rejected.reviewed_verdict, rejected.widest) == ("defects", "sound", None)
    assert rejected.grade == outcome(FRAME.seen()).grade
    assert (rejected.grade.label, rejected.actions) == ("CS1 good", ())


def test_the_widest_width_is_graded_with_its_own_uncertainty():
    straddles, leaves, unverified = grade(
        FRAME.crack(width_mm=0.25, width_uncertainty_mm=0.01, max_width_uncertainty_mm=0.1, leaves_frame=True)
    ).cautions
    assert "'CS1 good' to 'CS2 fair'" in straddles
    assert "leaves the frame" in leaves
    assert "unverified" in unverified
    assert len(grade(FRAME.crack(width_mm=0.25, width_uncertainty_mm=0.1, max_width_uncertainty_mm=0.01)).cautions) == 1


def test_a_lower_bound_is_graded_as_at_least_that():
    result = outcome(FRAME.seen(FRAME.crack(width_mm=0.2, width_is_lower_bound=True)))
    assert (result.grade.label, result.actions) == ("CS1 good or worse", (Action.ASSESS,))
    assert "at least 0.2 mm" in result.grade.reason
    assert grade(FRAME.spall(12, depth_is_lower_bound=True)).label == "CS2 fair or worse"
    assert grade(FRAME.crack(width_mm=9, width_is_lower_bound=True)).label == "CS3 poor"


def test_a_frame_too_coarse_for_the_first_limit_is_not_graded_good():
    fine, coarse = (outcome(FRAME.seen(detection_limit_mm=mm)) for mm in (0.1, 0.4))
    assert (fine.grade.label, coarse.grade, coarse.verdict) == ("CS1 good", None, "sound")
    assert ("under 0.4 mm" in coarse.no_grade_reason, coarse.actions) == (True, (Action.LOOK_CLOSER,))
    assert outcome(FRAME.seen(FRAME.crack(width_mm=0.8), detection_limit_mm=0.4)).grade.label == "CS2 fair"
    assert "no scale" in outcome(FRAME.seen(mm_per_px=None)).no_grade_reason


def test_a_persons_measurement_and_grade_stand_above_the_rigs_and_both_are_kept():
    seen = FRAME.seen(FRAME.crack(width_mm=0.1, width_is_lower_bound=True))
    measured = outcome(seen, confirm("C1", width_mm=1.5, by="Ada"))
    assert (measured.cracks[0].max_width_mm, measured.entry("C1").max_width_mm) == (0.1, 1.5)
    assert (measured.grade.label, measured.grade.reason[-16:]) == ("CS3 poor", "Measured by Ada.")
    graded = outcome(seen, confirm("C1", grade="cs4", by="Ada")).grade
    assert (graded.name, graded.reason) == ("CS4 severe", "Set by Ada.")
    with pytest.raises(InputError, match="CS1 good, CS2 fair"):
        outcome(seen, confirm("C1", grade="bad"))


def test_an_unknown_exposure_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="X0, XC1"):
        grade(FRAME.crack(), "en1992", exposure="wet")


def test_a_users_own_table(tmp_path):
    (tmp_path / "ours.toml").write_text(
        'name = "Ours"\nverified = true\nunit = "mm"\ngrades = ["a", "b"]\n'
        'limits = [{ measure = "crack_width", above = 0.15, grade = "b" }]'
    )
    result = grade(FRAME.crack(width_mm=0.2), "ours", folder=tmp_path)
    assert (result.standard, result.name, result.cautions) == ("Ours", "b", ())


def test_a_frames_grade_does_not_take_the_doubt_of_a_finer_crack():
    borderline = FRAME.crack((10, 200), (110, 200), width_mm=0.32, width_uncertainty_mm=0.05)
    result = outcome(FRAME.seen(FRAME.crack(width_mm=0.6), borderline))
    assert ["uncertainty" in " ".join(each.grade.cautions) for each in (result, result.entry("C2"))] == [False, True]
