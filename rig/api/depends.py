"""What routes are handed: each gets only the parts of the station that it uses."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Request

from rig.export.cache import Cache
from rig.export.office import Office
from rig.inspection.here import Here
from rig.inspection.records import Records
from rig.station.events import Events
from rig.station.health import Health
from rig.station.owner import HardwareOwner
from rig.station.scanner import Scanner
from rig.station.station import Station
from rig.station.webhooks import Webhooks
from rig.station.wizard import Wizard
from rig.store.journal import Journal
from rig.store.scans import Scans
from rig.survey.surveyor import Surveyor
from rig.system.clock import Clock
from rig.system.tokens import Tokens


def _part(of: Callable[[Station], object]) -> Any:
    async def get(request: Request) -> object:
        return of(request.app.state.station)

    return Depends(get)


StationDep = Annotated[Station, _part(lambda station: station)]
ScannerDep = Annotated[Scanner, _part(lambda station: station.scanner)]
HardwareDep = Annotated[HardwareOwner, _part(lambda station: station.hardware)]
WizardDep = Annotated[Wizard, _part(lambda station: station.wizard)]
HealthDep = Annotated[Health, _part(lambda station: station.health)]
TokensDep = Annotated[Tokens, _part(lambda station: station.tokens)]
WebhooksDep = Annotated[Webhooks, _part(lambda station: station.webhooks)]
JournalDep = Annotated[Journal, _part(lambda station: station.journal)]
RecordsDep = Annotated[Records, _part(lambda station: station.records)]
ScansDep = Annotated[Scans, _part(lambda station: station.records.scans)]
OfficeDep = Annotated[Office, _part(lambda station: station.office)]
CacheDep = Annotated[Cache, _part(lambda station: station.office.cache)]
SurveyorDep = Annotated[Surveyor, _part(lambda station: station.office.surveyor)]
HereDep = Annotated[Here, _part(lambda station: station.scanner.here)]
ClockDep = Annotated[Clock, _part(lambda station: station.scanner.clock)]
EventsDep = Annotated[Events, _part(lambda station: station.scanner.events)]
