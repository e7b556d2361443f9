"""The rig's latest calibration certificate."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from rig.analysis.observe import SOFTWARE
from rig.calibrate.card_check import CardCheck
from rig.calibrate.certificate import Certificate, Standing, typeset
from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError, NotFoundError
from rig.station.owner import HardwareOwner


class CertificateLine(Data):
    at: datetime
    standing: Standing


@dataclass(frozen=True)
class Certificates:
    hardware: HardwareOwner
    rig: str

    def issue(self, check: CardCheck) -> None:
        profile = self.hardware.profile
        certificate = Certificate(
            rig=self.rig,
            software=SOFTWARE,
            simulated=profile.simulated,
            pixel_um=profile.camera.pixel_um,
            f_number=profile.camera.f_number,
            calibration=self.hardware.calibration,
            check=check,
        )
        files.write_text(self.hardware.own_file("certificate"), sealed(certificate))

    def line(self) -> CertificateLine | None:
        with suppress(NotFoundError, DamagedError):
            latest = self._latest()
            return CertificateLine(at=latest.check.at, standing=latest.standing(self.hardware.calibration))
        return None

    def pdf(self) -> bytes:
        return typeset(self._latest(), self.hardware.calibration)

    def _latest(self) -> Certificate:
        """A card that was cloned from another rig brings that rig's."""
        path = self.hardware.own_file("certificate")
        if path.exists() and (certificate := read_stored(path, Certificate)).rig == self.rig:
            return certificate
        raise NotFoundError("This rig has no certificate yet. Set it up, or do the card check.")
