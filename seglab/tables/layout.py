"""Find the table in a grid: its header, its rows and its columns, without what surrounds it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seglab.tables.grid import Grid, Pattern, Positions, is_empty
from seglab.tables.header import REMARK, Head, Header
from seglab.tables.recipe import Recipe, leaves_out
from seglab.tables.text import tidy
from seglab.tables.totals import Totals

HEAD_ROWS = 40  # the header is looked for in these
LAST_GAPS = 20  # and the table's end at these


class Layout(NamedTuple):
    """`columns` maps each name to its position in the grid, and `rows` are the data's."""

    columns: dict[str, int]
    rows: Positions
    pattern: Pattern


def find_layout(grid: Grid, recipe: Recipe, earlier: Recipe) -> Layout:
    """Locate the table. Whatever is left out and was not empty goes into the recipe's notes."""
    rows = grid.filled_rows()
    rows = rows[~np.isin(rows + 1, recipe.skip)]
    if not len(rows):
        raise ValueError("The file is empty.")
    if recipe.header_row:
        if recipe.header_row - 1 not in rows:
            raise ValueError(f"header_row is {recipe.header_row}, but that row is empty.")
        rows = rows[rows >= recipe.header_row - 1]
    pattern = Pattern(grid, rows)
    head = Head({int(position): grid.row(position) for position in rows[:HEAD_ROWS]}, pattern)
    header = head.header(recipe, earlier)
    recipe.header_row = header.top + 1 if header.depth else 0
    if header.top > rows[0]:
        recipe.notes.append(
            f"Skipped the text above row {header.top + 1}; header_row= overrides this."
        )
    if header.depth > 1:
        recipe.notes.append(
            f"Read rows {header.top + 1} to {header.top + header.depth} as the header."
        )
    rows = rows[rows >= header.top + header.depth]

    extras = {
        "a repeated header": lambda: _repeats(grid, rows, header),
        "a footnote or another table": lambda: _footer(grid, rows, pattern, recipe, earlier),
        "a total": lambda: Totals(grid, pattern, recipe, earlier).among(rows),
    }
    for what, find in extras.items():
        if len(rows) and (found := sorted({*find()} - {row - 1 for row in recipe.keep})):
            recipe.notes.append(f"Left out {_some_rows(found)} as {what}; keep= overrides this.")
            rows = rows[~np.isin(rows, found)]
    if not len(rows):
        raise ValueError("The file has a header but no rows of data.")
    _check_lengths(grid, header.top, rows, recipe)
    return Layout(_name_columns(grid, rows, header, recipe.notes), rows, pattern)


def _repeats(grid: Grid, rows: Positions, header: Header) -> list[int]:
    """Copies of the header's rows, as left by joining files."""
    found = []
    for position in range(header.top, header.top + header.depth):
        row = grid.row(position)
        lead = next(number for number, cell in enumerate(row) if cell)
        alike = np.asarray(pc.equal(grid.columns[lead], row[lead]).fill_null(False))
        found += [other for other in rows[alike[rows]][:1000] if grid.row(other) == row]
    # Tick boxes hold their own names, so there a copy is someone who ticked them all.
    are_ticks = found and all(len(pc.unique(column.take(rows))) <= 2 for column in grid.columns)
    return [] if are_ticks else found


def _footer(
    grid: Grid, rows: Positions, pattern: Pattern, recipe: Recipe, earlier: Recipe
) -> list[int]:
    """The last rows, from an empty row or a remark on, if they are unlike the table's."""

    def is_remark(row: list[str]) -> bool:
        text, *others = filter(None, row)
        is_prose = " " in text and bool(pattern.clashes(row))
        return len(pattern.used) > 1 and not others and (is_prose or bool(REMARK.match(text)))

    end = len(rows)
    for start in np.flatnonzero(np.diff(rows) > 1)[-LAST_GAPS:][::-1] + 1:
        first = grid.row(rows[start])
        is_alone = sum(map(bool, first)) == 1 < len(pattern.used)
        if pattern.values(first) or not (pattern.clashes(first) or is_alone):
            continue
        rest = map(grid.row, rows[start:end][:HEAD_ROWS])
        beyond = [number for number in range(len(first)) if number not in pattern.used]
        fits = any(not pattern.is_odd(row) and not any(row[n] for n in beyond) for row in rest)
        doubt = "follows an empty row, and may start another table"
        is_proven = not fits and end - start <= start
        block = range(rows[start] + 1, rows[end - 1] + 2)
        if is_proven or not is_alone and leaves_out(block, doubt, recipe, earlier):
            end = start
    while end > 1 and is_remark(grid.row(rows[end - 1])):
        end -= 1
    return rows[end:].tolist()


def _check_lengths(grid: Grid, top: int, rows: Positions, recipe: Recipe) -> None:
    width = sum(column[top].is_valid for column in grid.columns)
    for column in grid.columns[width:]:
        overflowing = rows[~is_empty(column)[rows]]
        if len(overflowing):
            raise ValueError(
                f"Row {overflowing[0] + 1} has more cells than the header. Put quotation marks "
                "around any value that contains the separator, or pass sep= or header_row= if "
                "either was misjudged."
            )
    while width > 1 and not grid.columns[width - 1][top].as_py().strip():
        width -= 1
    if grid.columns[width - 1].null_count:
        short = rows[np.asarray(grid.columns[width - 1].is_null())[rows]]
        if len(short) and recipe.sep == " ":
            raise ValueError(
                f"Row {short[0] + 1} has fewer values than the header, and spaces do not show "
                'which are missing. Write NA in the gaps, or pass sep="," if there is one column.'
            )
        if len(short):
            recipe.notes.append(
                f"The last cells of {_some_rows(short)} are absent, and so missing."
            )


def _name_columns(grid: Grid, rows: Positions, header: Header, notes: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for number, written in enumerate(tidy(pa.array(header.names, pa.string())).to_pylist()):
        if not (name := " ".join(written.split())):
            share = 1 - is_empty(grid.columns[number])[rows].mean()
            if header.depth and 0 < share < 0.1:
                notes.append(f"Left out column {number + 1}, which has no name and few values.")
            if share == 0 or header.depth and share < 0.1:
                continue
            name = f"column_{number + 1}"
        elif name in columns:
            notes.append(f"Column {number + 1} is also named {name!r}, so its number was added.")
        while name in columns:
            name = f"{name}_{number + 1}"
        columns[name] = number
    return columns


def _some_rows(positions: Sequence[int] | Positions) -> str:
    listed = ", ".join(str(position + 1) for position in positions[:5])
    more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
    return f"row{'s' if len(positions) > 1 else ''} {listed}{more}"
