"""Read dates in any common spelling. The order of their parts is decided for a whole column."""

import re
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.recipe import Choices, Recipe
from seglab.tables.text import Doubt, matches

# How each month begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = [
    *("jan|jän|ene|gen", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mag|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov"),
    "dec|dez|déc|dic",
]
MONTH = f"(?:{'|'.join(MONTHS)})[a-zäéû]*"
GAP = r"(?:st|nd|rd|th)?(?:[-/.年月]|[.,]? )"
PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<first>[0-9]{{1,4}}|{MONTH})(?P<second>{GAP}[0-9]{{1,2}}{GAP}|{GAP}?{MONTH}{GAP}?)"
    r"(?P<third>[0-9]{4}|[0-9]{1,2})日?"
    r"(?:(?:[T:]|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))?"
    "[ \u202f]?(?P<half>[ap]m)? ?(?:Z|UTC|[a-z]{2,3}T)?"
    r"(?:(?P<zone>[-+][0-9]{1,2}?):?(?P<zone_minutes>[0-9]{2})?)?)?$"
)
VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$|^\d\d?\D\d+\D\d$"  # 1.2.10 and 1-2-3 are no dates
TIMESTAMP = pa.timestamp("us")
ORDERS: Choices = {
    "the day is first": {"dayfirst": True},
    "the month is first": {"dayfirst": False},
}
SURELY_OLD = 69  # from here on, POSIX takes a two-digit year to be of the 1900s


def looks_like_date(value: str) -> bool:
    """Whether `value` has the shape of a date.

    >>> looks_like_date("31 Jan 2024"), looks_like_date("1.234.567"), looks_like_date("1.2.10")
    (True, False, False)
    """
    return bool(re.match(PARTS, value)) and not re.search(VERSION, value)


def spelling(value: str) -> str:
    """A date without its digits, which is the same for all that one program wrote."""
    return re.sub("[0-9]+", "0", value.upper().replace("PM", "AM"))


def proven_orders(values: Iterable[str]) -> set[tuple[str, bool]]:
    """The spelling of each date that can be read in one way only, and whether its day is first.

    >>> proven_orders(["31/01/2024", "01/02/2024"])
    {('0/0/0', True)}
    """
    found = (re.match(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.][0-9]{4}.*", value) for value in values)
    pairs = [(spelling(m[0]), int(m[1]) > 12, int(m[2]) > 12) for m in found if m]
    return {(written, first) for written, first, second in pairs if first != second}


def formatted_dates(values: pa.Array, form: str) -> pa.Array:
    """Read dates in a given `strptime` format."""
    dates = pd.to_datetime(values.to_pandas(), format=form, errors="coerce", utc=True)
    failed = dates.isna().to_numpy() & np.asarray(values.is_valid())
    if failed.any():
        raise Doubt(failed, f"which is not a date of the form {form}", {})
    return pa.array(dates.dt.tz_localize(None).dt.as_unit("us"), TIMESTAMP)


def numbers_as_dates(numbers: pa.Array, *, is_said: bool) -> pa.Array | None:
    """Read 20240131 as a date; if the column `is_said` to hold dates, 45322 and Unix times too."""
    low, high = (end.as_py() for end in pc.min_max(numbers).values())
    if low is None or not (is_said or low >= 1900_01_01 and high <= 2100_12_31):
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    if low >= 1900_01_01 and high <= 2100_12_31 and not np.any(values % 1 > 0):
        dates = _calendar(values // 10_000, values // 100 % 100, values % 100)
        # Few eight-digit numbers are dates, so ten that are, from two months, are no accident.
        is_proven = high - low > 31 and len(pc.unique(numbers)) >= 10
        all_exist = np.isnat(dates).sum() == numbers.null_count
        return pa.array(dates) if all_exist and (is_said or is_proven) else None
    if is_said and low >= 3_000 and high <= 80_000:
        values = np.round((values - 25_569) * 86_400) * 1_000  # Excel's day 25,569 is 1970-01-01
    elif is_said and low >= 1e8 and high <= 4e9:
        values = values * 1_000
    elif not (is_said and low >= 1e11 and high <= 4e12):
        return None
    return pa.array(values.astype("datetime64[ms]")).cast(TIMESTAMP)


class WrittenDates:
    """Text values, examined as dates. `valid` says which ones are."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values
        parts = pc.extract_regex(values, PARTS).flatten()
        first, second, third, hour, minute, seconds, half, zone, zone_minutes = parts
        self.parts = one, two, three = _number(first), _number(second), _number(third)
        self.year_first = matches(first, "[0-9]{3}")
        self.short_year = ~self.year_first & matches(third, "^..$")
        self.in_words = matches(first, "^[^0-9]"), ~matches(second, "[0-9]")

        hours = _number(hour)
        hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "[pP]"), hours)
        self.clock = hours * 3600 + _number(minute) * 60 + _number(seconds)
        east = np.where(matches(zone, "-"), -1, 1)
        self.has_zone = matches(values, r"(?i):.*(Z|UTC|GMT|[-+][0-9:]+)$")
        self.zone = east * (_number(zone) * 3600 + _number(zone_minutes) * 60)
        self.readings = {
            order: self._days(order, three + 2000 * self.short_year) for order in (0, 1)
        }
        exists = ~np.isnat(self.readings[True]) | ~np.isnat(self.readings[False])
        self.valid = exists & (hours < 25) & ~matches(values, VERSION)

    def _days(self, dayfirst: int, years: np.ndarray) -> NDArray[np.datetime64]:
        """Where the spelling itself shows the order, `dayfirst` makes no difference."""
        (one, two, three), (month_leads, month_follows) = self.parts, self.in_words
        day_leads = month_follows | (bool(dayfirst) & ~month_leads)
        day, month = np.where(day_leads, (one, two), (two, one))
        return _calendar(*np.where(self.year_first, (one, two, three), (years, month, day)))

    def read(self, name: str, found: Recipe, usual: Recipe) -> pa.Array:
        """The dates. `found` has what was passed and gains what was decided; `usual` fills in."""
        one, two, three = self.parts
        short = self.short_year & self.valid
        # 24-01-31 may be 2024 or 2031, but a table has more different days than years.
        if found.dayfirst is None and len(set(one[short])) < len(set(three[short])):
            could_lead = ~np.isnat(_calendar(one + 2000, two, three)) & (one <= 31)
            if usual.dayfirst is None and could_lead[short].all() and not np.any(self.in_words):
                form = "%y{0}%m{0}%d".format(*re.findall(r"\D", str(self.values[short.argmax()])))
                choices = {**ORDERS, "the year is first": {"types": {name: form}}}
                raise Doubt(short, "whose year may come first", choices)
        differ = self.valid & (self.readings[True] != self.readings[False])
        if differ.any():
            found.dayfirst = self._order(differ, found.dayfirst, usual.dayfirst)

        ahead = short & (three > date.today().year % 100)
        old = set(three[ahead & (three >= SURELY_OLD)])
        is_past = len(old) > 1 or old == set(three[ahead])  # 12/31/99 alone may stand for "never"
        century = 1900 if is_past else found.century or usual.century
        if ahead.any() and not century:
            choices = {"it is past": {"century": 1900}, "it is to come": {"century": 2000}}
            raise Doubt(ahead, "which may be in either century", choices)
        years = three + np.where(ahead, century or 0, 2000 * short)
        clock = self.clock
        if len(set(self.zone[self.has_zone])) > 1:
            clock = clock - self.zone
            found.notes.append(f"Column {name!r} has several time zones, so it was put in UTC.")
        days = self._days(bool(found.dayfirst), years)
        return pa.array(days + np.round(clock * 1e6).astype("timedelta64[us]"))

    def _order(self, differ: NDArray[np.bool_], given: bool | None, usual: bool | None) -> bool:
        fails = {order: self.valid & np.isnat(dates) for order, dates in self.readings.items()}
        if given is not None:
            dayfirst = given
        elif fails[True].any() or fails[False].any():
            dayfirst = bool(fails[True].sum() <= fails[False].sum())
        elif usual is not None:
            dayfirst = usual
        elif matches(self.values, r"^[0-9]+\.")[differ].all():
            dayfirst = True  # nobody puts the month first in 01.02.2024
        else:
            raise Doubt(differ, "which may have the day or the month first", ORDERS)
        if fails[dayfirst].any():
            leader = "day" if dayfirst else "month"
            reason = f"others have the {leader} first" if given is None else f"dayfirst={given}"
            raise Doubt(fails[dayfirst], f"but {reason}. Use one order", {})
        return dayfirst


def _number(parts: pa.Array) -> NDArray[np.float64]:
    """A part of a date as a number: months by name too, and 0 where the part is absent."""

    def value(part: str) -> float:
        if digits := re.search(r"[0-9]+(\.[0-9]+)?", part):
            return float(digits[0])
        return next((n for n, start in enumerate(MONTHS, 1) if re.search(start, part, re.I)), 0)

    encoded = parts.fill_null("").dictionary_encode()
    numbers = np.array(list(map(value, encoded.dictionary.to_pylist())), dtype=np.float64)
    return numbers[np.asarray(encoded.indices)]


def _calendar(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> NDArray[np.datetime64]:
    """Dates from their parts, with NaT where there is no such day."""
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = start + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1000) & (month >= 1) & (month <= 12) & (dates.astype(start.dtype) == start)
    return np.where(exists, dates, np.datetime64("NaT", "D")).astype("datetime64[us]")
