"""Where scans are: structures, their elements, and how a scan points to them."""

import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, StringConstraints

from rig.core.documents import Data
from rig.core.findings import Grading
from rig.core.table import Table

RECORD_ID = r"^[0-9a-f]{12}$"
RecordId = Annotated[str, StringConstraints(pattern=RECORD_ID)]
Text = Annotated[str, StringConstraints(max_length=200)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
OptionalName = Annotated[Text | None, AfterValidator(lambda name: (name or "").strip() or None)]


def name_key(name: str | None) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name or "").casefold().split())


class Place(Data):
    structure: OptionalName = None
    element: OptionalName = None
    spot: OptionalName = None


class ScanRequest(Data):
    place: Place = Place()
    reference: Text | None = None
    """The caller's own name for the scan."""
    grading: Grading = Grading()


class Placed(ScanRequest):
    """Where it names an element, its names and grading only repeat that record's, so that a copy stands alone."""

    structure_id: RecordId | None = None
    element_id: RecordId | None = None
    element_revision: str | None = None
    """That of the element when it gave this grading."""
    table: Table | None = None
    """The standard as it was applied. It serves on if the standard's file is removed."""

    def as_request(self) -> ScanRequest:
        return ScanRequest(place=self.place, reference=self.reference, grading=self.grading)


class Element(Data):
    id: RecordId
    name: Name
    grading: Grading
    table: Table | None
    revision: str
    """It changes whenever someone sets the grading."""


class Structure(Data):
    format: Literal[2] = 2
    id: RecordId
    name: Name
    elements: tuple[Element, ...] = ()

    def element(self, element_id: str | None, name: str | None = None) -> Element | None:
        """By its id, or else by its name."""
        by_id = (each for each in self.elements if each.id == element_id)
        by_name = (each for each in self.elements if name and name_key(each.name) == name_key(name))
        return next(by_id, None) or next(by_name, None)

    def with_element(self, element: Element) -> "Structure":
        """In place of any that has its id or its name."""
        key = name_key(element.name)
        others = [each for each in self.elements if each.id != element.id and name_key(each.name) != key]
        return self.model_copy(update={"elements": (*others, element)})
