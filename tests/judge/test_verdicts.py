import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.core.findings import Action, Findings
from tests.judge.made_up import BLURRED, FRAME, FRAMES, at, confirm, outcome, reject


@pytest.mark.parametrize("frame", FRAMES)
def test_sound_is_said_only_of_what_could_be_seen(frame):
    whole, part, little = (outcome(frame.seen(coverage=share)) for share in (0.97, 0.7, 0.38))
    assert (whole.verdict, whole.reason, whole.grade.label) == ("sound", None, "CS1 good")
    assert (part.verdict, part.reason) == ("review", f"Only 70% of the frame could be judged. {BLURRED}")
    assert (little.verdict, little.reason) == ("unusable", f"Only 38% of the frame could be judged. {BLURRED}")
    assert (part.grade, little.grade, part.actions) == (None, None, (Action.RETAKE,))


@pytest.mark.parametrize("frame", FRAMES)
def test_a_defect_in_the_usable_part_is_reported_with_its_grade_qualified(frame):
    result = outcome(frame.seen(frame.crack(), coverage=0.2))
    assert (result.verdict, result.grade.label, result.actions) == ("defects", "CS1 good or worse", (Action.RETAKE,))
    assert "20%" in result.reason


@pytest.mark.parametrize("frame", FRAMES)
def test_anything_unexplained_qualifies_the_grade_until_it_is_reviewed(frame):
    seen = frame.seen(frame.crack(width_mm=0.12), frame.unexplained())
    before, dismissed, found = outcome(seen), outcome(seen, reject("Q1")), outcome(seen, confirm("Q1", depth_mm=30))
    assert (before.grade.label, before.actions) == ("CS1 good or worse", (Action.REVIEW,))
    assert "Q1" in before.grade.cautions[0]
    assert (dismissed.grade.label, dismissed.actions) == ("CS1 good", (Action.MONITOR,))
    assert (found.grade.label, found.deepest, found.actions) == ("CS3 poor", "Q1", (Action.ASSESS,))


def test_a_flat_line_is_open_until_a_person_settles_it():
    seen = FRAME.seen(FRAME.crack(relief=False))
    results = outcome(seen), outcome(seen, confirm("C1")), outcome(seen, reject("C1"))
    assert [each.standing_verdict for each in results] == ["review", "defects", "sound"]
    assert ("flat" in results[0].reason, results[2].standing_reason) == (True, None)


def test_a_look_alike_is_kept_and_becomes_a_defect_if_confirmed():
    seen = FRAME.seen(FRAME.joint())
    before, after = outcome(seen), outcome(seen, confirm("L1", width_mm=4))
    assert (before.verdict, before.cracks, before.entry("L1").standing) == ("sound", (), "look-alike")
    assert (after.verdict, after.reviewed_verdict, after.grade.name) == ("sound", "defects", "CS3 poor")
    assert (after.entry("L1").kind, after.entry("L1").length_mm) == ("crack", 290)


def test_adding_rust_to_a_scan_that_needs_a_retake_keeps_both():
    result = outcome(FRAME.seen(coverage=0, fault="It is black."), at([(5, 5)], "add", "rust"))
    assert (result.standing_verdict, result.standing_reason) == ("unusable", "It is black.")
    assert (result.entry("A1").counts, result.actions) == (True, (Action.ASSESS, Action.RETAKE))


@st.composite
def histories(draw):
    """Observations, and reviews of them."""
    frame, place = draw(st.sampled_from(FRAMES)), st.tuples(st.integers(0, 550), st.integers(0, 370))
    cracks = st.builds(
        frame.crack,
        place,
        place,
        width_mm=st.floats(0.03, 20),
        relief=st.sampled_from([True, False, None]),
        width_is_lower_bound=st.booleans(),
    )
    others = st.sampled_from([frame.spall(), frame.joint(), frame.unexplained(), frame.unexplained("gap", 20)])
    seen = frame.seen(*draw(st.lists(cracks | others, max_size=7)), coverage=draw(st.just(1) | st.floats(0, 1)))
    ids = [thing.id for thing in outcome(seen).things()]
    words = st.builds(lambda say, defect: say(defect), st.sampled_from([confirm, reject]), st.sampled_from(ids or [""]))
    return seen, draw(st.lists(words, max_size=6 if ids else 0))


@settings(max_examples=100)
@given(histories())
def test_nothing_is_dropped_and_nothing_doubtful_is_sound_or_plainly_good(history):
    seen, reviews = history
    result = outcome(seen, *reviews)
    standings = {entry.standing for entry in result.entries}
    in_doubt = "open" in standings or seen.coverage < 0.9
    assert sorted(each for entry in result.entries for each in entry.members) == sorted(t.id for t in result.things())
    assert (result.standing_verdict == "sound") == (not in_doubt and "defect" not in standings)
    assert (result.standing_verdict == "defects") == ("defect" in standings)
    assert result.standing_verdict in ("sound", "defects") or result.standing_reason
    if in_doubt:
        assert Action.MONITOR not in result.actions
        assert result.grade is None or result.grade.is_lower_bound
    assert all(thing.grade.rank <= result.grade.rank for thing in result.things() if thing.grade)
    assert Findings.model_validate_json(result.model_dump_json()) == result


@given(histories())
def test_only_the_last_word_counts_and_the_rigs_own_verdict_never_moves(history):
    seen, reviews = history
    result, last_words = outcome(seen, *reviews), {review["defect"]: review for review in reviews}
    assert result == outcome(seen, *last_words.values())
    assert (result.verdict, result.reason) == (outcome(seen).standing_verdict, outcome(seen).reason)


@given(histories())
def test_analysing_the_same_again_changes_nothing(history):
    seen, reviews = history
    assert outcome(seen, *reviews, seen) == outcome(seen, *reviews)
