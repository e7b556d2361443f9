import pytest

from rig.core.errors import InputError
from rig.core.findings import Action, Grading
from tests.judge.made_up import FRAME, at, confirm, outcome, reject


@pytest.mark.parametrize(
    ("kind", "label"), [("exposed rebar", "CS2 fair or worse"), ("efflorescence", "CS2 fair"), ("rust", "CS3 poor")]
)
def test_a_sign_grades_its_frame_whoever_found_it(kind, label):
    found = outcome(FRAME.seen(FRAME.crack(), FRAME.sign(kind)))
    added = outcome(FRAME.seen(FRAME.crack()), at([(5, 5)], "add", kind))
    assert (found.grade.label, added.grade.label, found.signs[0].grade.label) == (label,) * 3
    assert found.actions == (Action.ASSESS,)


def test_a_bare_bar_is_never_sound():
    assert outcome(FRAME.seen(FRAME.sign("exposed rebar"))).verdict == "defects"


def test_a_lone_stain_is_told_and_graded_but_is_a_defect_only_once_confirmed():
    seen = FRAME.seen(FRAME.sign("efflorescence"))
    alone, confirmed, rejected = outcome(seen), outcome(seen, confirm("G1")), outcome(seen, reject("G1"))
    assert [each.standing_verdict for each in (alone, confirmed, rejected)] == ["sound", "defects", "sound"]
    assert [each.grade.label for each in (alone, confirmed, rejected)] == ["CS2 fair", "CS2 fair", "CS1 good"]
    assert ("efflorescence" in alone.reason, alone.actions, rejected.standing_reason) == (True, (Action.ASSESS,), None)


def test_a_table_without_signs_does_not_call_a_stained_frame_good():
    result = outcome(FRAME.seen(FRAME.sign()), grading=Grading(standard="en1992", element="reinforced", exposure="XC3"))
    assert (result.grade.label, result.actions) == ("within wmax or worse", (Action.ASSESS,))


def test_what_was_not_looked_for_is_not_called_good():
    result = outcome(FRAME.seen(signs_sought=("exposed rebar", "efflorescence")))
    assert (result.verdict, result.grade.label, result.actions) == ("sound", "CS1 good or worse", (Action.LOOK_CLOSER,))
    assert "could not look for rust" in result.grade.cautions[0]


def test_a_sign_keeps_its_id_and_review_and_lends_them_to_no_other_kind():
    rust, lime = FRAME.sign("rust"), FRAME.sign("efflorescence")
    result = outcome(FRAME.seen(rust), reject("G1"), FRAME.seen(lime, rust))
    assert [(sign.id, sign.kind, sign.standing) for sign in result.signs] == [
        ("G2", "efflorescence", "defect"),
        ("G1", "rust", "rejected"),
    ]


def test_a_sign_is_rejected_by_its_place_without_touching_the_crack_in_it():
    seen = FRAME.seen(FRAME.crack((405, 205), (425, 215)), FRAME.sign())
    result = outcome(seen, at(FRAME.points((415, 210)), "reject", "rust"))
    assert (result.entry("G1").standing, result.entry("C1").standing) == ("rejected", "defect")


def test_a_spall_of_unknown_size_is_not_good():
    spall = FRAME.spall().model_copy(update={"depth_mm": None, "across_mm": None, "area_mm2": None})
    assert outcome(FRAME.seen(spall)).grade.label == "CS2 fair or worse"


def test_a_table_that_gives_a_sign_an_unknown_grade_is_refused(tmp_path):
    (tmp_path / "ours.toml").write_text(
        'name = "O"\nunit = "mm"\ngrades = ["a", "b"]\nlimits = []\nsigns = { rust = "c" }'
    )
    with pytest.raises(InputError, match="names the grade 'c'"):
        outcome(FRAME.seen(), grading=Grading(standard="ours"), folder=tmp_path)


def test_lime_in_a_grey_picture_may_hide_rust():
    assert outcome(FRAME.seen(FRAME.sign("efflorescence"), signs_sought=["efflorescence"])).grade.is_lower_bound


def test_a_sign_that_people_call_a_spall_is_graded_by_its_size():
    wide = FRAME.sign().model_copy(update={"outline": FRAME.box(10, 10, 200, 50)})
    assert outcome(FRAME.seen(wide), confirm("G1", kind="spall")).grade.label == "CS3 poor"


def test_a_confirmed_hollow_that_is_then_measured_counts_once():
    spall = FRAME.spall(outline=FRAME.unexplained().outline)
    assert len(outcome(FRAME.seen(FRAME.unexplained()), confirm("Q1"), FRAME.seen(spall)).entries) == 1
