"""Put one numeric column on a scale at which distances between rows make sense.

A long tail is pulled in by a logarithm, stray extremes are capped, and the rest is divided by its
spread. Real groups also stretch a column and skew it, so each step first looks for *clumps*:
stretches of values with a nearly empty valley between them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import find_peaks

from seglab.columns.categories import FEW_ROWS, Category
from seglab.columns.checks import measurements
from seglab.fast.arrays import Floats
from seglab.tables.recipe import ReadingQuestion
from seglab.tables.values import read_column

SHAPE_ROWS = 4_000  # this many evenly spaced ranks tell the shape of any column
VALLEY_DEPTH = 8  # a valley is this many times emptier than the clumps on both sides
MOST_STRETCH = 10  # how far scaling by the clumps' spread may magnify a column
HEAP_SHARE = 0.1  # a column is discrete once one value holds this share of the rows
MOSTLY = 0.75  # and is scaled down once one value holds more than this


@dataclass(frozen=True)
class Number:
    """How a column of numbers or dates is scaled: log, cap, subtract `center`, divide by `spread`.

    >>> age = Number("age", log_unit=None, low=0, high=100, center=40, spread=10)
    >>> age.values(pd.Series([30, 60, None])).tolist()
    [-1.0, 2.0, nan]
    """

    name: str
    log_unit: float | None  # x becomes log(1 + x / log_unit), mirrored for negative x
    low: float
    high: float
    center: float
    spread: float
    bins: tuple[float, ...] = ()  # for a discrete column: where latent classes cut its values
    is_date: bool = False
    order: tuple[str, ...] = ()  # for a rating in words: its steps, which count from 1

    def numbers(self, column: pd.Series) -> Floats:
        """The column in its own units, with NaN for a missing value."""
        if self.order:
            return Category(self.name, self.order).values(column) + 1
        return finite_numbers(column, self.is_date)

    def values(self, column: pd.Series) -> Floats:
        """The column on its new scale, not yet capped."""
        return (_logged(self.numbers(column), self.log_unit) - self.center) / self.spread

    @property
    def caps(self) -> tuple[float, float]:
        """`low` and `high` on the new scale."""
        return (self.low - self.center) / self.spread, (self.high - self.center) / self.spread


def finite_numbers(column: pd.Series, is_date: bool = False) -> Floats:
    """A column as floats with NaN for missing values; dates as days since 1970."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    try:
        if is_date and column.dtype.kind != "M":
            column = read_column(column, "date")
        elif column.dtype.kind in "OU" and not is_date:
            column = read_column(column, "number")
    except ReadingQuestion as question:
        holds = question.problem.removeprefix(f"Row {question.row}, column {question.column!r} ")
        raise ValueError(
            f"Column {column.name!r} must be {'dates' if is_date else 'numeric'}, but row "
            f"{question.row!r} {holds}. Correct the value, or leave the column out."
        ) from None
    if is_date:
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    return measurements(column)


def choose_scale(
    numbers: ArrayLike, log: bool | None = None, *, are_ranks: bool = False
) -> tuple[Number, str]:
    """Scale numbers that are not all equal, and say how. `log=None` leaves that to their shape.

    Ranks are evenly spaced by definition, so their shape shows neither a tail nor clumps.

    >>> choose_scale(np.geomspace(1, 1000, 50))[1]
    'logged because of its long tail, then standardised'
    """
    every = np.sort(np.asarray(numbers, dtype=np.float64))
    ordered = every[np.linspace(0, len(every) - 1, min(len(every), SHAPE_ROWS)).astype(int)]
    # With zeros about, a small unit would open a gap between them and the rest.
    sizes = np.abs(ordered[ordered != 0])
    rank = int((0.02 if ordered[0] > 0 else 0.5) * len(sizes))
    # An average of several, since it is saved and must be nobody's own value.
    unit = float(np.sort(sizes)[max(0, rank - FEW_ROWS // 2) :][:FEW_ROWS].mean())
    use_log = not are_ranks and _log_helps(ordered, unit) if log is None else log
    log_unit = unit if use_log else None

    low, high = _fences(_logged(ordered, log_unit))
    shape = _logged(ordered, log_unit).clip(low, high)
    unit_shape = (shape - low) / (high - low)  # squares of the values themselves may underflow
    heap = _heap_share(shape)
    cuts = clump_cuts(unit_shape) if heap <= MOSTLY and not are_ranks else np.empty(0)
    if len(cuts):
        spread = max(_spread_within(unit_shape, cuts), unit_shape.std() / MOST_STRETCH)
        how = f"scaled by the spread within its {len(cuts) + 1} clumps"
    elif heap > MOSTLY:
        # Like a rare yes/no item, it should weigh less the rarer the exceptions are.
        spread = unit_shape.std() / np.sqrt((1 - heap) / (1 - MOSTLY))
        how = "scaled down because most rows share one value"
    else:
        spread, how = unit_shape.std(), "standardised"
    center, spread = shape.mean(), spread * (high - low)
    bins = _bins((shape - center) / spread) if heap >= HEAP_SHARE and not len(cuts) else ()
    scale = Number("", log_unit, low, high, float(center), float(spread), bins)

    steps = []
    if use_log:
        steps.append("logged as asked" if log else "logged because of its long tail")
    logged = _logged(every, log_unit)
    if n_capped := int(((logged < low) | (logged > high)).sum()):
        steps.append(f"{n_capped:,} extreme value{'s' * (n_capped > 1)} capped")
    return scale, ", ".join([*steps, f"then {how}" if steps else how])


def clump_cuts(ordered: Floats) -> Floats:
    """The valleys between the clumps of a sorted column. One heaped value is not a clump.

    >>> clump_cuts(np.r_[np.linspace(0, 1, 50), np.linspace(9, 10, 50)]).round().tolist()
    [5.0]
    """
    distinct, counts = np.unique(ordered, return_counts=True)
    if len(distinct) <= 11:  # ratings and small counts
        return np.empty(0)
    # Round prices and other favourite values would each pass for a clump, so level them.
    counts = counts.clip(max=2 * int(np.median(counts)))
    ordered = distinct.repeat(counts)
    # The width that a fixed number of neighbouring rows takes up is large in a valley.
    window = max(10, len(ordered) // 50)
    smooth = spread_ties(ordered)
    widths = smooth[window:] - smooth[:-window]
    valleys, _ = find_peaks(np.log(widths.clip(1e-300)), prominence=np.log(VALLEY_DEPTH))
    below = [start + np.diff(ordered[start : start + window + 1]).argmax() for start in valleys]
    return np.unique([(ordered[row] + ordered[row + 1]) / 2 for row in below])


def spread_ties(ordered: Floats) -> Floats:
    """Sorted values with each run of equals spread evenly, as if they had not been rounded."""
    distinct, counts = np.unique(ordered, return_counts=True)
    edges = np.r_[distinct[0], (distinct[1:] + distinct[:-1]) / 2, distinct[-1]]
    return np.interp(np.arange(len(ordered)) + 0.5, np.r_[0, counts.cumsum()], edges)


def _log_helps(ordered: Floats, unit: float) -> bool:
    """Whether the column has a long right tail that separate groups do not account for."""
    low, high = _fences(ordered)
    ordered = ordered.clip(low, high)
    plain = (ordered - low) / (high - low)
    skew = np.mean((plain - plain.mean()) ** 3) / plain.std() ** 3
    # Amounts are rarely negative, so there it takes more to believe in a multiplicative scale.
    is_skewed = skew >= (1 if ordered[0] >= 0 else 2)
    cuts = clump_cuts(plain)
    if not len(cuts):
        return is_skewed
    # Under which scale are the same clumps tighter? The slope of the log makes the two comparable.
    slope = np.exp(-np.log(unit + np.abs(ordered)).mean())
    logged = _spread_within(_logged(ordered, unit), _logged(low + cuts * (high - low), unit))
    return ordered[0] >= 0 and logged / slope < 0.95 * _spread_within(plain, cuts) * (high - low)


def _logged(numbers: Floats, unit: float | None) -> Floats:
    return numbers if unit is None else np.copysign(np.log1p(np.abs(numbers) / unit), numbers)


def _fences(ordered: Floats) -> tuple[float, float]:
    """Limits well clear of all but a handful of rows: too few to deserve a segment."""
    handful = min(max(4, len(ordered) // 100), len(ordered) // 8)
    low, high = ordered[handful], ordered[-1 - handful]
    if low == high:
        low, high = ordered[0], ordered[-1]
    return float(low - (high - low) / 3), float(high + (high - low) / 3)


def _spread_within(values: Floats, cuts: Floats) -> float:
    clump = np.searchsorted(cuts, values)
    means = np.bincount(clump, values) / np.bincount(clump).clip(1)
    return float((values - means[clump]).std())


def _heap_share(values: Floats) -> float:
    """The share of the rows that hold the commonest value, if more than two do."""
    most = np.unique(values, return_counts=True)[1].max()
    return float(most / len(values)) if most > 2 else 0.0


def _bins(ordered: Floats) -> tuple[float, ...]:
    """Up to five cuts at even ranks, each halfway between two values."""
    distinct = np.unique(ordered)
    marks = np.searchsorted(distinct, ordered[np.arange(1, 6) * len(ordered) // 6])
    below = np.unique(marks.clip(max=len(distinct) - 2))
    return tuple(((distinct[below] + distinct[below + 1]) / 2).tolist())
