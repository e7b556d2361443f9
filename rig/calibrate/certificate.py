"""The calibration certificate: what was measured of one rig, and how it then read the crack card."""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
import typst

from rig.calibrate.card_check import LINE_ALLOWED_MM, LINE_ALLOWED_SHARE, CardCheck, CardReading, Size
from rig.core.acuity import LensBlur
from rig.core.calibration import Calibration, Lamp, Noise
from rig.core.documents import Data
from rig.core.lights import ARMS

Standing = Literal["valid", "failed", "superseded"]
SIMULATED = "SIMULATED: no real rig was measured"
NOT_MEASURED = "Not measured"
SUPERSEDED = "This certificate no longer holds: the rig has since been calibrated again, or has been in doubt."


class Certificate(Data):
    rig: str
    software: str
    simulated: bool
    pixel_um: float
    f_number: float
    calibration: Calibration
    check: CardCheck

    def standing(self, present: Calibration) -> Standing:
        if not self.check.passed:
            return "failed"
        dates = {"saved_at", "daily_check"}
        is_same = present.model_dump(exclude=dates) == self.calibration.model_dump(exclude=dates)
        return "valid" if is_same and not present.why_no_millimetres() else "superseded"


def typeset(certificate: Certificate, present: Calibration) -> bytes:
    """As a PDF. All words reach Typst as JSON strings, so none is taken for markup."""
    check, lens = certificate.check, certificate.calibration.lens
    content = {
        "warning": SIMULATED if certificate.simulated else "",
        "superseded": SUPERSEDED if certificate.standing(present) == "superseded" else "",
        "passed": check.passed,
        "verdict": _verdict(check),
        "particulars": [
            ("Rig", certificate.rig + (" (simulated)" if certificate.simulated else "")),
            ("Checked", f"{check.at.astimezone():%Y-%m-%d %H:%M %Z}"),
            ("By", check.by or "Not named"),
            ("Software", f"Concrete Rig {certificate.software}"),
        ],
        "errors": _errors(check.readings),
        "frame_px": (lens.width_px, lens.height_px),
        "lines": [
            {"ends_px": ends, "passed": line.passed}
            for reading in check.readings
            for line, ends in zip(reading.lines, reading.lines_px, strict=True)
        ],
        "method": (
            f"A line passes within {LINE_ALLOWED_MM:g} mm or {LINE_ALLOWED_SHARE:.0%} of its width, whichever is more. "
            f"The scale is read between the card's farthest markers, and passes within {_span_allowed(check):.1%}. "
            "True sizes are those that were sent to the printer. The print was not measured against a standard, "
            "so this is no traceable calibration. A printed line is flat: it does not test depths."
        ),
        "camera": _camera(certificate),
        "lamps": [{"Arm": arm, **_lamp(lamp)} for arm, lamp in zip(ARMS, certificate.calibration.lamps, strict=True)],
    }
    return typst.compile(Path(__file__).with_suffix(".typ"), sys_inputs={"content": json.dumps(content)})


def _verdict(check: CardCheck) -> str:
    errors_mm = [abs(line.error_mm) for reading in check.readings for line in reading.lines]
    scale = max(abs(reading.span.error_mm) / reading.span.true_mm for reading in check.readings)
    return (
        f"{len(errors_mm)} lines at {len(check.readings)} places read off by {np.mean(errors_mm):.3f} mm on average, "
        f"and by {max(errors_mm):.3f} mm at most. The scale is off by {scale:.2%} at most."
    )


def _span_allowed(check: CardCheck) -> float:
    return max(reading.span.allowed_mm / reading.span.true_mm for reading in check.readings)


def _errors(readings: tuple[CardReading, ...]) -> dict[str, Any]:
    """A row for each width, and one for the scale. A column for each place."""

    def cell(size: Size | None, text: str = "") -> dict[str, Any]:
        return {"text": (text or f"{size.error_mm:+z.3f}") if size else "", "passed": not size or size.passed}

    by_width = [{line.true_mm: line for line in reading.lines} for reading in readings]
    rows = [
        {"name": f"{width_mm:g} mm", "cells": [cell(lines.get(width_mm)) for lines in by_width]}
        for width_mm in sorted(set().union(*by_width))
    ]
    spans = [cell(each.span, f"{each.span.error_mm / each.span.true_mm:+z.2%}") for each in readings]
    return {
        "places": [each.place.capitalize() for each in readings],
        "rows": [*rows, {"name": "Scale", "cells": spans}],
    }


def _camera(certificate: Certificate) -> list[tuple[str, str]]:
    calibration, lens = certificate.calibration, certificate.calibration.lens
    mm_per_px, focal_px = calibration.viewpoint().mm_per_px, float(np.mean(lens.focal_px))
    field = f"{lens.width_px * mm_per_px:.0f} by {lens.height_px * mm_per_px:.0f} mm"
    return [
        ("Picture", f"{lens.width_px} by {lens.height_px} px, {field}"),
        ("Size of a pixel", f"{mm_per_px:.5f} mm ± {calibration.scale_uncertainty:.1%}"),
        ("Distance", f"{calibration.distance_mm:.1f} mm"),
        ("Focal length", f"{focal_px * certificate.pixel_um / 1000:.3f} mm, {focal_px:.1f} px"),
        ("Aperture, as set", f"f/{certificate.f_number:g}"),
        ("Centre of the lens", "{:.1f}, {:.1f} px".format(*lens.centre_px)),
        ("Distortion", ", ".join(f"{each:z.4f}" for each in lens.distortion) or "None"),
        ("Vignetting", f"Cosine to the power {calibration.vignetting:.2f}"),
        ("White balance", "Red {:.2f}, blue {:.2f}".format(*calibration.white_balance)),
        ("Black level", NOT_MEASURED if calibration.black_level is None else f"{calibration.black_level} counts"),
        ("Noise", _noise(calibration.noise) if calibration.noise else NOT_MEASURED),
        ("Blur", _blur(calibration.blur) if calibration.blur else NOT_MEASURED),
    ]


def _noise(noise: Noise) -> str:
    gain = f"{noise.electrons_per_count:.2f} electrons a count at {noise.gain_db:g} dB"
    return f"{gain}, read to {noise.read_noise_e:.1f} electrons"


def _blur(blur: LensBlur) -> str:
    return f"{np.min(blur.core_px):.2f} to {np.max(blur.core_px):.2f} px across the picture, with {blur.halo:.0%} halo"


def _lamp(lamp: Lamp) -> dict[str, str]:
    beam = lamp.beam
    return {
        "Right, down, up, mm": "{:z.0f}, {:z.0f}, {:z.0f}".format(*lamp.position_mm),
        "Dip, swing, roll": f"{beam.dip_deg:z.0f}°, {beam.swing_deg:z.0f}°, {beam.roll_deg:z.0f}°",
        "Light": f"{lamp.strength:.0%}",
        "Length": f"{beam.length_mm:.0f} mm",
        "Beam's power, taper": ", ".join(f"{each:z.2f}" for each in (beam.directivity, *beam.taper)),
        "Uneven by": f"{abs(np.array(lamp.unevenness) - 1).max():.1%}",
    }
