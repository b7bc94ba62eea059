"""Small files, made in memory."""

import io
import warnings

import pytest
import xlsxwriter

from seglab import ReadingNote, read_table


def read(text, note=None, **options):
    """Read text or bytes, and require a warning that matches `note`, or none at all."""
    source = io.BytesIO(text.encode() if isinstance(text, str) else text)
    if note:
        with pytest.warns(ReadingNote, match=note):
            return read_table(source, **options)
    with warnings.catch_warnings(action="error", category=ReadingNote):
        return read_table(source, **options)


def column(values, note=None, *, name="x", **options):
    lines = [f"row;{name}", *(f"{number};{value}" for number, value in enumerate(values))]
    return read("\n".join(lines), note, **options)[name]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()
