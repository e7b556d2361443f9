"""Taking in another rig's structures, inspections and names. What is known here is added to, and never altered."""

from rig.core.errors import InputError
from rig.core.findings import Grading
from rig.core.inspections import Inspection, Names, Particulars
from rig.core.places import Element, Measures, Structure, new_id
from rig.core.scan import Scan, Selection
from rig.inspection.merging import holds_all_of
from rig.inspection.records import Records
from rig.store.shelf import Shelf


def adopt_structure(records: Records, theirs: Structure) -> Structure:
    """Ours, which is known by its id or else by its name."""
    with records.places.structures.lock:
        old = records.places.structure(theirs.id, theirs.name)
        ours = old or theirs
        for element in theirs.elements if old else ():
            known = ours.element(element.id, element.name)
            if (completed := _completed(known, element) if known else element) != known:
                ours = ours.with_element(completed)
        return ours if ours == old else records.places.structures.save(ours)


def structure_in(scan: Scan) -> Structure | None:
    """As far as the scan repeats it. Evidence of format 1 has no other."""
    place = scan.place
    if not (place.structure and place.element):
        return None
    graded = {"grading": scan.grading, "table": scan.table, "revision": scan.element_revision or new_id()}
    element = Element(id=scan.element_id or new_id(), name=place.element, **graded)
    return Structure(id=scan.structure_id or new_id(), name=place.structure, elements=(element,))


def adopt_names(shelf: Shelf[Names], theirs: Names, structure: Structure) -> None:
    with shelf.lock:
        ours = shelf.find(structure.id) or Names(id=structure.id)
        if (both := ours.with_those_of(theirs)) != ours:
            shelf.save(both)


def adopt_inspection(records: Records, theirs: Inspection, their_scans: dict[str, Scan]) -> bool:
    """Whether it has been issued further than ours, so that its scans replace ours."""
    structure = adopt_structure(records, Structure(id=theirs.structure_id, name=theirs.structure))
    theirs = theirs.model_copy(update={"structure_id": structure.id, "opened_at": None})
    shelf = records.inspections.shelf
    known = [records.get(scan.id) for scan in records.scans.index.select(Selection(inspection=theirs.id))]
    with shelf.lock:
        if not (ours := shelf.find(theirs.id)):
            shelf.save(theirs)
            return bool(theirs.issues)
        shared = min(len(ours.issues), len(theirs.issues))
        if ours.issues[:shared] != theirs.issues[:shared]:
            raise InputError("It has been issued on both rigs, and ours stays. Keep the two reports apart.")
        if len(theirs.issues) > len(ours.issues):
            if not all(scan.id in their_scans and holds_all_of(their_scans[scan.id], scan) for scan in known):
                raise InputError("It was issued there without some of our scans or reviews. Revise it there with ours.")
            shelf.save(theirs)
            return True
        blanks = {
            name: getattr(theirs, name) for name in (*Particulars.model_fields, "logo") if not getattr(ours, name)
        }
        if not ours.issues and any(blanks.values()):
            shelf.save(ours.model_copy(update=blanks))
    return False


def _completed(ours: Element, theirs: Element) -> Element:
    added: dict[str, object] = {
        "drawings": (*ours.drawings, *(each for each in theirs.drawings if not ours.drawing(each.id)))
    }
    if ours.grading == Grading() != theirs.grading:
        added |= {"grading": theirs.grading, "table": theirs.table, "revision": new_id()}
    if ours.measures == Measures():
        added["measures"] = theirs.measures
    return ours.model_copy(update=added)
