"""A scan, a place or an inspection as a file to hand on."""

from rig.core.kinds import Export
from rig.export.documents.drawing import as_dxf
from rig.export.documents.report import as_pdf
from rig.export.documents.table import as_csv
from rig.export.documents.workbook import as_xlsx
from rig.export.material import Material
from rig.export.units import Units

WRITERS = {Export.REPORT: as_pdf, Export.WORKBOOK: as_xlsx, Export.TABLE: as_csv, Export.DRAWING: as_dxf}


def rendered(kind: Export, material: Material, units: Units) -> bytes:
    """Any kind but the evidence."""
    return WRITERS[kind](material, units)
