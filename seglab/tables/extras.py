"""Find the rows below the header that are not data: footnotes, totals and repeated headers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.cells import Grid
from seglab.tables.header import REMARK, is_word
from seglab.tables.numbers import possible_marks
from seglab.tables.text import matches

TOTAL = re.compile(r"(?i)((grand |sub-?)?total(s|e|es)?|sum|summe|gesamt\w*|totaal)( \(.*\))?:?")
AVERAGE = re.compile(r"(?i)(average|mean):?")
SUBTOTAL = r"(?i) total$|^sub-?total"
MOST_FOOTNOTES = 10

Rows = NDArray[np.int64]


def find_extras(
    grid: Grid, rows: Rows, header: list[str] | None, value_columns: list[int]
) -> dict[str, list[int]]:
    """The positions among `rows` to leave out, under a description of each kind."""
    lead = next(number for number, cell in enumerate(header or grid.row(rows[0])) if cell)
    footnotes = _footnotes(grid, rows, lead in value_columns)
    rows = rows[: len(rows) - len(footnotes)]
    repeats = []
    if header and len(grid.columns) > 1:
        alike = np.asarray(pc.equal(grid.columns[lead], header[lead]).fill_null(False))
        repeats = [row for row in rows[alike[rows]] if grid.row(row) == header]

    totals = []
    while _ends_in_total(grid, rows, lead, value_columns):
        totals.append(rows[-1])
        rows = rows[:-1]
    # A spreadsheet's subtotals ("North Total") come with a grand total.
    if any(cell.lower() == "grand total" for row in totals for cell in grid.row(row)):
        is_subtotal = np.any([matches(column, SUBTOTAL) for column in grid.columns], axis=0)
        for row in rows[is_subtotal[rows]]:
            label, *others = filter(None, grid.row(row))
            if re.search(SUBTOTAL, label) and not any(map(is_word, others)):
                totals.append(row)
    return {"a footnote": footnotes, "a total": totals, "a repeated header": repeats}


def _footnotes(grid: Grid, rows: Rows, leads_with_values: bool) -> list[int]:
    """The last rows, if each is one piece of text that is set apart from the table."""
    footnotes: list[int] = []
    for place in range(len(rows) - 1, max(0, len(rows) - 1 - MOST_FOOTNOTES), -1):
        row = grid.row(rows[place])
        text, *others = filter(None, row)
        if others or len(row) == 1 or not is_word(text):
            break
        # Without one of these signs, the row may be a customer about whom nothing is known.
        after_gap = rows[place] - rows[place - 1] > 1
        if after_gap or REMARK.match(text) or leads_with_values and " " in row[0]:
            footnotes = rows[place:].tolist()
    return footnotes


def _ends_in_total(grid: Grid, rows: Rows, lead: int, value_columns: list[int]) -> bool:
    row = grid.row(rows[-1])
    first = next(number for number, cell in enumerate(row) if cell)
    label = row[first] if is_word(row[first]) else ""
    if len(rows) < 2 or any(map(is_word, row[first + 1 :])):
        return False
    if AVERAGE.fullmatch(label):  # also a rating, so it needs more to count
        return first in value_columns or bool(TOTAL.fullmatch(grid.row(rows[-2])[first]))
    if TOTAL.fullmatch(label):
        lacks_text = any(
            above and not cell and number not in value_columns
            for number, (cell, above) in enumerate(zip(row, grid.row(rows[0]), strict=True))
        )
        if lacks_text or first != lead or first in value_columns or "grand" in label.lower():
            return True
    elif "total" not in label.lower() and (label or first == lead):
        return False
    # A company may be called Total, and a customer may lack an id, so the sums must prove it.
    sums = [_adds_up(grid.columns[n].take(rows)) for n in value_columns if possible_marks(row[n])]
    return any(sums) and (bool(label) or len(rows) > 4 and len(sums) > 1 and all(sums))


def _adds_up(cells: pa.ChunkedArray) -> bool:
    """Whether the last cell is the sum of the others, under either decimal mark."""
    for mark in possible_marks(cells[-1].as_py().strip()):
        digits = pc.replace_substring_regex(cells, f"[^-0-9{mark}]", "")
        digits = pc.replace_substring(digits, mark, ".")
        amounts = np.asarray(digits.filter(matches(digits, r"^-?[0-9]*\.?[0-9]+$")).cast("f8"))
        if np.count_nonzero(amounts) > 2 and np.isclose(amounts[:-1].sum(), amounts[-1], 1e-4):
            return True
    return False
