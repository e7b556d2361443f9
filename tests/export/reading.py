"""Documents, as other programs read them."""

import csv
import io
import subprocess

import ezdxf
import openpyxl


def words_of(pdf):
    return " ".join(subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode().split())


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))


def sheets_of(workbook):
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    tables = {sheet.title: list(sheet.values) for sheet in book}
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in tables.items()}


def drawing_of(dxf):
    drawing = ezdxf.read(io.StringIO(dxf.decode()))
    assert not drawing.audit().has_errors
    return drawing
