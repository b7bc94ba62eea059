"""Find the table in a grid: its header, its rows and its columns, without what surrounds it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.cells import HEAD_ROWS, Grid, too_many_cells
from seglab.tables.extras import find_extras
from seglab.tables.header import REMARK, Head
from seglab.tables.text import tidy


@dataclass
class Layout:
    """`columns` maps each name to its position in the grid, and `rows` are the data's."""

    header_row: int
    columns: dict[str, int]
    rows: NDArray[np.int64]


def find_layout(
    grid: Grid, header_row: int | None, names: Sequence[str] | None, notes: list[str]
) -> Layout:
    """Locate the table, adding to `notes` whatever is left out that was not empty."""
    rows = np.flatnonzero(~_empty_rows(grid))
    if not len(rows):
        raise ValueError("The file is empty.")
    if header_row:
        if header_row - 1 not in rows:
            raise ValueError(f"header_row is {header_row}, but that row is empty.")
        rows = rows[rows >= header_row - 1]
    head = Head({int(position): grid.row(position) for position in rows[:HEAD_ROWS]})
    top, has_header = head.find_top() if header_row is None else (int(rows[0]), header_row > 0)
    header = head.rows[top] if has_header else None

    if header is None and top - 1 in head.rows and not REMARK.match(head.rows[top - 1][0]):
        raise too_many_cells(top + 1)  # the row above may be a title, or a header that is short
    if top > rows[0]:
        notes.append(f"Skipped the text above row {top + 1}; header_row= overrides this.")
    rows = rows[rows >= top + has_header]
    if has_header and head.holds_units(top + 1):
        notes.append(f"Skipped row {top + 2}, which holds units.")
        rows = rows[1:]
    extras = find_extras(grid, rows, header, head.value_columns) if len(rows) else {}
    for what, positions in extras.items():
        if positions:
            notes.append(f"Left out {_some_rows(sorted(positions))} as {what}.")
            rows = rows[~np.isin(rows, positions)]
    if not len(rows):
        raise ValueError("The file has a header but no rows of data.")

    _check_lengths(grid, top, rows, notes)
    columns = _name_columns(grid, rows, header, names, notes)
    return Layout(top + 1 if has_header else 0, columns, rows)


def _is_empty(cells: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).fill_null(True))


def _empty_rows(grid: Grid) -> NDArray[np.bool_]:
    empty = np.ones(len(grid.columns[0]), dtype=bool)
    for column in grid.columns:
        if not empty.any():
            break
        empty[empty] = _is_empty(column.filter(empty))
    return empty


def _check_lengths(grid: Grid, top: int, rows: NDArray[np.int64], notes: list[str]) -> None:
    width = sum(column[top].is_valid for column in grid.columns)
    for column in grid.columns[width:]:
        overflowing = rows[~_is_empty(column)[rows]]
        if len(overflowing):
            raise too_many_cells(overflowing[0] + 1)
    while width > 1 and not grid.columns[width - 1][top].as_py().strip():
        width -= 1
    if grid.columns[width - 1].null_count:
        short = rows[np.asarray(grid.columns[width - 1].is_null())[rows]]
        if len(short) and grid.sep == " ":
            raise ValueError(
                f"Row {short[0] + 1} has fewer values than the header, and spaces do not show "
                'which are missing. Write NA in the gaps, or pass sep="," if there is one column.'
            )
        if len(short):
            notes.append(f"The last cells of {_some_rows(short)} are absent, and read as missing.")


def _name_columns(
    grid: Grid,
    rows: NDArray[np.int64],
    header: list[str] | None,
    names: Sequence[str] | None,
    notes: list[str],
) -> dict[str, int]:
    written = tidy(pa.array(header or [""] * len(grid.columns), pa.string())).to_pylist()
    columns: dict[str, int] = {}
    for number, name in enumerate(" ".join(name.split()) for name in written):
        if not name:
            share = 1 - _is_empty(grid.columns[number])[rows].mean()
            if header and 0 < share < 0.1:
                notes.append(f"Left out column {number + 1}, which has no name and few values.")
            if share == 0 or header and share < 0.1:
                continue
            name = f"column_{number + 1}"
        elif name in columns:
            notes.append(f"Column {number + 1} is also named {name!r}, so its number was added.")
        while name in columns:
            name = f"{name}_{number + 1}"
        columns[name] = number
    if names is None:
        if header is None:
            notes.append("Found no header, so the columns are numbered; names= names them.")
        return columns
    if len(set(names)) != len(names) or len(names) != len(columns):
        raise ValueError(f"names must give {len(columns)} different names, not {list(names)}.")
    return dict(zip(names, columns.values(), strict=True))


def _some_rows(positions: Sequence[int] | NDArray[np.int64]) -> str:
    listed = ", ".join(str(position + 1) for position in positions[:5])
    more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
    return f"row{'s' if len(positions) > 1 else ''} {listed}{more}"
