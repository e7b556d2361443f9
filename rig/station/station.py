"""One rig's parts, put together. It holds the lock on the data folder for as long as it lives."""

import shutil
from contextlib import suppress
from pathlib import Path

from rig.core import files
from rig.core.inspections import Inspection, Names
from rig.core.places import Structure
from rig.core.profile import Profile
from rig.export.cache import Cache
from rig.export.office import Office
from rig.inspection.here import Here
from rig.inspection.inspections import Inspections
from rig.inspection.places import Places
from rig.inspection.records import Records
from rig.station.button import Button
from rig.station.certificates import Certificates
from rig.station.chronicle import Chronicle
from rig.station.devices import Devices
from rig.station.events import Events
from rig.station.health import Health
from rig.station.metrics import Metrics
from rig.station.owner import HardwareOwner
from rig.station.patrol import Patrol
from rig.station.scanner import Scanner
from rig.station.webhooks import Webhooks
from rig.station.wizard import Wizard
from rig.store.attachments import Attachments
from rig.store.journal import Journal
from rig.store.scans import Scans
from rig.store.shelf import Shelf
from rig.survey.overlaps import Overlaps
from rig.survey.surveyor import Surveyor
from rig.system.clock import Clock
from rig.system.identity import identify, own
from rig.system.registry import Registry
from rig.system.settings import Settings
from rig.system.tokens import Tokens


class Station:
    def __init__(
        self, profile: Profile, settings: Settings, devices: Devices | None = None, root: Path = Path("/")
    ) -> None:
        data = settings.data
        self._lock = own(data)
        rig = identify(data, root).rig
        clock, events, self.models = Clock(root), Events(), Registry(settings.models)
        self.hardware = HardwareOwner(profile, data, clock.now, devices)

        changed = events.stored_changed
        self.tokens = Tokens(data / "tokens.json", settings.usable_token(), changed)

        def inspection_changed() -> None:
            chronicle.note_inspections()
            changed()

        inspections = Inspections(Shelf(data, Inspection, inspection_changed), clock.now)
        places = Places(Shelf(data, Structure, changed), inspections, settings.standards)
        self.records = records = Records(Scans(data, rig, changed), places, clock.now)
        records.catch_up()
        records.convert_trash()
        self.journal = Journal(data / "journal.jsonl")
        chronicle = Chronicle(self.journal, records, clock, lambda scan_id: bool(self.scanner.job(scan_id)))
        cache = Cache(data / "cache", records, self.models.usable)
        surveyor = Surveyor(records, Overlaps(data / "overlaps", cache.stack), Shelf(data, Names, changed))
        self.office = Office(records, surveyor, cache, Attachments(data))

        self.metrics = Metrics(data, lambda: len(self.scanner.running()), lambda: self.scanner.scans_left())
        self.scanner = Scanner(
            rig=rig,
            hardware=self.hardware,
            records=records,
            here=Here(data / "here.json", records, rig, changed),
            cache=cache,
            overlaps=surveyor.overlaps,
            models=self.models.usable,
            clock=clock,
            events=events,
            scratch=_emptied(data / "scratch"),
            count=self.metrics.count,
            ended=chronicle.note_scan,
        )
        self.webhooks = Webhooks(data, rig, surveyor, clock, is_idle=lambda: not self.scanner.running())
        records.scans.watchers += [chronicle.note_scan, lambda scan_id: self.webhooks.wake()]
        self.scanner.resume()
        self.certificates = Certificates(self.hardware, rig)
        self.wizard = Wizard(self.hardware, self.certificates, changed)
        self._button = Button(profile.panel, self.scanner)
        self.health = Health(self.scanner, self._button, self.journal, self.webhooks, settings, root)
        self._patrol = Patrol(records, self.journal, is_idle=lambda: not self.scanner.running())

    def close(self) -> None:
        self._patrol.close()
        self.scanner.close()
        self.webhooks.close()
        self._button.close()
        self._lock.release()


def _emptied(folder: Path) -> Path:
    with suppress(OSError):  # A disk that cannot be written must not stop the start.
        files.make_folder(folder)
        for left_over in folder.iterdir():
            shutil.rmtree(left_over, ignore_errors=True)
    return folder
