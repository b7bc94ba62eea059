"""From one sheet of a workbook to the same grid of text that a CSV file gives."""

import io
import re
import warnings
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from seglab.tables.grid import Grid
from seglab.tables.recipe import ReadingQuestion, Recipe
from seglab.tables.sources import BAD_ARCHIVE, MAX_CELLS, ZIP, open_zip

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")  # xlsx and ods, and the older xls
MAX_UNPACKED_BYTES = 1_000_000_000
FAR_CELL = rb'<c r="([A-Z]{2,3})[0-9]+"[^>]*(?<!/)>'  # past column Z, and not merely formatted
# Programs that cannot calculate store no result, or a zero and a request to calculate on opening.
FORMULA = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v>%b</v>)?</c>'


def sheet_grid(content: bytes, recipe: Recipe, earlier: Recipe) -> Grid:
    """Read the recipe's sheet, or else the one that holds the table."""
    try:
        uncalculated = _inspect(content) if content.startswith(ZIP) else {}
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # Newer versions warn that merged cells, which are not used here, will become opt-in.
            sheet = _choose_sheet(workbook, recipe, earlier)
    except (CalamineError, *BAD_ARCHIVE) as error:
        raise ValueError(
            f"The file is not a readable workbook ({error}). Remove any password, and save it "
            "again as xlsx or CSV."
        ) from None
    if cell := uncalculated.get(f"sheet{workbook.sheet_names.index(sheet.name) + 1}.xml"):
        raise ValueError(
            f"Cell {cell} holds a formula whose result was never stored. Open the workbook in a "
            "spreadsheet program, have it calculate, and save it."
        )
    if not sheet.height:
        raise ValueError(f"Sheet {sheet.name!r} is empty. The sheets are {workbook.sheet_names}.")
    if not _names_a_file(recipe.sheet, workbook.sheet_names):
        recipe.sheet = sheet.name
    grid = Grid([])
    for number, cells in enumerate(zip(*sheet.to_python(skip_empty_area=False), strict=True)):
        if any(type(cell) is float and cell % 1 for cell in cells):
            grid.typed.add(number)
        grid.columns.append(pa.chunked_array([list(map(_as_text, cells))], pa.string()))
    return grid


def _inspect(content: bytes) -> dict[str, str]:
    """Check the limits, and return each part's first formula that has no result."""
    uncalculated = {}
    with open_zip(content) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(
                f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
                "Save the sheet as CSV instead."
            )
        names = archive.namelist()
        stale = "xl/workbook.xml" in names and b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
        for name in filter(re.compile(r"xl/worksheets/\w+\.xml").match, names):
            xml = archive.read(name)
            # A sheet is loaded as a full rectangle, so one far value can fill the memory.
            if far := max(set(re.findall(FAR_CELL, xml)), key=lambda c: (len(c), c), default=b""):
                width = sum((code - 64) * 26**place for place, code in enumerate(far[::-1]))
                height = xml[: xml.rfind(b"</c>")].rpartition(b'<row r="')[2].partition(b'"')[0]
                if height.isdigit() and width * int(height) > MAX_CELLS:
                    raise ValueError(
                        f"A sheet has values as far as {(far + height).decode()}, past the limit "
                        f"of {MAX_CELLS:,} cells. Copy the table to a new workbook."
                    )
            if b"</f>" in xml and (cell := re.search(FORMULA % (b"0?" if stale else b""), xml)):
                uncalculated[name.rpartition("/")[2]] = cell[1].decode()
    return uncalculated


def _choose_sheet(workbook: CalamineWorkbook, recipe: Recipe, earlier: Recipe) -> Any:
    names = workbook.sheet_names
    given: Any = None if _names_a_file(recipe.sheet, names) else recipe.sheet
    if given is None and earlier.sheet in names:
        given = earlier.sheet
    if given in names or given in range(len(names)):
        return workbook.get_sheet_by_name(names[given] if isinstance(given, int) else given)
    if given is not None:
        raise ValueError(f"The workbook has no sheet {given!r}. Its sheets are {names}.")

    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = list(map(workbook.get_sheet_by_name, visible or names))
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1] or sheets
    if not tables:
        raise ValueError("The workbook is empty.")
    # The first may be a cover, unless it is also the longest.
    if any(sheet.height > tables[0].height for sheet in tables):
        choices = {f"{s.name} is the one": {"sheet": s.name} for s in tables}
        raise ReadingQuestion("Several sheets hold a table", choices)
    if len(sheets) > 1:
        recipe.notes.append(f"Read sheet {tables[0].name!r} of {visible}; sheet= picks another.")
    return tables[0]


def _names_a_file(sheet: object, names: list[str]) -> bool:
    """Whether `sheet` served to pick this workbook out of an archive."""
    return sheet not in names and bool(re.search(r"(?i)\.(xls.?|ods)$", str(sheet)))


def _as_text(cell: Any) -> str:
    return f"{cell:.0f}" if type(cell) is float and cell.is_integer() else str(cell)
