"""The card check: the crack card's lines are measured in the middle of the picture and in each corner."""

from pydantic import Field

from rig.calibrate.card_check import CardCheck, CardReading, read_card
from rig.calibrate.lens import MIDDLE_AND_CORNERS, PLACES
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.standing import with_card_check
from rig.calibrate.steps import Confirm, End, Figures, Meanwhile, Request, Step
from rig.core.documents import Data
from rig.core.targets import CrackCard


class Signature(Data):
    by: str = Field("", max_length=200, title="Your name, for the certificate")


class LayCard(Step):
    readings: tuple[CardReading, ...] = ()

    def request(self, rig: LiveRig) -> Request:
        place, *later = MIDDLE_AND_CORNERS[len(self.readings) :]
        where = "in the middle" if place == "middle" else f"well into the {place} corner"
        return Request(
            f"Lay the rig's crack card flat, with its lines {where} of the picture, and close the shroud.",
            figures=_errors(self.readings),
            still_needed=f"the card at the {', '.join([place, *later])}.",
            target=CrackCard(PLACES[place]),
        )

    def after(self, rig: LiveRig, answer: Confirm) -> Step | Meanwhile:
        readings = (*self.readings, read_card(rig.scan(), MIDDLE_AND_CORNERS[len(self.readings)]))
        step = LayCard(readings=readings) if len(readings) < len(MIDDLE_AND_CORNERS) else Sign(readings=readings)
        so_far = CardCheck(at=rig.now(), by="", readings=readings)
        return step if so_far.passed else Meanwhile(with_card_check(rig.calibration, so_far.as_daily_check()), step)


class Sign(Step):
    readings: tuple[CardReading, ...]

    def request(self, rig: LiveRig) -> Request:
        failed = [reading.place for reading in self.readings if not reading.passed]
        wrong = (
            f"The rig reads wrong at the {', '.join(failed)}. Check that the card was printed at its true size. "
            "Scans now give no millimetres until the card check passes. Make a certificate that says so?"
        )
        true = "The rig reads true across the picture. Record it, and make the certificate?"
        return Request(wrong if failed else true, Signature, figures=_errors(self.readings), failed=bool(failed))

    def after(self, rig: LiveRig, answer: Signature) -> End:
        check = CardCheck(at=rig.now(), by=answer.by.strip(), readings=self.readings)
        return End(with_card_check(rig.calibration, check.as_daily_check()), check)


def _errors(readings: tuple[CardReading, ...]) -> Figures:
    return {reading.place.capitalize(): _in_words(reading) for reading in readings}


def _in_words(reading: CardReading) -> str:
    sign, span = "✓" if reading.passed else "✕", reading.span
    lines = f"{len(reading.lines)} lines off by up to {abs(reading.worst_line.error_mm):.3f} mm"
    return f"{sign} {lines}, scale by {abs(span.error_mm) / span.true_mm:.2%}"
