"""What routes are handed."""

from typing import Annotated

from fastapi import Depends, Request

from rig.station.station import Station


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


StationDep = Annotated[Station, Depends(_station)]
