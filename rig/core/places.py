"""Where scans are: structures, their elements, and how a scan points to them."""

import unicodedata
from secrets import token_hex
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from rig.core.documents import Data
from rig.core.findings import Grading
from rig.core.table import Table

RECORD_ID = r"^[0-9a-f]{12}$"
RecordId = Annotated[str, StringConstraints(pattern=RECORD_ID)]
ATTACHMENT = r"^[0-9a-f]{64}\.[a-z]{3,4}$"
Attachment = Annotated[str, StringConstraints(pattern=ATTACHMENT)]
Amount = Annotated[float, Field(gt=0, le=1e9)]
QuantityUnit = Literal["m2", "m", "each"]
FROM_FORMAT_1 = "format 1"
"""The revision of an element that nobody has set since then, and of all its scans, whose gradings could differ."""
LONGEST_NAME = 200
Text = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
OptionalName = Annotated[Text | None, AfterValidator(lambda name: (name or "").strip() or None)]


def new_id() -> str:
    return token_hex(6)


def name_key(name: str | None) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name or "").casefold().split())


class Place(Data):
    structure: OptionalName = None
    element: OptionalName = None
    spot: OptionalName = None


class Pin(Data):
    """Where the middle of a scan is on one of its element's drawings."""

    drawing: RecordId
    x: float = Field(ge=0, le=1)
    """As a share of the drawing's width, from its left. `y` is from its top."""
    y: float = Field(ge=0, le=1)
    turn_deg: float = Field(0, ge=-360, le=360)
    """How far clockwise the picture must be turned to lie on the drawing."""


class ScanRequest(Data):
    place: Place = Place()
    reference: Text | None = None
    """The caller's own name for the scan."""
    grading: Grading = Grading()
    inspection: RecordId | None = None
    """Unless it is given, even as null, a scan joins its structure's open inspection."""
    pin: Pin | None = None


class Placed(ScanRequest):
    """Where it names an element, its names and grading only repeat that record's, so that a copy stands alone."""

    structure_id: RecordId | None = None
    element_id: RecordId | None = None
    element_revision: str | None = None
    """That of the element when it gave this grading."""
    table: Table | None = None
    """The standard as it was applied. It serves on if the standard's file is removed."""

    def as_request(self) -> ScanRequest:
        return ScanRequest(**{name: getattr(self, name) for name in ScanRequest.model_fields})


class Record(Data):
    """One that is stored in a file of its own."""

    format: Literal[2] = 2
    id: RecordId

    def attachments(self) -> list[str]:
        return []


class Drawing(Data):
    """A drawing of an element, or a photo of it from further away."""

    id: RecordId
    title: Name
    picture: Attachment
    width_px: int
    height_px: int
    width_mm: Amount | None = None
    """How much of the structure its whole width shows. With it, defects are drawn to scale."""


class Measures(Data):
    """An element as a bridge management system counts it."""

    number: Text | None = None
    """Such as AASHTO's 110, for a reinforced girder."""
    unit: QuantityUnit = "m2"
    quantity: Amount | None = None
    """Its total, in that unit."""
    area_m2: Amount | None = None
    """The surface that is to be inspected, if the unit is another."""

    @property
    def surface_m2(self) -> float | None:
        return self.quantity if self.unit == "m2" else self.area_m2


class Element(Data):
    id: RecordId
    name: Name
    grading: Grading
    table: Table | None
    revision: str
    """It changes whenever someone sets the grading."""
    measures: Measures = Measures()
    drawings: tuple[Drawing, ...] = ()

    @property
    def is_described(self) -> bool:
        return self.grading != Grading() or self.measures != Measures() or bool(self.drawings)

    def drawing(self, drawing_id: str) -> Drawing | None:
        return next((each for each in self.drawings if each.id == drawing_id), None)


class Structure(Record):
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

    def attachments(self) -> list[str]:
        return [drawing.picture for element in self.elements for drawing in element.drawings]
