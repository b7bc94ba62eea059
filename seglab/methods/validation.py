"""Checks that run before any kernel. Each error names the column, row or value at fault."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array

from seglab.fast.arrays import Floats
from seglab.fast.threads import spans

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


def count_distinct(X: Floats, weights: Floats, enough: int) -> int:
    """Count the distinct rows that have weight, but stop at `enough`."""
    found: set[bytes] = set()
    for rows in spans(len(X), max(4 * enough, len(X) // 500)):
        block = X[rows][weights[rows] > 0] + 0.0  # -0.0 becomes 0.0
        found.update(block.view(f"V{block.itemsize * X.shape[1]}").ravel().tolist())
        if len(found) >= enough:
            return enough
    return len(found)


def remember_columns(model: Any, X: Table | None, n_columns: int) -> None:
    """Note on `model` which columns it is fitted on, for `match_columns`."""
    model.n_features_in_ = n_columns
    model.columns_ = X.columns if isinstance(X, pd.DataFrame) else None
    vars(model).pop("feature_names_in_", None)
    if model.columns_ is not None and all(isinstance(name, str) for name in model.columns_):
        model.feature_names_in_ = model.columns_.to_numpy(dtype=object)


def match_columns(model: Any, X: Table) -> Table:
    """Pick the fitted columns out of new data: by name for DataFrames, otherwise by position."""
    name = type(model).__name__
    if not hasattr(model, "n_features_in_"):
        raise NotFittedError(f"This {name} is not fitted yet. Call fit first.")
    if isinstance(X, pd.DataFrame) and model.columns_ is not None:
        missing = [column for column in model.columns_ if column not in X.columns]
        if missing:
            raise ValueError(f"The data lacks {missing}, which this {name} was fitted on.")
        return X if X.columns.equals(model.columns_) else X[model.columns_]
    if not (type(X) is np.ndarray and X.ndim == 2):
        X = as_table(X)
    if np.shape(X)[1] != model.n_features_in_:
        raise ValueError(
            f"X has {np.shape(X)[1]} features, but {name} is expecting {model.n_features_in_} "
            "features as input."
        )
    return X


def matched_matrix(model: Any, X: Table) -> Floats:
    """New data as numbers, with its columns in the order that `model` was fitted on."""
    return numeric_matrix(match_columns(model, X), smallest_scale=0)  # the model sets the scale


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    """One finite, non-negative weight a row, as a fresh array; ones by default."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows.")
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if bad.size:
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights


def random_generator(random_state: Any) -> np.random.Generator:
    """The source of random numbers that a `random_state` setting stands for."""
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be a whole number from 0 up, or None, not {random_state!r}."
        ) from None


def check_count(name: str, value: Any, *, at_least: int = 1) -> int:
    """Return a setting that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, int | Integral) or value < at_least:
        raise ValueError(f"{name} must be a whole number of at least {at_least}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, *, low: float = 0, high: float = np.inf) -> float:
    """Return a setting that must be a finite number from `low` to `high`."""
    if not isinstance(value, float | Real) or not low <= float(value) <= high or value == np.inf:
        bounds = f"of at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a number {bounds}, not {value!r}.")
    return float(value)


def check_positive(name: str, value: Any, *, high: float = np.inf) -> float:
    """Return a setting that must be a number above zero."""
    if check_number(name, value, high=high) == 0:
        raise ValueError(f"{name} must be above 0.")
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
