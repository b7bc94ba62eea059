"""Tables and columns as arrays. Each error names the column, row or value at fault."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from seglab.fast.arrays import Floats, Ints

Table: TypeAlias = pd.DataFrame | ArrayLike

# Beyond these, squared distances overflow float64 or round to zero.
LARGEST_VALUE = 1e150
SMALLEST_SCALE = 1e-150


def as_table(X: Table) -> pd.DataFrame:
    """View any 2-D input as a DataFrame with at least one row and distinct column names."""
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if type(X) is dict:
        raise ValueError("The data is a dict. Make it a table first, with pd.DataFrame(data).")
    if not isinstance(X, pd.DataFrame):
        if isinstance(X, list | tuple | np.ndarray) and not len(X):
            raise ValueError("The data is empty: it has no rows.")
        if isinstance(X, list | tuple | np.ndarray) and np.isscalar(X[0]):
            raise ValueError(
                "The data must have rows and columns, not be one flat list. Reshape your data: "
                "[[1], [2]] is one column, and [[1, 2]] is one row."
            )
        if np.ma.is_masked(X):
            return pd.DataFrame(X)  # masked entries become NaN
        # As objects, so that a list of mixed rows does not turn its numbers into text.
        dtype = object if isinstance(X, list | tuple) else None
        array = check_array(X, dtype=dtype, ensure_all_finite=False)
        return pd.DataFrame(array, copy=False).infer_objects()
    if X.empty:
        raise ValueError(f"The data is empty: it has {len(X)} rows and {X.shape[1]} columns.")
    if not X.columns.is_unique:
        name = X.columns[X.columns.duplicated()].tolist()[0]
        raise ValueError(f"More than one column is named {name!r}. Rename or drop all but one.")
    return X


def as_numbers(column: pd.Series) -> Floats:
    """One column as floats, with NaN where a value is missing."""
    if column.dtype.kind in "mMc":
        raise ValueError(
            f"Column {column.name!r} holds {column.dtype} values. Turn them into real numbers "
            "(dates into days since some date, say) or leave the column out."
        )
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (ValueError, TypeError):
        is_text = pd.to_numeric(column.astype(object), errors="coerce").isna() & column.notna()
        row, value = next(iter(column[is_text.to_numpy()].items()))
        raise ValueError(
            f"Column {column.name!r} must be numeric, but row {row!r} holds {value!r}. "
            "Correct the value, or encode or drop the column."
        ) from None


def numeric_matrix(X: Table, *, smallest_scale: float = SMALLEST_SCALE) -> Floats:
    """Return finite float64 rows, C-ordered and read-only, copying only if it must."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        values = X
    else:
        table = as_table(X)
        if all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in table.dtypes):
            values = table.to_numpy(dtype=np.float64)
        else:
            values = np.column_stack([as_numbers(column) for _, column in table.items()])
    matrix = np.ascontiguousarray(values, dtype=np.float64).view()
    # Guards the caller's data, and means that each kernel is compiled for one array type.
    matrix.flags.writeable = False

    scale = np.maximum(matrix.max(), -matrix.min())
    if not scale <= LARGEST_VALUE:
        row, column = np.argwhere(~(np.abs(matrix) <= LARGEST_VALUE))[0]
        raise ValueError(_describe_bad_value(as_table(X), row, column, matrix[row, column]))
    if 0 < scale < smallest_scale:
        raise ValueError(
            f"The largest value is {scale:g}, too small to square. Rescale the data so that "
            f"it reaches at least {SMALLEST_SCALE:g}."
        )
    return matrix


def _describe_bad_value(table: pd.DataFrame, row: int, column: int, value: float) -> str:
    place = f"Row {table.index[[row]].tolist()[0]!r}, column {table.columns.tolist()[column]!r}"
    if np.isnan(value):
        return f"{place} is missing (NaN). Fill or drop missing values first."
    if np.isinf(value):
        return f"{place} is infinite ({value}). Correct the value or drop the row."
    return f"{place} is {value:g}, too large to square. Rescale it below {LARGEST_VALUE:g}."


def factorize(column: pd.Series, *, sort: bool = True) -> tuple[Ints, list[Any]]:
    """Each row's position among the distinct values (-1 if missing), and those values.

    >>> factorize(pd.Series(["y", None, "x"]))
    (array([ 1, -1,  0]), ['x', 'y'])
    """
    try:
        codes, levels = column.factorize(sort=sort)
    except TypeError as error:
        raise ValueError(
            f"Column {column.name!r} holds values that cannot be categories ({error}). "
            "Turn them into text or drop the column."
        ) from None
    return codes, levels.tolist()


def measurements(column: pd.Series) -> Floats:
    """A column as floats, with NaN where it is missing. Infinite and huge values are refused."""
    values = as_numbers(column)
    too_large = np.abs(values) > LARGEST_VALUE
    if too_large.any():  # raises the usual error, which names the row and the column
        numeric_matrix(pd.Series(values, column.index, name=column.name)[too_large])
    return values


def check_scale(name: Any, values: Floats) -> None:
    """Refuse to fit a column whose values are all too near zero to divide by their spread."""
    largest = np.fmax.reduce(np.abs(values))
    if 0 < largest < SMALLEST_SCALE:
        raise ValueError(
            f"Column {name!r} is too small to work with: its largest value is {largest:g}. "
            f"Rescale it so that it reaches at least {SMALLEST_SCALE:g}."
        )
