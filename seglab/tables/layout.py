"""Find the table in a grid: its header, its rows and its columns, without what surrounds it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.cells import HEAD_ROWS, Grid, too_many_cells
from seglab.tables.dates import looks_like_date
from seglab.tables.numbers import possible_marks
from seglab.tables.text import MISSING_VALUES, tidy

TOTAL = re.compile(
    r"(.+ )?(sub-? ?)?total(s|e|es)?( \w+| \(.*\))?:?|(sum|summe|gesamt\w*|totaal|average|mean):?",
    re.I,
)
UNIT = re.compile(r"[(\[].*[)\]]|[^0-9]{1,15}")
REMARK = re.compile(r"# |#\w+:|\* |```")
LAST_ROWS = 10  # footnotes are looked for in these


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
    filled = ~_empty_rows(grid)
    positions = np.flatnonzero(filled)[:HEAD_ROWS]
    if header_row:
        positions = np.flatnonzero(filled[header_row - 1 :])[:HEAD_ROWS] + header_row - 1
    if not len(positions) or header_row and positions[0] != header_row - 1:
        raise ValueError(f"Row {header_row} is empty." if header_row else "The file is empty.")
    by_column = [column[: positions[-1] + 1].take(positions).to_pylist() for column in grid.columns]
    head = {
        int(position): [(cell or "").strip() for cell in cells]
        for position, *cells in zip(positions, *by_column, strict=True)
    }
    typed = _typed_columns(list(head.values()))

    if header_row is None:
        top, has_header = _find_top(head, typed)
    else:
        top, has_header = int(positions[0]), header_row > 0
    if top > positions[0]:
        notes.append(f"Skipped the text above row {top + 1}; header_row= overrides this.")
    filled[: top + has_header] = False
    if has_header and top + 1 in head and _is_units_row(head[top + 1], typed):
        notes.append(f"Skipped row {top + 2}, which holds units.")
        filled[top + 1] = False
    header = head[top] if has_header else None
    _leave_out_extras(grid, filled, header, typed, notes)
    rows = np.flatnonzero(filled)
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


def _is_value(cell: str) -> bool:
    return cell.isdigit() or bool(possible_marks(cell)) or looks_like_date(cell)


def _typed_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold mostly numbers or dates, judged away from the top."""
    typed = []
    for number, cells in enumerate(zip(*rows[len(rows) // 2 :][-12:], strict=True)):
        present = [cell for cell in cells if cell not in MISSING_VALUES]
        if present and sum(map(_is_value, present)) >= len(present) / 2:
            typed.append(number)
    return typed


def _find_top(head: dict[int, list[str]], typed: list[int]) -> tuple[int, bool]:
    """Return the position of the table's first row, and whether that row is a header."""
    lower = list(head.values())[len(head) // 2 :]
    used = np.flatnonzero(np.mean([[cell != "" for cell in row] for row in lower], axis=0) >= 0.5)

    def spans_table(row: list[str]) -> bool:
        named = [row[number] != "" for number in used]
        # pandas and R leave the name of a first column of row numbers blank.
        return sum(named) >= 0.6 * len(used) or all(named[1:]) and row[used[0]] == "" != row[-1]

    def words_over_values(row: list[str]) -> int:
        return sum(row[n] not in MISSING_VALUES and not _is_value(row[n]) for n in typed)

    wide = [top for top, row in head.items() if spans_table(row) and not REMARK.match(row[0])]
    first = next(iter(head))
    # A header such as "# orders" only looks like a remark.
    if (
        not wide
        or wide[0] == first + 1
        and all(head[first])
        and (not typed or not words_over_values(head[wide[0]]))
    ):
        return first, True
    # Details of an export ("Date, 2024-01-31") end with an empty row or do not span the table.
    for top in wide[:10]:
        starts_block = top == wide[0] or top - 1 not in head
        if (
            starts_block
            and top + 1 in head
            and typed
            and words_over_values(head[top]) == len(typed)
        ):
            below = head[top + 1]
            if not words_over_values(below) or top + 2 in head:
                wide = wide[wide.index(top) :]
                break
    top = wide[0]
    row, below = head[top], head.get(top + 1)
    if typed and not words_over_values(row) and not _are_numbered_names(row, typed):
        return top, False
    if (
        below
        and typed
        and words_over_values(below) == len(typed)
        and len(set(below) - {""}) > len(set(row) - {""})
    ):
        return top + 1, True  # the row above names groups of columns
    return top, True


def _are_numbered_names(row: list[str], typed: list[int]) -> bool:
    """Whether numbers name the columns, as in "customer, 2022, 2023" or "0, 1, 2"."""
    cells = [row[number] for number in typed]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return len(cells) > 2 and len(cells) < len(row) and all(map(looks_like_date, cells))
    numbers = [int(cell) for cell in cells]
    counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return counts_up and (1900 < numbers[0] < 2100 or numbers[0] == 0)


def _is_units_row(row: list[str], typed: list[int]) -> bool:
    units = {number: cell for number, cell in enumerate(row) if cell}
    return (
        bool(typed)
        and all(
            UNIT.fullmatch(cell) and (number in typed or cell[0] in "([-")
            for number, cell in units.items()
        )
        and not set(units.values()) <= set(MISSING_VALUES) - {"-"}
    )


def _leave_out_extras(
    grid: Grid,
    filled: NDArray[np.bool_],
    header: list[str] | None,
    typed: list[int],
    notes: list[str],
) -> None:
    """Clear `filled` at footnotes, totals and repeats of the header."""
    start = int(np.argmax(filled))
    last_rows = np.flatnonzero(filled)[1:][-LAST_ROWS:]
    lead = next((n for n, cell in enumerate(header or grid.row(start)) if cell), 0)
    extras: dict[str, list[int]] = {"a footnote": [], "a total": [], "a repeated header": []}

    footnotes = []
    for position in last_rows[::-1]:
        row = [cell for cell in grid.row(position) if cell]
        if len(row) > 1 or _is_value(row[0]) or len(grid.columns) < 2:
            break
        footnotes.append(position)
        # Without one of these signs, the row may be a customer about whom nothing is known.
        if not filled[position - 1] or REMARK.match(row[0]) or lead in typed and " " in row[0]:
            extras["a footnote"] = footnotes.copy()
    filled[extras["a footnote"]] = False

    suspects = np.zeros_like(filled)
    suspects[last_rows[-3 - len(footnotes) :]] = True
    for column in grid.columns[lead : lead + 2]:
        suspects |= np.asarray(pc.match_substring(column, "otal").fill_null(False))
    if header:
        suspects |= np.asarray(pc.equal(grid.columns[lead], header[lead]).fill_null(False))
    # Thousands of rows that mention a total are ordinary data, such as a plan of that name.
    for position in np.flatnonzero(suspects & filled)[-5_000:]:
        row = grid.row(position)
        if row == header and (typed or len(row) > 1):
            extras["a repeated header"].append(position)
        elif _is_total(grid, filled, position, row, lead, typed):
            extras["a total"].append(position)
        else:
            continue
        filled[position] = False

    for what, positions in extras.items():
        if positions:
            notes.append(f"Left out {_some_rows(sorted(positions))} as {what}.")


def _is_total(
    grid: Grid,
    filled: NDArray[np.bool_],
    position: int,
    row: list[str],
    lead: int,
    typed: list[int],
) -> bool:
    words = [n for n, cell in enumerate(row) if cell not in MISSING_VALUES and not _is_value(cell)]
    labelled = len(words) == 1 and TOTAL.fullmatch(row[words[0]])
    if not labelled and (words or row[lead] or filled[position + 1 :].any()):
        return False
    if labelled:
        others = [row[n] for n in range(lead, len(row)) if n not in typed and n != words[0]]
        gaps = "" in others or not row[lead] or words[0] in typed
        if gaps and (
            words[0] in typed
            or row[words[0]].lower().count(" ")
            or not filled[position + 2 :].any()
        ):
            return True
    # A company may be called Total, so the sums have to prove it.
    above = np.flatnonzero(filled[:position])
    sums = [_adds_up(grid.columns[n].take(above), row[n]) for n in typed if possible_marks(row[n])]
    return len(above) > 1 and any(sums) and (bool(labelled) or len(above) > 3 and all(sums))


def _adds_up(cells: pa.ChunkedArray, total: str) -> bool:
    for mark in possible_marks(total):
        digits = pc.replace_substring_regex(
            pa.chunked_array([*cells.chunks, [total]]), f"[^-0-9{mark}]", ""
        )
        digits = pc.replace_substring(digits, mark, ".")
        amounts = np.asarray(
            digits.filter(pc.match_substring_regex(digits, r"^-?[0-9]*\.?[0-9]+$")).cast(
                pa.float64()
            )
        )
        if len(amounts) and amounts[-1] and np.isclose(amounts[:-1].sum(), amounts[-1], rtol=1e-4):
            return True
    return False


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
