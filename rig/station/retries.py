"""Telling a request that is sent again from a new one, by its Idempotency-Key."""

import hashlib
import json
from dataclasses import dataclass

from rig.core.errors import InputError
from rig.core.places import ScanRequest
from rig.core.scale import NOT_GIVEN, GivenScale
from rig.core.scan import Scan
from rig.core.shot import Encoding


@dataclass(frozen=True)
class Sent:
    key: str | None
    request: ScanRequest
    file_sha256s: tuple[str, ...] = ()
    scale: GivenScale = NOT_GIVEN
    encoding: Encoding = "srgb"

    def facts(self) -> dict[str, str | None]:
        return {"idempotency_key": self.key, "request_sha256": self._sha256() if self.key else None}

    def check_gave(self, scan: Scan) -> None:
        if self.request == ScanRequest() and not self.file_sha256s:
            is_same = not scan.imported  # The key alone asks for whatever capture has it.
        elif scan.request_sha256:
            is_same = scan.request_sha256 == self._sha256()
        else:  # Format 1 kept the key, but not what came with it.
            stored = tuple(frame.sha256 for frame in scan.frames) if scan.imported else ()
            is_same = stored == self.file_sha256s and self.request.reference in (None, scan.reference)
        if not is_same:
            raise InputError(f"That Idempotency-Key was used for scan {scan.id}, with another request. Give a new key.")

    def _sha256(self) -> str:
        sent = self.request.model_dump(exclude_defaults=True), self.file_sha256s, self.scale.model_dump(), self.encoding
        return hashlib.sha256(json.dumps(sent).encode()).hexdigest()
