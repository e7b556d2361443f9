"""An inspection: a dated visit to a structure, and each time that it was issued."""

import datetime as dt
from typing import Annotated

from pydantic import Field, StringConstraints

from rig.core.documents import Data
from rig.core.places import Attachment, Name, Record, RecordId, Text

Prose = Annotated[str, StringConstraints(max_length=20_000)]


class SeenByEye(Data):
    """An engineer's word that more of an element was inspected than the scans show, and found good."""

    share: float = Field(gt=0, le=1)
    """Of the whole element, with what was scanned."""
    by: Name


class Particulars(Data):
    """What people write about an inspection."""

    inspector: Text | None = None
    client: Text | None = None
    job_number: Text | None = None
    weather: Text | None = None
    summary: Prose | None = None
    """The engineer's own words, which open the report."""


class Issue(Data):
    revision: int
    """From 1."""
    by: Name
    at: dt.datetime
    reason: Text | None = None
    """Why the revision before it had to be corrected."""
    scans: tuple[str, ...]
    view: Attachment
    """The whole inspection as it was shown."""
    structure: Attachment
    names: Attachment
    """These two are the structure's records as they were."""
    exports: dict[str, Attachment]
    """By name and unit, such as `report.pdf in`."""

    def attachments(self) -> list[str]:
        return [self.view, self.structure, self.names, *self.exports.values()]


class Revising(Data):
    by: Name
    reason: Name


class Inspection(Record, Particulars):
    structure_id: RecordId
    structure: Name
    date: dt.date
    started_at: dt.datetime
    opened_at: dt.datetime | None
    """Since when scans of the structure have joined it by themselves. None if that was on another rig."""
    closed: bool = False
    logo: Attachment | None = None
    seen_by_eye: dict[RecordId, SeenByEye] = Field(default_factory=dict)
    """By the element's id."""
    issues: tuple[Issue, ...] = ()
    revising: Revising | None = None

    @property
    def is_frozen(self) -> bool:
        return bool(self.issues) and not self.revising

    def attachments(self) -> list[str]:
        issued = [name for issue in self.issues for name in issue.attachments()]
        return [self.logo, *issued] if self.logo else issued


class Names(Record):
    """The permanent names of one structure's defects. It has the structure's id."""

    last: int = 0
    numbers: dict[str, int] = Field(default_factory=dict)
    """For each `SCAN/THING`, the number in the name of the defect that it shows."""

    def with_those_of(self, theirs: "Names") -> "Names":
        """Another rig's names hold here too, but for those that this rig has given to other defects."""
        shared = {number for key, number in theirs.numbers.items() if self.numbers.get(key) == number}
        usable = {key: number for key, number in theirs.numbers.items() if number in shared or number > self.last}
        return self.model_copy(update={"last": max(self.last, theirs.last), "numbers": usable | self.numbers})
