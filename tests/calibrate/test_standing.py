"""Which check clears which failure, and what that leaves of a certificate."""

from datetime import UTC, datetime

import pytest

from rig.calibrate.card_check import CardCheck
from rig.calibrate.certificate import Certificate
from rig.calibrate.routines import PATH, stages_of
from rig.calibrate.routines.standing import with_card_check, with_daily_check, with_measured
from rig.core.calibration import DailyCheck
from rig.simulator.rehearsal import simulated_profile, true_calibration

NOW = datetime(2030, 1, 1, tzinfo=UTC)
TRUE = true_calibration(simulated_profile(64, 64))
CHECKS = {
    "line": (with_daily_check, "card", 1),
    "fine-line": (with_daily_check, "card", 0.3),
    "board": (with_daily_check, "board", 25),
    "card": (with_card_check, "card", 1),
}


def after(checks, calibration=TRUE):
    """A name that ends in ! is a failure."""
    for name in checks.split():
        record, against, mm = CHECKS[name.rstrip("!")]
        check = DailyCheck(at=NOW, against=against, stated_mm=mm, read_mm=mm, passed=not name.endswith("!"))
        calibration = record(calibration, check)
    return calibration


@pytest.mark.parametrize(
    ("checks", "remedy"),
    [
        ("board! line", "with the checkerboard"),
        ("fine-line! line board", "with a line of 0.3 mm"),
        ("card! line board", "Do the card check"),
        ("board! line! line board", "Do the card check"),
    ],
)
def test_a_check_that_cannot_see_a_failure_leaves_it(checks, remedy):
    assert remedy in after(checks).why_no_millimetres()
    assert not after(checks).daily_check.passed


@pytest.mark.parametrize("checks", ["board! board", "line! line", "board! line! card", "card! card"])
def test_a_cleared_failure_brings_back_millimetres_but_not_the_certificate(checks):
    check = CardCheck(at=NOW, by="", readings=())
    certificate = Certificate(
        rig="", software="", simulated=True, pixel_um=1, f_number=8, calibration=TRUE, check=check
    )
    assert after(checks).why_no_millimetres() is None
    assert [certificate.standing(after(each)) for each in ("line board", checks)] == ["valid", "superseded"]


def test_a_setup_goes_on_with_the_card_check_if_only_that_is_left():
    measured = with_measured(TRUE, "light")
    assert measured.why_no_millimetres() is None
    assert [stages_of("setup", after(checks, measured)) for checks in ("line", "card")] == [("card",), PATH]
