"""A folder's photos as one survey, with no daemon: they pass through a store that lasts only as long as the command."""

import threading
from datetime import UTC, datetime
from pathlib import Path

from rig.core import files
from rig.core.findings import Grading
from rig.core.inspections import Inspection, Names
from rig.core.kinds import Export
from rig.core.observations import Observations
from rig.core.places import LONGEST_NAME, Place, Placed, Structure
from rig.core.scan import Scan, Status
from rig.core.stack import Stack
from rig.core.table import Table
from rig.detect.models import Models
from rig.export.cache import Cache
from rig.export.exports import rendered
from rig.export.material import Material
from rig.export.units import Units
from rig.inspection.inspections import Inspections
from rig.inspection.places import Places
from rig.inspection.records import Records
from rig.inspection.uploads import facts_of
from rig.store.attachments import Attachments
from rig.store.scans import Scans
from rig.store.shelf import Shelf
from rig.survey.overlaps import Overlaps
from rig.survey.surveyor import Surveyor

WRITTEN = Export.REPORT, Export.TABLE, Export.WORKBOOK
NO_LIMIT_BYTES = 2**60
"""The pictures are not kept, so nothing that was made from them could be made again."""


class FolderSurvey:
    """The folder is the structure, each subfolder an element, and each photo a spot."""

    def __init__(self, scratch: Path, structure: str, grading: Grading, table: Table, models: Models) -> None:
        self._structure, self._table = _as_name(structure) or "Photos", table
        self._grading = grading.model_copy(update={"standard": table.name})
        inspections = Inspections(Shelf(scratch, Inspection, _nobody), _now)
        places = Places(Shelf(scratch, Structure, _nobody), inspections, scratch / "standards")
        self._records = Records(Scans(scratch, "folder", _nobody), places, _now)
        self._cache = Cache(scratch / "cache", self._records, lambda: models, NO_LIMIT_BYTES)
        self._overlaps = Overlaps(scratch / "overlaps", self._cache.stack)
        self._surveyor = Surveyor(self._records, self._overlaps, Shelf(scratch, Names, _nobody))
        self._attachments, self._lock = Attachments(scratch), threading.Lock()
        self._waiting: dict[str, Scan] = {}

    def expect(self, name: str, within: Path) -> None:
        """In the order in which they are to be numbered. `within` is its path below the folder."""
        element = _as_name(within.parent.as_posix()) if within.parent.name else None
        place = Place(structure=self._structure, element=element, spot=_as_name(within.name))
        placed = self._records.places.save_if_new(Placed(place=place, grading=self._grading, table=self._table))
        self._waiting[name] = self._records.create(placed, started_at=_now(), imported=True)

    def add(self, name: str, stack: Stack, observations: Observations) -> None:
        """All that the documents need of the pixels is taken now."""
        with self._lock:
            if not (scan := self._waiting.pop(name, None)):
                return
            self._records.update(scan.id, **facts_of(stack))
            scan = self._records.conclude(scan.id, observations)
            self._cache.hold(scan, stack)
            self._cache.clean(scan)
            self._overlaps.landmarks(scan.id)
            self._cache.release()

    def write(self, out: Path, units: Units) -> list[Path]:
        """Nothing if no picture could be read. The documents name each that could not."""
        for scan in self._waiting.values():
            self._records.update(scan.id, status=Status.FAILED)
        if not any(row.summary.verdict for row in self._records.scans.index.rows()):
            return []
        self._date_the_undated()
        gaps = {name: f"{name} could not be analysed, so its defects are left out." for name in self._waiting}
        survey = self._surveyor.of_place(self._structure).model_copy(update={"gaps": gaps})
        material = Material(survey, self._records, self._cache, self._attachments, _now())
        for kind in WRITTEN:
            with files.durably(out / kind) as file:
                file.write(rendered(kind, material, units))
        return [out / kind for kind in WRITTEN]

    def _date_the_undated(self) -> None:
        """They count with the newest photos. By the time of this command, they would be a visit of their own."""
        summaries = [row.summary for row in self._records.scans.index.rows()]
        if dates := [each.taken_at.astimezone() for each in summaries if each.taken_at]:
            for undated in (each for each in summaries if not each.taken_at):
                self._records.update(undated.id, started_at=max(dates))


def _as_name(text: str) -> str:
    """A file's name may be longer than a place's, and need not be UTF-8."""
    return text.encode(errors="replace").decode().strip()[-LONGEST_NAME:]


def _now() -> datetime:
    return datetime.now(UTC)


def _nobody() -> None:
    """No page watches this store for changes."""
