"""The routes by which a rig moves itself. Only the simulated one can."""

from fastapi import APIRouter

from rig.api.depends import HardwareDep
from rig.core.documents import Data

router = APIRouter(prefix="/moves", tags=["rig"])


class MoveLine(Data):
    name: str
    title: str
    available: bool


@router.get("")
def list_moves(hardware: HardwareDep) -> list[MoveLine]:
    """Empty on a real rig."""
    return [MoveLine(name=move.name, title=move.title, available=not move.why_not()) for move in hardware.devices.moves]


@router.post("/{name}", status_code=204)
def move(hardware: HardwareDep, name: str) -> None:
    """Set the rig down for the next capture. 409 during a capture, or if the move is not available."""
    hardware.move(name)
