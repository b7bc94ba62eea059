"""Read dates in any common spelling. Day and month order is decided for a whole column."""

import re
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.columns import MEASURE_WORDS, has_code_name, name_words
from seglab.tables.text import BadValue, matches

# How each month begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = [
    *("jan|jän|ene|gen", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mag|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov"),
    "dec|dez|déc|dic",
]
MONTH = f"(?:{'|'.join(MONTHS)})[a-zäéû]*"
PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<first>[0-9]{{1,4}}|{MONTH})(?:st|nd|rd|th)?(?P<mark>[-/.年]|\.? )"
    rf"(?P<second>[0-9]{{1,2}}|{MONTH})(?:st|nd|rd|th)?(?:[-/.月]|[.,]? )"
    r"(?P<third>[0-9]{4}|[0-9]{1,2})日?"
    r"(?:(?:T|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT|[-+][0-9]{2}:?(?:[0-9]{2})?)?)?$"
)
DATE_WORDS = {"date", "dt", "datum", "dob", "birthdate", "birthday", "datetime", "timestamp"}
TIMESTAMP = pa.timestamp("us")


def looks_like_date(value: str) -> bool:
    """Whether `value` has the shape of a date.

    >>> looks_like_date("31 Jan 2024"), looks_like_date("1.234.567")
    (True, False)
    """
    return re.match(PARTS, value) is not None


def evident_dayfirst(values: Iterable[str]) -> bool | None:
    """The order that some of `values` prove and none contradicts."""
    found = (re.match(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.][0-9]{2}", value) for value in values)
    pairs = [(int(match[1]), int(match[2])) for match in found if match]
    proven = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return proven.pop() if len(proven) == 1 else None


def iso_dates(cells: pa.Array) -> pa.Array | None:
    """The quick way, for dates like 2024-01-31 09:30. None if any cell is written otherwise."""
    try:
        return cells.cast(TIMESTAMP)
    except pa.ArrowInvalid:
        return None


def formatted_dates(values: pa.Array, spelling: str) -> pa.Array:
    """Read dates in a given `strptime` format."""
    dates = pd.to_datetime(values.to_pandas(), format=spelling, errors="coerce")
    failed = dates.isna().to_numpy() & np.asarray(values.is_valid())
    if failed.any():
        raise BadValue(values, failed, f"which is not a date of the form {spelling}")
    return pa.array(dates.dt.tz_localize(None), TIMESTAMP)


def numbers_as_dates(numbers: pa.Array, name: object, *, certain: bool = False) -> pa.Array | None:
    """Read 20240131 as a date; in a column of dates, Excel's 45322 and Unix times too."""
    low, high = (end.as_py() for end in pc.min_max(numbers).values())
    words = name_words(name)
    if low is None or not certain and (has_code_name(name) or MEASURE_WORDS.intersection(words)):
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    if low >= 1900_01_01 and high <= 2100_12_31 and not np.any(values % 1 > 0):
        dates = _calendar(values // 10_000, values // 100 % 100, values % 100)
        return pa.array(dates) if np.isnat(dates).sum() == numbers.null_count else None
    # "Paid to date" is an amount.
    if not (certain or DATE_WORDS.intersection(words) and "to" not in words[:-1]):
        return None
    if low >= 3_000 and high <= 80_000:
        milliseconds = np.round((values - 25_569) * 86_400) * 1_000  # day 25,569 is 1970-01-01
    elif low >= 1e8 and high <= 4e9:
        milliseconds = values * 1_000
    elif low >= 1e11 and high <= 4e12:
        milliseconds = values
    else:
        return None
    return pa.array(milliseconds.astype("datetime64[ms]")).cast(TIMESTAMP)


class WrittenDates:
    """Distinct text values, examined as dates. `valid` says which ones are."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values
        parts = pc.extract_regex(values, PARTS).flatten()
        first, self.mark, second, third, hour, minute, seconds, half = parts
        one, two, three = _number(first), _number(second), _number(third)
        year_first = one > 31
        self.short_year = ~year_first & (three < 100) & ~matches(second, "[^0-9]")
        self.as_year_first = _calendar(_full_year(one), two, three)

        # Where the spelling itself shows the order, both readings are the same.
        day_first = _calendar(_full_year(three), two, one)
        month_first = _calendar(_full_year(three), one, two)
        shown = [year_first, matches(first, "[^0-9]"), matches(second, "[^0-9]")]
        as_shown = [self.as_year_first, month_first, day_first]
        self.readings = {
            True: np.select(shown, as_shown, day_first),
            False: np.select(shown, as_shown, month_first),
        }

        hours = _number(hour)
        hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "[pP]"), hours)
        clock = hours * 3600 + _number(minute) * 60 + _number(seconds)
        self.time = np.round(clock * 1e6).astype("timedelta64[us]")
        exists = ~np.isnat(self.readings[True]) | ~np.isnat(self.readings[False])
        has_year = year_first | matches(third, "..")  # 1.2.3 is a version
        self.valid = exists & has_year & (hours < 25)

    def parse(self, given: bool | None, likely: bool | None) -> tuple[pa.Array, bool | None]:
        """Return the dates and whether days come first: as `given`, as evident, or as `likely`."""
        differ = self.valid & (self.readings[True] != self.readings[False])
        dayfirst = self._order(differ, given, likely) if differ.any() else None
        dates = self.readings[bool(dayfirst)]
        if given is None and self.short_year.any():
            self._check_year_is_last(dates)
        return pa.array(dates + self.time), dayfirst

    def _order(self, differ: NDArray[np.bool_], given: bool | None, likely: bool | None) -> bool:
        fails = {order: self.valid & np.isnat(dates) for order, dates in self.readings.items()}
        if given is not None:
            dayfirst = given
        elif fails[True].any() or fails[False].any():
            dayfirst = bool(fails[True].sum() <= fails[False].sum())
        elif likely is not None:
            dayfirst = likely
        elif matches(self.mark, r"\.")[differ].all():
            dayfirst = True  # nobody puts the month first in 01.02.2024
        else:
            problem = "which may have the day or the month first. Pass dayfirst=True or False"
            raise BadValue(self.values, differ, problem)
        if fails[dayfirst].any():
            leader = "day" if dayfirst else "month"
            reason = f"others have the {leader} first" if given is None else f"dayfirst={given}"
            raise BadValue(self.values, fails[dayfirst], f"but {reason}. Use one order")
        return dayfirst

    def _check_year_is_last(self, dates: NDArray[np.datetime64]) -> None:
        """24-01-31 is 2024 or 2031. Days mistaken for years spread the dates over decades."""
        usual, other = (
            dates[self.short_year & self.valid],
            self.as_year_first[self.short_year & self.valid],
        )
        if (
            len(usual)
            and not np.isnat(other).any()
            and np.ptp(other.view("i8")) * 2 < np.ptp(usual.view("i8"))
        ):
            problem = "whose year may come first. Pass dayfirst=, or '%y-%m-%d' in types="
            raise BadValue(self.values, self.short_year, problem)


def _number(parts: pa.Array) -> NDArray[np.float64]:
    """A part of a date as a number: months by name too, and 0 where the part is absent."""
    encoded = parts.fill_null("").dictionary_encode()
    numbers = [
        next(month for month, start in enumerate(MONTHS, 1) if re.match(start, part, re.I))
        if part[:1].isalpha()
        else float(part or 0)
        for part in encoded.dictionary.to_pylist()
    ]
    return np.array(numbers, dtype=np.float64)[np.asarray(encoded.indices)]


def _full_year(year: NDArray[np.float64]) -> NDArray[np.float64]:
    """Two digits mean the latest such year that is at most ten years ahead."""
    latest = date.today().year + 10
    return np.where(year < 100, latest - (latest - year) % 100, year)


def _calendar(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> NDArray[np.datetime64]:
    """Dates from their parts, with NaT where there is no such day."""
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = start + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1000) & (month >= 1) & (month <= 12) & (dates.astype(start.dtype) == start)
    return np.where(exists, dates, np.datetime64("NaT", "D")).astype("datetime64[us]")
