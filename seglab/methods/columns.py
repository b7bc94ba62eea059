"""One column of a mixed table, gaps and all, as Gower distance and latent classes read it."""

from typing import Any

import numpy as np
import pandas as pd

from seglab.fast.arrays import Floats, Ints
from seglab.methods.validation import LARGEST_VALUE, SMALLEST_SCALE, as_numbers, numeric_matrix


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
