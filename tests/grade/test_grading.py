import pytest

from rig.core.errors import InputError
from rig.core.findings import Crack, Findings, Flag, Grading, Spall
from rig.core.scan import Review, Scan
from rig.grade.grading import graded
from rig.grade.reviews import reviewed
from rig.grade.table import load_table


def a_crack(width_mm, **fields):
    unused = dict.fromkeys(["length_mm", "width_px", "width_mm", "max_width_at"])
    plain = {"points": (), "length_px": 1, "widths_px": (), "direction_deg": 0, "relief": True, "leaves_frame": False}
    return Crack(**unused | plain | {"max_width_mm": width_mm, "width_uncertainty_mm": 0} | fields)


def a_spall(depth_mm, across_mm):
    unused = dict.fromkeys(["area_mm2", "volume_mm3", "depth_uncertainty_mm"])
    return Spall(outline=(), area_px=1, depth_mm=depth_mm, across_mm=across_mm, leaves_frame=False, **unused)


def grade(defect, standard="aashto", element="reinforced", exposure="XC3", folder=None):
    findings = Findings(verdict="defects", **{"cracks" if isinstance(defect, Crack) else "spalls": [defect]})
    return graded(findings, load_table(standard, folder), Grading(element=element, exposure=exposure)).grade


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
    assert grade(a_crack(width_mm), standard, element, exposure).rank == rank


def test_spacing_and_spalls():
    assert [grade(a_crack(0.1, spacing_mm=mm)).rank for mm in (1000, 500, 300)] == [0, 1, 2]
    assert [grade(a_spall(*size)).rank for size in ((5, 50), (26, 50), (5, 160))] == [1, 2, 2]
    assert grade(a_spall(30, 200), "en1992") is None


def test_what_is_not_known_is_not_graded():
    assert grade(a_crack(2), element=None) is None
    assert grade(a_crack(2), exposure=None) is None
    assert grade(a_crack(None)) is None
    assert grade(a_crack(2, relief=False)) is None


def test_cautions():
    straddles, leaves, unverified = grade(a_crack(0.29, width_uncertainty_mm=0.03, leaves_frame=True)).cautions
    assert "'CS1 good' to 'CS2 fair'" in straddles
    assert "leaves the frame" in leaves
    assert "unverified" in unverified
    assert len(grade(a_crack(0.2, width_uncertainty_mm=0.03)).cautions) == 1


def test_an_unknown_exposure_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="X0, XC1"):
        grade(a_crack(0.2), "en1992", exposure="wet")


def test_a_users_own_table(tmp_path):
    (tmp_path / "ours.toml").write_text(
        'name = "Ours"\nverified = true\nunit = "mm"\ngrades = ["a", "b"]\n'
        'limits = [{ measure = "crack_width", above = 0.15, grade = "b" }]'
    )
    result = grade(a_crack(0.2), "ours", folder=tmp_path)
    assert (result.standard, result.name, result.cautions) == ("Ours", "b", ())


def test_rejecting_one_suspect_box_does_not_clear_its_neighbour():
    flags = [Flag(box=(left, 0, 224, 224), label="thin", probability=1) for left in (0, 190)]

    def after_rejecting(*lefts):
        reviews = [Review(decision="reject", kind="crack", points=[(left + 1, 1), (left + 222, 222)]) for left in lefts]
        return reviewed(Scan(id="1-a", started_at=0, verdict="review", flags=flags, reviews=reviews)).reviewed_verdict

    assert (after_rejecting(0), after_rejecting(0, 190)) == ("review", "sound")
