"""Parquet, SPSS and Stata files, whose columns come with their names and types."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from seglab.tables.recipe import Choices, ReadingQuestion
from seglab.tables.sources import check_size

SIGNATURES = {
    "Parquet": rb"PAR1[\0-\x1f]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
}


def typed_format(content: bytes) -> str | None:
    """Which of these formats a file is in, if any."""
    return next((name for name, start in SIGNATURES.items() if re.match(start, content)), None)


def typed_table(content: bytes, form: str) -> tuple[pd.DataFrame, dict[str, Any], list[str]]:
    """The table, the value labels of its columns, and the columns that the file calls ordinal."""
    import pyreadstat
    from pyarrow import parquet

    read = pyreadstat.read_sav if form == "SPSS" else pyreadstat.read_dta
    try:
        if form == "Parquet":
            about = parquet.read_metadata(pa.BufferReader(content))
            groups = map(about.row_group, range(about.num_row_groups))
            check_size(sum(g.total_byte_size for g in groups), about.num_rows * about.num_columns)
            table = pd.read_parquet(io.BytesIO(content))
            return table.reset_index(drop=not any(table.index.names)), {}, []
        about = read(io.BytesIO(content), metadataonly=True)[1]
        check_size(n_cells=(about.number_rows or 0) * len(about.column_names))
        table, about = read(io.BytesIO(content), dates_as_pandas_datetime=True)
    except Exception as error:  # each library has errors of its own for a damaged file
        raise ValueError(f"The file cannot be read as {form} ({str(error).strip()})") from None
    ordinal = [name for name, level in about.variable_measure.items() if level == "ordinal"]
    return table.replace("", np.nan), about.variable_value_labels, ordinal


def with_labels(
    column: pd.Series, labels: dict[Any, str], is_ordinal: bool, kind: str | None
) -> pd.Series:
    """Put a column's value labels in place of its codes, unless it is to be read as numbers."""
    codes = column.dropna().unique()
    labelled = sorted(code for code in codes if code in labels)
    if kind == "number" or not labelled:
        return column
    if len(labelled) == len(codes) or kind == "text" or column.dtype.kind == "O":
        words = column.map(lambda code: labels.get(code, code), na_action="ignore").astype("str")
        order = list(dict.fromkeys(labels[code] for code in sorted(labels)))
        is_scale = is_ordinal and len(labelled) == len(codes)
        return words.astype(pd.CategoricalDtype(order, ordered=True)) if is_scale else words
    plain = [code for code in codes if code not in labels]
    # A scale may have words at its ends only. A label beyond those is something else.
    low = max((code for code in labels if code < min(plain)), default=-np.inf)
    high = min((code for code in labels if code > max(plain)), default=np.inf)
    if high - low > 10:
        low, high = min(plain) - 1, max(plain) + 1
    if not (apart := [code for code in labelled if not low <= code <= high]):
        return column
    name, code = str(column.name), apart[-1]
    choices: Choices = {
        "it means missing": {"missing": [labels[code]]},
        "it counts": {"types": {name: "number"}},
    }
    problem = f"Among the numbers of column {name!r}, {code:g} stands for {labels[code]!r}"
    raise ReadingQuestion(problem, choices, column=name)


def without(column: pd.Series, missing: list[str], labels: dict[Any, str]) -> pd.Series:
    """The column with a gap for each of `missing`, be it a value or a value's label."""
    as_numbers = pd.to_numeric(missing, errors="coerce").tolist()
    codes = [code for code, label in labels.items() if label in missing]
    return column.mask(column.isin([*missing, *as_numbers, *codes])) if missing else column
