"""Turn a log of purchases into one row a customer: recency, frequency and monetary value."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from seglab.tables.names import match_names
from seglab.tables.reading import read
from seglab.tables.recipe import Recipe
from seglab.tables.sources import Source
from seglab.tables.values import ID, kind_of, read_column

MEASURES = ("recency", "frequency", "monetary")
PURCHASES = ("customer", "date", "amount", "as_of", "last_day")  # what a recipe holds of a log


def rfm(
    log: pd.DataFrame | Source, *, customer: Any, date: Any, amount: Any, as_of: Any = None
) -> pd.DataFrame:
    """Summarise a purchase log, given as a DataFrame or a file, by customer.

    `recency` is the days from the last purchase to `as_of`, `frequency` the number of distinct
    days with a purchase, and `monetary` the total amount. `as_of` defaults to the log's last
    day; rows after it do not count, so an earlier day gives the table as it stood then.

    A negative amount is a return: it lowers `monetary` but is not a purchase. A customer with
    nothing but returns has frequency 0 and no recency. `attrs["rfm"]` counts the returns.

    >>> log = pd.DataFrame({
    ...     "who": ["Ann", "Ann", "Ann", "Bo"],
    ...     "day": ["2024-01-05", "2024-01-05", "2024-01-20", "2024-01-31"],
    ...     "paid": [30.0, 20.0, -20.0, 15.0],
    ... })
    >>> rfm(log, customer="who", date="day", amount="paid")  # doctest: +NORMALIZE_WHITESPACE
         recency  frequency  monetary
    who
    Ann       26          1      30.0
    Bo         0          1      15.0
    """
    if not isinstance(log, pd.DataFrame):
        kinds = kinds_in_log({"customer": customer, "date": date, "amount": amount})
        log = read(log, Recipe(), Recipe(types=kinds), needed=kinds.__contains__)
    if log.empty:
        raise ValueError("The log is empty: it has no purchases.")
    who, when, paid = (_pick(log, name) for name in (customer, date, amount))
    when, paid = _as_kind(when, "date"), _as_kind(paid, "number")
    days = when.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    amounts = paid.to_numpy(dtype=np.float64, na_value=np.nan)
    codes, customers = pd.factorize(who, sort=True)
    for column, absent in ((who, codes < 0), (when, np.isnat(days)), (paid, ~np.isfinite(amounts))):
        if absent.any():
            raise ValueError(
                f"Column {column.name!r} has no usable value in {absent.sum():,} of {len(log):,} "
                f"rows, first at index {log.index[absent.argmax()]}. Fill them in, or leave "
                f"them out with log.dropna(subset=[{column.name!r}])."
            )

    last_day = days.max() if as_of is None else _as_day(as_of)
    ages = (last_day - days).view(np.int64)
    counted = ages >= 0
    if not counted.any():
        raise ValueError(f"as_of is {last_day}, before the log's first day, {days.min()}.")
    if not counted.all():
        codes, ages, amounts = codes[counted], ages[counted], amounts[counted]

    table = _summarise(codes, ages, amounts)
    table.index = customers.take(table.index).rename(who.name)
    table.attrs["rfm"] = {
        "as_of": str(last_day),
        "returns": int((amounts < 0).sum()),
        "rows_after_as_of": int((~counted).sum()),
    }
    decided = map(str, [who.name, when.name, paid.name, last_day, days.max()])
    purchases = dict(zip(PURCHASES, decided, strict=True))
    recipe = Recipe.of(log.attrs.get("read_table"))
    table.attrs["read_table"] = asdict(replace(recipe, purchases=purchases))
    return table


def kinds_in_log(purchases: Mapping[str, Any]) -> dict[str, str]:
    """How each of a log's three columns must be read."""
    kinds = {"customer": ID, "date": "date", "amount": "number"}
    return {str(purchases[role]): kind for role, kind in kinds.items() if role in purchases}


def rfm_again(log: pd.DataFrame, purchases: dict[str, str]) -> pd.DataFrame:
    """Summarise a log as an earlier one was. The earlier `as_of` holds until the log has grown."""
    columns = {role: purchases[role] for role in PURCHASES[:3]}
    table = rfm(log, **columns)
    has_grown = table.attrs["rfm"]["as_of"] != purchases["last_day"]
    is_done = has_grown or purchases["as_of"] == purchases["last_day"]
    return table if is_done else rfm(log, **columns, as_of=purchases["as_of"])


def _summarise(codes: np.ndarray, ages: np.ndarray, amounts: np.ndarray) -> pd.DataFrame:
    """The three measures by customer code, from each row's age in days."""
    # One sortable number for each purchase: by customer, and then the latest first.
    span = ages.max() + 1
    purchases = np.sort((codes * span + ages)[amounts >= 0])
    visits = purchases[np.diff(purchases, prepend=-1) > 0]
    monetary = np.bincount(codes, weights=amounts)
    frequency = np.bincount(visits // span, minlength=len(monetary))
    bought = frequency > 0
    recency = np.full(len(monetary), np.nan)
    recency[bought] = visits[(frequency.cumsum() - frequency)[bought]] % span

    seen = np.flatnonzero(np.bincount(codes))
    return pd.DataFrame(
        {
            "recency": recency[seen].astype(np.int64 if bought[seen].all() else np.float64),
            "frequency": frequency[seen],
            "monetary": monetary[seen],
        },
        index=seen,
    )


def _pick(log: pd.DataFrame, name: Any) -> pd.Series:
    if name is not None and name in log.index.names and name not in log.columns:
        return log.index.get_level_values(name).to_series(index=log.index)
    found = match_names([name], log.columns)
    if not found:
        raise ValueError(f"The log has no column {name!r}. It has {log.columns.tolist()}.")
    column = log[found[name]]
    if isinstance(column, pd.DataFrame):
        raise ValueError(f"More than one column is named {name!r}. Rename or drop all but one.")
    return column


def _as_kind(column: pd.Series, kind: str) -> pd.Series:
    """Read dates or numbers that are still text, by the same rules as `read_table`."""
    return column if kind_of(column) == kind else read_column(column, kind)


def _as_day(as_of: Any) -> np.datetime64:
    try:
        return (
            _as_kind(pd.Series([as_of]), "date")
            .dt.tz_localize(None)
            .dropna()
            .to_numpy()[0]
            .astype("datetime64[D]")
        )
    except (ValueError, IndexError):
        raise ValueError(f"as_of must be a date such as '2024-01-31', not {as_of!r}.") from None
