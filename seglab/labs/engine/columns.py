"""The part of a user's table that a lab can work on."""

import pandas as pd

from seglab.methods.validation import Table, as_table
from seglab.tables.columns import is_id
from seglab.tables.datasets import load_shopping


def shoppers() -> pd.DataFrame:
    """The two columns that lesson 04 clusters."""
    return load_shopping()[["Annual Income (k$)", "Spending Score (1-100)"]]


def measurements(table: Table, *, at_least: int) -> pd.DataFrame:
    """A copy of the numeric columns that are neither ids nor empty.

    >>> table = pd.DataFrame({"id": [1, 2, 3], "age": [30, 41, 25], "town": list("abc")})
    >>> list(measurements(table, at_least=1))
    ['age']
    """
    table = as_table(table)
    usable = [
        column.dtype.kind in "fiub" and column.notna().any() and not is_id(column)
        for _, column in table.items()
    ]
    if sum(usable) < at_least:
        found = f"only {table.columns[usable].tolist()}" if any(usable) else "none"
        raise ValueError(
            f"This lab needs {at_least} or more numeric columns, not counting ids and empty ones. "
            f"The table has {found}."
        )
    return table.loc[:, usable].copy()


def excerpt(table: pd.DataFrame, most: int, *, allow_gaps: bool) -> tuple[pd.DataFrame, list[str]]:
    """At most `most` of the rows that can be used, and a sentence on any that are left out.

    >>> excerpt(pd.DataFrame({"age": [30, None, 25, 41]}), 2, allow_gaps=False)[1]
    ['Rows left out for a gap in age: 1.', 'Fitted on a sample of 2 of the 3 rows.']
    """
    usable, notes = table if allow_gaps else table.dropna(), []
    if len(usable) < len(table):
        gappy = " or ".join(map(str, table.columns[table.isna().any()]))
        if usable.empty:
            raise ValueError(f"Every row has a gap in {gappy}. Fill the gaps or use other columns.")
        notes.append(f"Rows left out for a gap in {gappy}: {len(table) - len(usable):,}.")
    if len(usable) > most:
        notes.append(f"Fitted on a sample of {most:,} of the {len(usable):,} rows.")
        usable = usable.sample(most, random_state=0)
    return usable, notes
