"""The kinds of model and of export, here so that `rig --help` can list them without loading either."""

from enum import StrEnum


class Kind(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"
    SCOUT = "scout"


class Export(StrEnum):
    REPORT = "report.pdf"
    TABLE = "defects.csv"
    DRAWING = "defects.dxf"
    EVIDENCE = "evidence.zip"
