"""The part of a user's table that a lab can work on."""

import pandas as pd

from seglab.methods.validation import Table, as_table
from seglab.tables.columns import is_id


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


def complete_rows(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows with no gaps, and a sentence for the caption if that is not all of them.

    >>> complete_rows(pd.DataFrame({"age": [30, None, 25]}))[1]
    ' Rows left out for a gap in age: 1.'
    """
    complete = table.dropna()
    if len(complete) == len(table):
        return table, ""
    gappy = " or ".join(map(str, table.columns[table.isna().any()]))
    if complete.empty:
        raise ValueError(f"Every row has a gap in {gappy}. Fill the gaps or use other columns.")
    return complete, f" Rows left out for a gap in {gappy}: {len(table) - len(complete):,}."


def sample_rows(table: pd.DataFrame, most: int) -> tuple[pd.DataFrame, str]:
    """At most `most` rows, and a sentence for the caption if that is not all of them.

    >>> sample_rows(pd.DataFrame({"age": range(100)}), 10)[1]
    ' Fitted on a sample of 10 of the 100 rows.'
    """
    if len(table) <= most:
        return table, ""
    note = f" Fitted on a sample of {most:,} of the {len(table):,} rows."
    return table.sample(most, random_state=0), note
