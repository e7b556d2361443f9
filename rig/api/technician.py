"""The routes of the doctor and of calibration."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from rig.api.depends import StationDep
from rig.core.calibration import Calibration
from rig.station.doctor import examine
from rig.station.wizard import Prompt
from rig.system.checks import Check

router = APIRouter(tags=["technician"])


@router.post("/doctor")
def doctor(station: StationDep) -> list[Check]:
    """Check everything. It lights each arm, so stand the rig on something."""
    return list(examine(station))


@router.get("/calibration")
def calibration(station: StationDep) -> Calibration:
    return station.apparatus.calibration


@router.post("/calibration/routines/{name}")
def start(station: StationDep, name: str) -> Prompt:
    """focus, lens, scale, light or daily. Any routine under way is dropped."""
    return station.wizard.start(name)


@router.get("/calibration/step")
def step(station: StationDep) -> Prompt:
    return station.wizard.prompt()


@router.post("/calibration/step/{number}")
def answer(station: StationDep, number: int, values: Annotated[dict[str, Any] | None, Body()] = None) -> Prompt:
    """Answer the step's questions, and get the next. The last answer saves the calibration."""
    return station.wizard.answer(number, values or {})


@router.get("/calibration/picture", response_class=Response)
def picture(station: StationDep) -> Response:
    return Response(station.wizard.picture(), media_type="image/png", headers={"Cache-Control": "no-store"})


@router.delete("/calibration/step", status_code=204)
def cancel(station: StationDep) -> None:
    """The old calibration stays."""
    station.wizard.cancel()
