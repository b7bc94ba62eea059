"""Checks of an estimator's settings, weights and new data. Each error names what is at fault."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from seglab.columns.checks import Table, as_table, numeric_matrix
from seglab.fast.arrays import Floats
from seglab.fast.threads import spans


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
