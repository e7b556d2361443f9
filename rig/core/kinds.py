"""The kinds of model and of export, here so that `rig --help` can list them without loading either."""

from enum import StrEnum


class Kind(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"
    SCOUT = "scout"
    LINENET = "linenet"
    AREANET = "areanet"

    @property
    def is_dense(self) -> bool:
        """Whether it draws maps. The others classify tiles."""
        return self not in (Kind.MCNET, Kind.FUSEDNET)


class Export(StrEnum):
    REPORT = "report.pdf"
    WORKBOOK = "defects.xlsx"
    TABLE = "defects.csv"
    DRAWING = "defects.dxf"
    EVIDENCE = "evidence.zip"

    @property
    def suffix(self) -> str:
        return self[self.index(".") :]

    @property
    def media_type(self) -> str:
        return {
            ".pdf": "application/pdf",
            ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            ".csv": "text/csv",
            ".dxf": "image/vnd.dxf",
            ".zip": "application/zip",
        }[self.suffix]
