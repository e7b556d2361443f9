"""A scan, a place or an inspection as a file to hand on."""

from rig.core.kinds import Export
from rig.export.drawing import as_dxf
from rig.export.material import Material
from rig.export.report import as_pdf
from rig.export.tables import as_csv
from rig.export.units import Units


def rendered(kind: Export, material: Material, units: Units) -> bytes:
    """Any kind but the evidence."""
    return {Export.REPORT: as_pdf, Export.TABLE: as_csv, Export.DRAWING: as_dxf}[kind](material, units)
