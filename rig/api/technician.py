"""The routes of the doctor, the preview and calibration."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from rig.api.depends import HardwareDep, StationDep, WizardDep
from rig.calibrate.preview import Preview
from rig.core.calibration import Calibration
from rig.station.doctor import examine
from rig.station.wizard import Prompt
from rig.system.checks import Check

router = APIRouter(tags=["technician"])


@router.post("/doctor")
def doctor(station: StationDep) -> list[Check]:
    """Check everything. It lights each arm, so stand the rig on something."""
    return list(examine(station))


@router.post("/preview")
def preview(hardware: HardwareDep) -> Preview:
    """One frame under all lamps, which are off again when it answers."""
    return hardware.preview()


@router.get("/calibration")
def calibration(hardware: HardwareDep) -> Calibration:
    return hardware.calibration


@router.post("/calibration/routines/{name}")
def start(wizard: WizardDep, name: str) -> Prompt:
    """focus, lens, scale, light or daily. Any routine under way is dropped."""
    return wizard.start(name)


@router.get("/calibration/step")
def step(wizard: WizardDep) -> Prompt:
    return wizard.prompt()


@router.post("/calibration/step/{number}")
def answer(wizard: WizardDep, number: int, values: Annotated[dict[str, Any] | None, Body()] = None) -> Prompt:
    """Answer the step's questions, and get the next. The last answer saves the calibration."""
    return wizard.answer(number, values or {})


@router.get("/calibration/picture", response_class=Response)
def picture(wizard: WizardDep) -> Response:
    return Response(wizard.picture(), media_type="image/png", headers={"Cache-Control": "no-store"})


@router.delete("/calibration/step", status_code=204)
def cancel(wizard: WizardDep) -> None:
    """The old calibration stays."""
    wizard.cancel()
