"""The routes of the doctor, the preview and calibration."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from rig.api.depends import HardwareDep, StationDep, WizardDep
from rig.calibrate.preview import Preview
from rig.core import shipped
from rig.core.calibration import Calibration
from rig.core.errors import NotFoundError
from rig.station.bug_report import bundle_of
from rig.station.doctor import examine
from rig.station.wizard import Prompt
from rig.system.checks import Check

router = APIRouter(tags=["technician"])


@router.post("/doctor")
def doctor(station: StationDep) -> list[Check]:
    """Check everything. The verdict comes first. It takes a scan, so stand the rig on concrete."""
    return examine(station).report()


@router.get("/doctor/bundle.zip", response_class=Response)
def bundle(station: StationDep) -> Response:
    """The same checks, with versions, the camera's nodes, the log and small frames. It holds no secret."""
    return _file(bundle_of(station), "rig-doctor.zip", "application/zip")


@router.post("/preview")
def preview(hardware: HardwareDep) -> Preview:
    """One frame under all lamps, which are off again when it answers."""
    return hardware.preview()


@router.get("/calibration")
def calibration(hardware: HardwareDep) -> Calibration:
    return hardware.calibration


@router.post("/calibration/routines/{name}")
def start(wizard: WizardDep, name: str) -> Prompt:
    """setup, or one of wiring, focus, lens, scale, light, card and daily. If that one is under way, it goes on."""
    return wizard.start(name)


@router.get("/calibration/step")
def step(wizard: WizardDep) -> Prompt:
    return wizard.prompt()


@router.post("/calibration/step/{number}")
def answer(wizard: WizardDep, number: int, values: Annotated[dict[str, Any] | None, Body()] = None) -> Prompt:
    """Answer the step's questions, and get the next. A routine's last answer saves what it measured."""
    return wizard.answer(number, values or {})


@router.get("/calibration/picture", response_class=Response)
def picture(wizard: WizardDep) -> Response:
    return Response(wizard.picture(), media_type="image/png", headers={"Cache-Control": "no-store"})


@router.delete("/calibration/step", status_code=204)
@router.delete("/routine", status_code=204)
def cancel(wizard: WizardDep) -> None:
    """What was saved stays. A routine holds up scans, so whoever may scan may end it, at `/routine`."""
    wizard.cancel()


@router.get("/calibration/certificate.pdf", response_class=Response)
def certificate(station: StationDep) -> Response:
    """Of the last card check. It says so if it no longer holds."""
    return _file(station.certificates.pdf(), "calibration-certificate.pdf", "application/pdf")


@router.get("/targets/{name}", response_class=Response)
def target(name: str) -> Response:
    """A PDF to print, such as `checkerboard-a4.pdf` or `crack-card-letter.pdf`."""
    paths = {path.name: path for path in shipped.CALIBRATIONS.glob("*.pdf")}
    if name not in paths:
        raise NotFoundError(f"There is no target '{name}'. Give one of {', '.join(sorted(paths))}.")
    return _file(paths[name].read_bytes(), name, "application/pdf")


def _file(content: bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return Response(content, media_type=media_type, headers=headers)
