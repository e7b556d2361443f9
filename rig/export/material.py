"""What an export is made from."""

from dataclasses import dataclass
from datetime import datetime

from rig.core.scan import Scan
from rig.export.cache import Cache
from rig.inspection.records import Records
from rig.store.attachments import Attachments
from rig.survey.views import Survey


@dataclass(frozen=True)
class Material:
    survey: Survey
    """For an inspection, an `InspectionView`."""
    records: Records
    cache: Cache
    attachments: Attachments
    made_at: datetime

    def scans(self) -> list[Scan]:
        return [self.records.get(scan.id) for element in self.survey.elements for scan in element.scans]

    def gaps(self) -> dict[str, str]:
        """Ask last: drawing the pictures may bring more damage to light."""
        damaged = [
            scan.id for each in self.survey.elements for scan in each.scans if scan.id in self.records.scans.damaged
        ]
        return {each: f"Scan {each} is damaged. Its measurements stand." for each in damaged} | self.survey.gaps
