"""`read_table`: a user's file as a correctly typed DataFrame.

A reading is taken only if the file proves it; otherwise the reader asks. Text and sheets become a
grid of cells (`delimited`, `workbooks`), the table is found in the grid (`layout`), and each
column is read as what it holds (`values`). Every step writes what it decided into one `Recipe`.
The recipe of an `earlier` file answers whatever a later one cannot.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from seglab.tables import dates, numbers, sources, typed, workbooks
from seglab.tables.delimited import text_grid
from seglab.tables.grid import Grid, Pattern, shape
from seglab.tables.layout import find_layout
from seglab.tables.names import find_names, listed, match_names, meaning
from seglab.tables.recipe import ReadingNote, ReadingQuestion, Recipe
from seglab.tables.values import USUAL_MARK, Column, kind_of, read_column

ROWS_FOR_THREADS = 20_000


def read_table(
    source: sources.Source,
    *,
    names: Sequence[str] | None = None,
    header_row: int | None = None,
    skip: Iterable[int] = (),
    keep: Iterable[int] = (),
    sheet: str | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    century: int | None = None,
    types: Mapping[str, str] | None = None,
    missing: Iterable[object] | str = (),
    like: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook, Parquet, SPSS or Stata, from a path or an open file.

    The file may be zipped or gzipped. No other argument is needed unless a `ReadingQuestion` asks
    for one. `attrs["read_table"]` records what was passed and decided; anything left out is also
    raised as a `ReadingNote` warning. Rows are counted from 1.

    names: column names, for a file without a header or to replace its own.
    header_row: the row that holds the names; 0 if there is none.
    skip, keep: rows to leave out; rows that are data, whatever they look like.
    sheet: a sheet's name or its position from 0, or one of the files in a zip archive.
    sep, encoding: as in `pandas.read_csv`; `sep=" "` means any run of spaces.
    decimal: "." or ",".
    dayfirst: whether 01/02/2024 is in February.
    century: 1900 or 2000, for two-digit years that come after this one.
    types: "number", "date", "text", "boolean" or a date format such as "%y-%m-%d", by column.
    missing: further values that mean "missing", such as -999.
    like: the record of an earlier file of the same kind. Its column names, types and missing
        values are used, and the rest wherever this file cannot tell.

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
    passed = {"header_row": header_row, "sheet": sheet, "sep": sep, "encoding": encoding}
    passed |= {"decimal": decimal, "dayfirst": dayfirst, "century": century}
    lists = {"skip": listed(skip), "keep": listed(keep), "missing": [*map(str, listed(missing))]}
    # As Python's own values, which can be saved.
    plain = {name: np.asarray(value).tolist() for name, value in (passed | lists).items()}
    recipe = Recipe.of(plain | {"types": dict(types or {})})
    recipe.check()
    try:
        return read(source, recipe, Recipe.of(like), names)
    except ReadingQuestion as question:
        for arguments in question.choices.values():  # an answer adds to what was passed already
            for name in arguments.keys() & {name for name in lists if lists[name]}:
                arguments[name] = [*lists[name], *arguments[name]]
            if "types" in arguments:
                arguments["types"] = {**(types or {}), **arguments["types"]}
        raise question.with_traceback(None) from None


def read(
    source: sources.Source,
    recipe: Recipe,
    earlier: Recipe,
    names: Sequence[str] | None = None,
    needed: Callable[[str], bool] = lambda name: True,
) -> pd.DataFrame:
    """The work of `read_table`. A column that is not `needed` raises no question."""
    recipe = replace(recipe, notes=[])
    content = sources.read_content(source)
    if isinstance(content, bytes):
        content = sources.unpack(content, recipe, earlier)
    if isinstance(content, bytes) and (form := typed.typed_format(content)):
        table = _read_typed(content, form, recipe, earlier, names)
    else:
        if isinstance(content, bytes) and content.startswith(workbooks.SIGNATURES):
            grid = workbooks.sheet_grid(content, recipe, earlier)
        else:
            grid = text_grid(sources.to_utf8(content, recipe, earlier), recipe, earlier)
        del content
        table = _read_grid(grid, recipe, earlier, names, needed)
    recipe.missing = list(dict.fromkeys(recipe.missing + earlier.missing))
    table.attrs["read_table"] = asdict(recipe)
    if recipe.notes:
        warnings.warn(" ".join(recipe.notes), ReadingNote, stacklevel=3)
    return table


def _rename(
    written: list[str], given: Sequence[str] | None, recipe: Recipe, earlier: Recipe
) -> list[str]:
    """The names that were given, or those of the earlier file wherever they match."""
    if given is not None:
        if isinstance(given, str) or not len(set(given)) == len(given) == len(written):
            raise ValueError(
                f"names must be a list of {len(written)} different names, not {given}."
            )
        recipe.names = dict(zip(written, map(str, given), strict=True))
        return list(given)
    known = {name: name for name in earlier.types} | earlier.names
    renamed = {found: known[name] for name, found in match_names(known, written).items()}
    names = [renamed.get(name, name) for name in written]
    if len(set(names)) < len(names):
        return written
    recipe.names = dict(zip(written, names, strict=True)) if earlier.names else {}
    if recipe.header_row == 0 and not earlier.names:
        recipe.notes.append("Found no header, so the columns are numbered; names= names them.")
    return names


def _kinds(names: list[str], recipe: Recipe, earlier: Recipe) -> dict[str, str]:
    """The types that were passed, and those of the earlier file that should still hold."""
    given = dict(zip(find_names("types", recipe.types, names), recipe.types.values(), strict=True))
    # Ids that were all digits last month need not be now, and TRUE may have become Yes.
    before = {
        name: kind
        for name, kind in earlier.types.items()
        if kind != "boolean" and not (kind == "number" and meaning(name) in ("id", "owner"))
    }
    return before | given


def _missing(name: str, recipe: Recipe, earlier: Recipe) -> list[str]:
    return recipe.missing + (earlier.missing if name in earlier.types else [])


def _read_grid(
    grid: Grid,
    recipe: Recipe,
    earlier: Recipe,
    given_names: Sequence[str] | None,
    needed: Callable[[str], bool],
) -> pd.DataFrame:
    positions, rows, pattern = find_layout(grid, recipe, earlier)
    names = _rename(list(positions), given_names, recipe, earlier)
    kinds = _kinds(names, recipe, earlier)
    numbers_at = dict(zip(names, positions.values(), strict=True))
    witnesses = [
        number
        for name, number in numbers_at.items()
        if kinds.get(name) != "text" and meaning(name) not in ("id", "code")
    ]
    usual = _conventions(pattern, set(witnesses) - grid.typed, recipe, earlier)
    orders = {order for n in witnesses for order in dates.proven_orders(pattern.columns[n])}
    in_one_piece, row_names = rows[-1] - rows[0] + 1 == len(rows), rows + 1

    def read_one(name: str) -> tuple[Column, pd.Series]:
        number = numbers_at[name]
        cells, grid.columns[number] = grid.columns[number], None  # frees it as we go
        cells = cells[rows[0] : rows[-1] + 1] if in_one_piece else cells.take(rows)
        cells = cells.combine_chunks()
        # Dates that are spelt alike were written by one program.
        spellings = set(map(dates.spelling, pattern.columns[number]))
        proven = {dayfirst for spelling, dayfirst in orders if spelling in spellings}
        dayfirst = proven.pop() if len(proven) == 1 else earlier.dayfirst
        given = replace(recipe, missing=_missing(name, recipe, earlier))
        if number in grid.typed:
            given.decimal = "."
        column = Column(name, kinds.get(name), given, replace(usual, dayfirst=dayfirst))
        try:
            return column, column.read(cells, row_names)
        except ReadingQuestion:
            if needed(name):
                raise
            column = Column(name, "text", given, usual)
            return column, column.read(cells, row_names)

    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        done = list((map if len(rows) < ROWS_FOR_THREADS else pool.map)(read_one, names))
    columns = [column for column, _ in done]
    recipe.types = {column.name: column.kind for column in columns if column.kind}
    recipe.notes += [note for c in columns if needed(c.name) for note in c.found.notes]
    for setting in ("decimal", "dayfirst"):
        found = {getattr(c.found, setting) for c in columns if numbers_at[c.name] not in grid.typed}
        if len(found := found - {None}) == 1:
            setattr(recipe, setting, found.pop())
    return pd.DataFrame({column.name: values for column, values in done}, copy=False)


def _conventions(pattern: Pattern, witnesses: set[int], recipe: Recipe, earlier: Recipe) -> Recipe:
    """What the rest of the file says to a column such as 1.250, which proves nothing itself."""
    usual: Any = Recipe(sep=recipe.sep, century=earlier.century)
    samples = ([cell for cell in pattern.columns[n] if shape(cell)] for n in witnesses)
    proven = list(filter(None, map(numbers.proven_mark, samples)))
    # One column never decides alone. It takes a second, or the semicolons that commas go with.
    if len(set(proven)) == 1 and (len(proven) > 1 or (recipe.sep, *proven) == (";", ",")):
        usual.decimal = proven[0]
    elif earlier.sep in (None, recipe.sep) and set(proven) <= {earlier.decimal}:
        usual.decimal = earlier.decimal
    if not set(proven) <= {USUAL_MARK.get(recipe.sep)}:
        usual.sep = None  # it says nothing about a file that breaks its rule
    return usual


def _read_typed(
    content: bytes, form: str, recipe: Recipe, earlier: Recipe, given_names: Sequence[str] | None
) -> pd.DataFrame:
    table, labels, ordinal = typed.typed_table(content, form)
    if table.empty:
        raise ValueError("The file has no rows of data.")
    names = _rename(list(map(str, table.columns)), given_names, recipe, earlier)
    kinds, passed, columns = _kinds(names, recipe, earlier), _kinds(names, recipe, Recipe()), {}
    for name, (written, column) in zip(names, table.items(), strict=True):
        words = labels.get(written, {})
        column = typed.without(column.rename(name), _missing(name, recipe, earlier), words)
        if words:
            column = typed.with_labels(column, words, written in ordinal, kinds.get(name))
        if name in passed and passed[name] != kind_of(column):
            column = read_column(column, passed[name])
        columns[name] = column
    recipe.types = {name: kind_of(column) for name, column in columns.items()}
    return pd.DataFrame(columns)
