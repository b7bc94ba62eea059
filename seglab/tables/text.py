"""Tidy text cells: stray spaces, markers of missing values, and one label spelled two ways."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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
PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")


def label_key(label: str) -> str:
    """What is left of a label without its letter case, spacing and typography.

    >>> label_key(" Self-Employed. ") == label_key("self–employed")
    True
    """
    plain = unicodedata.normalize("NFKC", label).translate(PLAIN_PUNCTUATION).casefold()
    return re.sub(r"(?<=[^\W\d])\.$", "", " ".join(plain.split()))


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


def commonest_spellings(labels: list[str | None], counts: NDArray[np.int64]) -> dict[str, str]:
    """Map each rarer spelling of a label to its commonest.

    >>> commonest_spellings(["north", "North", "South"], np.array([1, 9, 5]))
    {'north': 'North'}
    """
    totals: dict[str, int] = {}
    for label, count in zip(labels, counts, strict=True):
        if label is not None:
            totals[label] = totals.get(label, 0) + count
    winners: dict[str, str] = {}
    ranked = sorted(totals, key=lambda label: (-totals[label], label))
    spellings = {label: winners.setdefault(label_key(label), label) for label in ranked}
    return {label: winner for label, winner in spellings.items() if label != winner}


class BadValue(ValueError):
    """One value that cannot be read; whoever knows its row and column adds them."""

    def __init__(self, values: pa.Array, at_fault: NDArray[np.bool_], problem: str) -> None:
        self.position = int(np.argmax(at_fault))
        super().__init__(f"{values[self.position].as_py()!r}, {problem}")
