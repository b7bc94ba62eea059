"""`read_table`: a user's file as a correctly typed DataFrame.

The file becomes a grid of text (`delimited`, `workbooks`), the table is found in the grid
(`layout`), and each of its columns is read as what it holds (`values`).
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from seglab.tables import cells, workbooks
from seglab.tables.columns import has_code_name, has_id_name, match_names
from seglab.tables.dates import evident_dayfirst
from seglab.tables.delimited import DelimitedText
from seglab.tables.layout import Layout, find_layout
from seglab.tables.numbers import evident_mark
from seglab.tables.values import KINDS, Column, Conventions, sample_cells

Choice = TypeVar("Choice")
ROWS_FOR_THREADS = 20_000
ROWS_TO_RELEASE = 500_000


class ReadingNote(UserWarning):
    """Says what `read_table` left out, merged or read as missing."""


def read_table(
    source: cells.Source,
    *,
    names: Sequence[str] | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    types: Mapping[str, str] | None = None,
    missing: Iterable[object] | str = (),
    like: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, space-aligned text or an Excel sheet from a path or an open file.

    No other argument is needed unless an error asks for one. What was decided is recorded in
    `attrs["read_table"]`; anything left out or changed is also raised as a `ReadingNote` warning.

    names: column names, for a file without a header or to replace its own.
    header_row: the row that holds the names, counted from 1; 0 if there is none.
    sheet: a sheet's name, or its position counted from 0.
    sep, encoding: as in `pandas.read_csv`; `sep=" "` means any run of spaces.
    decimal: "." or ",".
    dayfirst: whether 01/02/2024 is in February.
    types: "number", "date", "text", "boolean" or a date format such as "%y-%m-%d", by column.
    missing: further values that mean "missing", such as -999.
    like: the record of an earlier file of the same kind. Its column names and types are used,
        and its decimal mark and day order wherever this file cannot tell.

    >>> from io import StringIO
    >>> table = read_table(StringIO("id;joined;spent\\n007;31/01/2024;1.234,50 €\\n"))
    >>> table
        id     joined   spent
    0  007 2024-01-31  1234.5
    >>> later = StringIO("ID;Joined;Spent\\n108;01/02/2024;2.500 €\\n")
    >>> read_table(later, like=table.attrs["read_table"])
        id     joined  spent
    0  108 2024-02-01   2500
    """
    _check_arguments(names, header_row, sep, decimal, dayfirst, types or {})
    like = like or {}
    notes: list[str] = []
    grid = _read_grid(source, sheet, sep, encoding, decimal, notes)
    layout = find_layout(grid, header_row, names, notes)
    kinds = _pin_kinds(layout, types or {}, like.get("types", {}))

    samples = {
        name: sample_cells(grid.columns[number], layout.rows)
        for name, number in layout.columns.items()
    }
    # A file is written by one program, so one column's habits are likely another's.
    evidence = [
        values
        for name, values in samples.items()
        if kinds.get(name) != "text" and not has_code_name(name)
    ]
    usual_decimal = "." if grid.sep == "," else None
    conventions = Conventions(
        decimal,
        dayfirst,
        _first(_agreed(map(evident_mark, evidence)), like.get("decimal"), usual_decimal),
        _first(_agreed(map(evident_dayfirst, evidence)), like.get("dayfirst")),
        [missing] if isinstance(missing, str) else [str(marker) for marker in missing],
    )
    columns = [Column(name, kinds.get(name), conventions) for name in layout.columns]
    table = _read_columns(grid, layout, columns, samples)

    notes += [note for column in columns for note in column.notes]
    table.attrs["read_table"] = {
        "encoding": grid.encoding,
        "sep": grid.sep,
        "sheet": grid.sheet,
        "header_row": layout.header_row,
        "decimal": _first(decimal, _agreed(column.decimal for column in columns)),
        "dayfirst": _first(dayfirst, _agreed(column.dayfirst for column in columns)),
        "types": {column.name: column.kind for column in columns if column.kind},
        "notes": notes,
    }
    if notes:
        warnings.warn(" ".join(notes), ReadingNote, stacklevel=2)
    return table


def _check_arguments(
    names: Any, header_row: Any, sep: Any, decimal: Any, dayfirst: Any, types: Mapping[str, str]
) -> None:
    if isinstance(names, str):
        raise ValueError(f"names must be a list of column names, not {names!r}.")
    if header_row is not None and not (isinstance(header_row, int) and header_row >= 0):
        raise ValueError(f"header_row must be a row number, or 0 for none, not {header_row!r}.")
    if sep is not None and not (isinstance(sep, str) and len(sep.encode()) == 1):
        raise ValueError(f'sep must be one ASCII character (" " for runs of spaces), not {sep!r}.')
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}.")
    for name, kind in types.items():
        if kind not in KINDS and "%" not in str(kind):
            raise ValueError(
                f"types[{name!r}] must be one of {KINDS} or a date format, not {kind!r}."
            )


def _read_grid(
    source: cells.Source,
    sheet: str | int | None,
    sep: str | None,
    encoding: str | None,
    decimal: str | None,
    notes: list[str],
) -> cells.Grid:
    content = cells.read_bytes(source)
    if isinstance(content, bytes) and content.startswith(workbooks.SIGNATURES):
        return workbooks.sheet_grid(content, sheet, decimal or ".", notes)
    content, found = cells.to_utf8(content, encoding)
    if found == "windows-1252" and encoding is None:
        notes.append("Read as Windows-1252; if letters look wrong, pass the right encoding=.")
    text = DelimitedText(content, sep)
    del content
    if found == "utf-8" and isinstance(source, str | PathLike):
        text.use_file(Path(source).expanduser())
    grid = text.grid()
    grid.encoding = found
    return grid


def _pin_kinds(
    layout: Layout, types: Mapping[str, str], earlier: Mapping[str, str]
) -> dict[str, str]:
    """Give columns their earlier names, and return the kind of each column that has one set."""
    renamed = {found: name for name, found in match_names(earlier, layout.columns).items()}
    layout.columns = {renamed.get(name, name): number for name, number in layout.columns.items()}
    found = match_names(types, layout.columns)
    if unknown := [name for name in types if name not in found]:
        raise ValueError(f"types names {unknown}, but the columns are {list(layout.columns)}.")
    # Ids that were all digits last month need not be now.
    kinds = {
        name: kind for name, kind in earlier.items() if kind == "text" or not has_id_name(name)
    }
    return {**kinds, **{found[name]: kind for name, kind in types.items()}}


def _read_columns(
    grid: cells.Grid, layout: Layout, columns: list[Column], samples: dict[str, list[str]]
) -> pd.DataFrame:
    rows, row_names = layout.rows, layout.rows + 1
    in_one_piece = rows[-1] - rows[0] + 1 == len(rows)

    def read(column: Column) -> pd.Series:
        number = layout.columns[column.name]
        text, grid.columns[number] = grid.columns[number], None  # frees it as we go
        text = text[rows[0] : rows[-1] + 1] if in_one_piece else text.take(rows)
        text = text.combine_chunks()
        if len(rows) >= ROWS_TO_RELEASE:  # or Arrow keeps the freed memory from NumPy
            pa.default_memory_pool().release_unused()
        return column.read(text, samples[column.name], row_names)

    if len(rows) < ROWS_FOR_THREADS:
        values = list(map(read, columns))
    else:
        with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
            values = list(pool.map(read, columns))
    return pd.DataFrame(dict(zip(layout.columns, values, strict=True)), copy=False)


def _agreed(choices: Iterable[Choice | None]) -> Choice | None:
    made = set(choices) - {None}
    return made.pop() if len(made) == 1 else None


def _first(*choices: Choice | None) -> Choice | None:
    return next((choice for choice in choices if choice is not None), None)
