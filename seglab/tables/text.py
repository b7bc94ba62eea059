"""Tidy text cells: stray spaces, invisible characters and markers of missing values."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.recipe import Choices

# These mean "missing" anywhere.
MISSING = [
    *("", "NULL", "null", "NaN", "nan", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
]
# These do so only among numbers or dates: as text, "NA" may be a region and "None" an answer.
MISSING_VALUES = [
    *MISSING,
    *("NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NaT", "None", "Null", "NAN", "(blank)"),
    *("-", "--", "–", "—", ".", "?", "unknown", "Unknown", "UNKNOWN", "missing", "Missing"),
    "0000-00-00",
]


def tidy(values: pa.Array) -> pa.Array:
    """Trim spaces, drop invisible characters and Excel's guards, and store accents in one way."""
    # Invisible characters, no-break spaces, and accents or Korean letters stored in parts.
    odd = matches(values, r"[\x00\xa0\x{200b}\x{feff}\p{M}\x{1100}-\x{11ff}]")
    if odd.any():
        invisible = re.compile("[\0\u200b\ufeff]")
        cleaned = [
            unicodedata.normalize("NFC", invisible.sub("", value)).replace("\xa0", " ")
            for value in values.filter(odd).to_pylist()
        ]
        values = pc.replace_with_mask(values, odd, pa.array(cleaned, pa.string()))
    values = pc.utf8_trim_whitespace(values)
    # Exports write ="007" to stop Excel from dropping the zeros.
    if pc.starts_with(values, '="').true_count:
        values = pc.replace_substring_regex(values, r'^="([^"]*)"$', r"\1")
    return values


def matches(values: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which values contain the regular expression `pattern`."""
    return np.asarray(pc.match_substring_regex(values, pattern).fill_null(False))


def blank(values: pa.Array, markers: list[str]) -> pa.Array:
    """Make each of `markers` a null."""
    is_marker = pc.is_in(values, pa.array(markers, pa.string()))
    return pc.if_else(is_marker, None, values) if is_marker.true_count else values


def spread(items: Any, most: int) -> Any:
    """Up to `most` items of an array, from all over it."""
    if len(items) <= most:
        return items
    # Steps of the golden ratio spread evenly and fall in with no cycle in the data.
    return items.take((np.arange(most) * 0.618034 % 1 * len(items)).astype(int))


class Doubt(Exception):
    """The makings of a question about one value. Whoever knows its row and column adds them."""

    def __init__(self, at_fault: NDArray[np.bool_], problem: str, choices: Choices) -> None:
        self.position, self.problem, self.choices = int(np.argmax(at_fault)), problem, choices
