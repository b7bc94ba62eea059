"""The part of a user's table that a lab can work on."""

import pandas as pd

from seglab.columns.checks import Table, as_table
from seglab.columns.kinds import USABLE, as_quantity, left_out_note, usable
from seglab.tables.datasets import load_shopping


def shoppers() -> pd.DataFrame:
    """The two columns that lesson 04 clusters."""
    return load_shopping()[["Annual Income (k$)", "Spending Score (1-100)"]]


def measurements(table: Table, *, at_least: int) -> tuple[pd.DataFrame, list[str]]:
    """The columns that can be measured along, as numbers, and a sentence on the rest.

    >>> table = pd.DataFrame({"id": [1, 2, 3], "age": [30, 41, 25], "town": list("abc")})
    >>> measurements(table, at_least=1)[1]
    ['Left out: id (id), town (category).']
    """
    table = as_table(table)
    typed, left_out = usable(table, {*USABLE} - {"date"})
    kept = []
    for name, column in typed.items():
        numbers = column if column.dtype.kind in "fiub" else as_quantity(column)
        if numbers is None:
            left_out[name] = "category"
        else:
            kept.append(numbers)
    if len(kept) < at_least:  # then a few codes, or a constant, will have to do
        spare = [n for n, kind in left_out.items() if kind in ("category", "constant")]
        kept += [table[name] for name in spare if table[name].dtype.kind in "fiub"]
    if len(kept) < at_least:
        found = f"only {[column.name for column in kept]}" if kept else "none"
        raise ValueError(
            f"This lab needs {at_least} or more numeric columns, not counting ids and empty ones. "
            f"The table has {found}."
        )
    measured = pd.concat(kept, axis=1)
    return measured, left_out_note({n: kind for n, kind in left_out.items() if n not in measured})


def excerpt(table: pd.DataFrame, most: int, *, allow_gaps: bool) -> tuple[pd.DataFrame, list[str]]:
    """At most `most` of the rows that can be used, and a sentence on any that are left out.

    >>> excerpt(pd.DataFrame({"age": [30, None, 25, 41]}), 2, allow_gaps=False)[1]
    ['Rows left out for a gap in age: 1.', 'Fitted on a sample of 2 of the 3 rows.']
    """
    rows, notes = table if allow_gaps else table.dropna(), []
    if len(rows) < len(table):
        gappy = " or ".join(map(str, table.columns[table.isna().any()]))
        if rows.empty:
            raise ValueError(f"Every row has a gap in {gappy}. Fill the gaps or use other columns.")
        notes.append(f"Rows left out for a gap in {gappy}: {len(table) - len(rows):,}.")
    if len(rows) > most:
        notes.append(f"Fitted on a sample of {most:,} of the {len(rows):,} rows.")
        rows = rows.sample(most, random_state=0)
    return rows, notes
