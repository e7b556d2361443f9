"""Changes as JSON Merge Patch (RFC 7396): a key that is left out stays, and null clears it."""

from typing import Any

from pydantic import Field

from rig.core.documents import D, Data, checked
from rig.core.findings import ElementType
from rig.core.places import Amount, Name, Pin, Place, QuantityUnit, RecordId, ScanRequest, Text


class GradingChanges(Data):
    standard: str | None = Field(None, max_length=100)
    element: ElementType | None = None
    exposure: str | None = Field(None, max_length=100)


class ScanChanges(Data):
    place: Place | None = None
    reference: Text | None = None
    grading: GradingChanges | None = None
    inspection: RecordId | None = None
    pin: Pin | None = None
    """It is replaced whole."""

    @classmethod
    def stated_in(cls, request: ScanRequest) -> "ScanChanges":
        """In a capture, a null says nothing: it must not clear what is known of the element."""
        stated = request.model_dump(exclude_unset=True, exclude_none=True)
        if "inspection" in request.model_fields_set:
            stated["inspection"] = request.inspection
        return cls.model_validate(stated)


class StructureChanges(Data):
    name: Name | None = None


class MeasuresChanges(Data):
    number: Text | None = Field(None, coerce_numbers_to_str=True)
    unit: QuantityUnit | None = None
    quantity: Amount | None = None
    area_m2: Amount | None = None


class ElementChanges(Data):
    name: Name | None = None
    grading: GradingChanges | None = None
    measures: MeasuresChanges | None = None


class DrawingChanges(Data):
    title: Name | None = None
    width_mm: Amount | None = None


def patched(old: D, changes: Data | None) -> D:
    """For data with no parts of its own. What is cleared goes back to its default."""
    values: dict[str, Any] = dict(old) | changes.model_dump(exclude_unset=True) if changes else {}
    return checked(type(old), **{name: value for name, value in values.items() if value is not None})
