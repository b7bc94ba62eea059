"""A segmentation as an Excel workbook."""

import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter

from seglab.analysis.profiles import MARKER
from seglab.fast.threads import spans
from seglab.tables.writing import replacing

SHEET_ROWS = 1_048_575  # Excel's limit, less the header; more members go on to another sheet
EXACT = 1e15  # Excel keeps 15 digits, so a longer id is written as text
FILLS = {1: {"bg_color": "#F8E4B8"}, 0: {}, -1: {"bg_color": "#D0EAF9"}}


def write_workbook(
    result: Any, labels: pd.Series | None, ids: pd.Series | None, path: str | os.PathLike[str]
) -> None:
    """Write the sheets Segments, Profile, Members (given labels), Evidence and Columns."""
    with (
        replacing(path, _is_untouched) as draft,
        draft.open("wb") as file,
        TemporaryDirectory(dir=draft.parent, prefix=".seglab-") as scratch,
    ):
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        # A moment ago, so that even a program that saves it again at once shows a later time.
        book.set_properties(
            {"author": "seglab", "created": datetime.now(UTC) - timedelta(seconds=2)}
        )
        with book:
            segments = result.segments.reset_index()
            segments["markers"] = segments["markers"].map("; ".join)
            sheet = _add_table(book, "Segments", segments.round(3), [9, 50, 10, 10, 10, 80])
            story = [f"Verdict: {result.verdict}", *result.reasons, *result.notes]
            story += result.model.recipe.in_words() if result.model.recipe else []
            for row, line in enumerate(story, start=result.k + 2):
                sheet.write_string(row, 0, line)
            _add_profile(book, result)
            if labels is not None:
                _add_members(book, result.names, labels, ids)
            _add_table(book, "Evidence", result.evidence.reset_index().round(3), [13] * 9)
            _add_table(book, "Columns", result.decisions.reset_index(), [28, 16, 70, 40])


def _is_untouched(path: Path) -> bool:
    """Whether seglab wrote a workbook, and nobody has saved work in it since."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as part:
            about = part.read(4096)
    except (zipfile.BadZipFile, KeyError):
        return False
    times = re.findall(rb"<dcterms:(?:created|modified)[^>]*>([^<]*)", about)
    return b"<dc:creator>seglab<" in about and len(times) == 2 and times[0] == times[1]


def _add_profile(book: xlsxwriter.Workbook, result: Any) -> None:
    header = ["", *result.profile().columns]
    sheet = _add_sheet(book, "Profile", header, [36] + [20] * (result.k + 1))
    styles = {
        (kind, side): book.add_format({"num_format": code, **fill})
        for kind, code in (("mean", "#,##0.00"), ("share", "0%"))
        for side, fill in FILLS.items()
    }
    sizes = result.segments["size"].tolist()
    _write_row(sheet, 1, ["Customers", *sizes, sum(sizes)])
    for row, trait in enumerate(result.model.profile, start=2):
        sheet.write_string(row, 0, trait.label)
        cells = zip([*trait.by_segment, trait.overall], [*trait.contrasts, 0], strict=True)
        for column, (value, contrast) in enumerate(cells, start=1):
            if value is not None:
                side = (contrast >= MARKER) - (contrast <= -MARKER)
                sheet.write_number(row, column, value, styles[trait.kind, side])


def _add_members(
    book: xlsxwriter.Workbook, names: dict[int, str], labels: pd.Series, ids: pd.Series | None
) -> None:
    who = labels.index if ids is None else ids
    header = ["row" if who.name is None else str(who.name), "segment", "segment_name"]
    members = pd.DataFrame({0: who.tolist(), 1: labels.array, 2: labels.map(names).array})
    for part, rows in enumerate(spans(len(members), SHEET_ROWS), start=1):
        title = "Members" if part == 1 else f"Members {part}"
        sheet = _add_table(book, title, members[rows].set_axis(header, axis=1), [20, 10, 50])
        sheet.autofilter(0, 0, rows.stop - rows.start, 2)


def _add_table(
    book: xlsxwriter.Workbook, title: str, table: pd.DataFrame, widths: list[int]
) -> Any:
    sheet = _add_sheet(book, title, list(table.columns), widths)
    columns = (column.tolist() for _, column in table.items())
    for row, values in enumerate(zip(*columns, strict=True), start=1):
        _write_row(sheet, row, values)
    return sheet


def _add_sheet(
    book: xlsxwriter.Workbook, title: str, header: list[str], widths: Sequence[int]
) -> Any:
    sheet = book.add_worksheet(title)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    style = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    for column, text in enumerate(header):
        sheet.write_string(0, column, text, style)
    sheet.freeze_panes(1, 0)
    return sheet


def _write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    """Only `write_string` keeps all text as text: `write` runs "=1+1" as a formula."""
    for column, value in enumerate(values):
        if isinstance(value, int | float) and abs(value) < EXACT:
            sheet.write_number(row, column, value)
        elif isinstance(value, str) or pd.isna(value) is not True:
            sheet.write_string(row, column, str(value))
