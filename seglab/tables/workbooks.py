"""From one sheet of an Excel workbook to the same grid of text that a CSV file gives."""

import io
import re
import warnings
import zipfile
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from seglab.tables.cells import Grid

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, and the older xls
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 100_000_000


def sheet_grid(content: bytes, sheet: str | int | None, decimal: str, notes: list[str]) -> Grid:
    """Read `sheet`, by name or position, or else the first visible one that holds a table."""
    try:
        if content.startswith(SIGNATURES[0]):
            _check_unpacked_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name, rows = _choose_sheet(workbook, sheet, notes)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"The file is not a readable workbook ({error}). Remove any password, and save it "
            "again as xlsx or CSV."
        ) from None
    columns = [
        pa.chunked_array([[_as_text(cell, decimal) for cell in cells]], pa.string())
        for cells in zip(*rows, strict=True)
    ]
    return Grid(columns, sheet=name)


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(
                f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
                "Save the sheet as CSV instead."
            )
        # A sheet is loaded as a full rectangle, so one stray cell far away can fill the memory.
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', part.read(4096))
            if corner:
                width = sum((code - 64) * 26**place for place, code in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_SHEET_CELLS:
                    raise ValueError(
                        f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the "
                        f"limit of {MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
                    )


def _choose_sheet(
    workbook: CalamineWorkbook, sheet: str | int | None, notes: list[str]
) -> tuple[str, list[list[Any]]]:
    names = workbook.sheet_names
    if sheet is None:
        visible = SheetVisibleEnum.Visible
        choices = [each.name for each in workbook.sheets_metadata if each.visible == visible]
    elif sheet in names or sheet in range(len(names)):
        choices = [sheet if isinstance(sheet, str) else names[sheet]]
    else:
        raise ValueError(f"The workbook has no sheet {sheet!r}. Its sheets are {names}.")

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # Newer versions warn that merged cells, which are not used here, will become opt-in.
        sheets = map(workbook.get_sheet_by_name, choices)
        tables = (each for each in sheets if each.height > 1 and each.width > 1)
        chosen = next(tables, None) or workbook.get_sheet_by_name((choices or names)[0])
    if not chosen.height:
        raise ValueError(f"Sheet {chosen.name!r} is empty. The workbook's sheets are {names}.")
    if sheet is None and len(choices) > 1:
        notes.append(f"Read sheet {chosen.name!r} of {choices}; sheet= picks another.")
    return chosen.name, chosen.to_python(skip_empty_area=False)


def _as_text(cell: Any, decimal: str) -> str:
    if type(cell) is not float:
        return str(cell)
    text = repr(cell)
    if text.endswith(".0"):
        return text[:-2]
    # A fourth decimal keeps 1.234 from looking as if it might mean 1,234.
    return (text + "0" if text[-4:-3] == "." else text).replace(".", decimal)
