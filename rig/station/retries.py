"""Telling a request that is sent again from a new one, by its Idempotency-Key."""

import hashlib
import json
from dataclasses import dataclass

from rig.core.errors import InputError
from rig.core.places import ScanRequest
from rig.core.scan import Scan


@dataclass(frozen=True)
class Sent:
    key: str | None
    sha256: str | None
    """Of what came with the key. None for the key alone, which asks for whatever scan has it."""

    @classmethod
    def of(cls, key: str | None, request: ScanRequest, *more: object) -> "Sent":
        if request == ScanRequest() and not more:
            return cls(key, None)
        return cls(key, hashlib.sha256(json.dumps([request.model_dump(), *more]).encode()).hexdigest())

    def facts(self) -> dict[str, str | None]:
        return {"idempotency_key": self.key, "request_sha256": self.sha256 if self.key else None}

    def check_gave(self, scan: Scan, is_import: bool) -> None:
        """Scans of format 1 kept their key, but not what came with it."""
        is_known = None not in (self.sha256, scan.request_sha256)
        if scan.imported != is_import or (is_known and self.sha256 != scan.request_sha256):
            raise InputError(f"That Idempotency-Key was used for scan {scan.id}, with another request. Give a new key.")
