"""Read numbers as people write them: 1,234.50 or 1.234,50, (12.00), $5, 7 €, 12%."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables.text import BadValue, matches

CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿₱₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?)"
)
# Splits the digits from the signs, brackets and units around them.
PARTS = re.compile(
    rf"^(?P<before>[-−–+(]? *{CURRENCY}? *[-−–+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?|(?i:inf(?:inity)?))"
    rf"(?P<after>[-)]? ?(?:{CURRENCY}|%)?\)?)$"
)
ACCOUNTING_ZERO = rf"^(?:{CURRENCY} *-|- *{CURRENCY})$"
OTHER_MARK = {".": ",", ",": "."}
LARGEST_EXACT = 2**53


def _digits_pattern(decimal: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[decimal]}'’ ][0-9]{{3}})+"
    if decimal == ".":
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # the Indian 12,34,567
    fraction = rf"(?:[{decimal}][0-9]*)?"
    return rf"^(?:(?:{grouped}){fraction}|[0-9]*{fraction}(?:[eE][-+]?[0-9]+)?|(?i:inf(?:inity)?))$"


DIGITS = {mark: re.compile(_digits_pattern(mark)) for mark in OTHER_MARK}


def possible_marks(value: str) -> str:
    """The decimal marks under which `value` is a number.

    >>> [possible_marks(value) for value in ["1,5 €", "1,500", "1,500.0", "1st"]]
    [',', '.,', '.', '']
    """
    if value.isdecimal():
        return ".,"
    parts = PARTS.match(unicodedata.normalize("NFKC", value))
    return "".join(mark for mark in DIGITS if parts and DIGITS[mark].match(parts["digits"]))


def evident_mark(values: list[str]) -> str | None:
    """The decimal mark that a column of numbers proves, if it proves one.

    >>> evident_mark(["1.250", "3.5"]), evident_mark(["1.250", "980"]), evident_mark(["1.250"])
    ('.', ',', None)
    """
    marks = {possible_marks(value) for value in values}
    proven = marks - {".,"}
    if not proven and any(re.fullmatch(r"[^.,]*[0-9]{3}[^.,]*", value) for value in values):
        # Whatever writes 980 without decimals would not write 1.25 as 1.250.
        padded = (re.search(r"([.,])[0-9]{2}0(?![0-9])", value) for value in values)
        proven = {OTHER_MARK[match[1]] for match in padded if match}
    return proven.pop() if proven in ({"."}, {","}) else None


def plain_numbers(cells: pa.Array, decimal: str | None) -> pa.Array | None:
    """The quick way, for bare digits with at most a `decimal` mark. None if any cell is more."""
    try:
        if decimal is None:
            numbers = cells.cast(pa.int64())
            # Padding with zeros marks a code, and takes a closer look.
            zeros = pc.and_(pc.starts_with(cells, "0"), pc.not_equal(numbers, 0))
            return None if zeros.true_count else numbers
        if decimal == ",":
            # Swapping the marks byte for byte is many times quicker than replacing substrings.
            validity, offsets, characters = cells.buffers()
            swapped = pa.py_buffer(bytes(characters).translate(bytes.maketrans(b",.", b".,")))
            buffers = [validity, offsets, swapped]
            cells = pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


class WrittenNumbers:
    """Distinct text values, examined as numbers. `valid` says which ones are."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values
        plain = pc.replace_substring_regex(pc.utf8_normalize(values, "NFKC"), ACCOUNTING_ZERO, "0")
        parts = pc.extract_regex(plain, PARTS.pattern)
        self.before, self.digits, self.after = parts.flatten()
        self.fits = {mark: matches(self.digits, DIGITS[mark].pattern) for mark in DIGITS}
        self.valid = self.fits["."] | self.fits[","]

    def parse(self, given: str | None, likely: str | None) -> tuple[pa.Array, str | None]:
        """Return the numbers and their decimal mark: the `given`, the evident or the `likely`."""
        mark = self._decimal_mark(given, likely)
        digits = self.digits
        for separator in OTHER_MARK[mark or "."] + "'’ ":
            digits = pc.replace_substring(digits, separator, "")
        digits = pc.replace_substring(digits, ",", ".")
        around = pc.binary_join_element_wise(self.before, self.after, "")
        percent = matches(around, "%")
        if percent.any() or len(pc.unique(around)) > 1:
            self._check_units(around, percent, matches(digits, "[1-9]"))
        if percent.any():
            # Shifting the exponent gives exactly the number that 0.07 would have been read as.
            digits = pc.replace_substring_regex(digits, "^([0-9.]+)$", r"\1e-2")
        negative = matches(around, r"[-−–]|\(.*\)")
        numbers = digits.cast(pa.float64())
        return pc.if_else(negative, pc.negate(numbers), numbers), mark

    def _decimal_mark(self, given: str | None, likely: str | None) -> str | None:
        marked = matches(self.digits, "[.,]")
        if not marked.any():
            return None
        only = {mark: self.fits[mark] & ~self.fits[OTHER_MARK[mark]] for mark in DIGITS}
        commonest = max(only, key=lambda mark: only[mark].sum())
        mark = given or (commonest if only[commonest].any() else likely)
        if mark is None:
            problem = 'which may have a decimal or a thousands mark. Pass decimal="." or ","'
            raise BadValue(self.values, marked, problem)
        if only[OTHER_MARK[mark]].any():
            reason = f"decimal={mark!r} was given" if given else f"others have a decimal {mark!r}"
            raise BadValue(self.values, only[OTHER_MARK[mark]], f"but {reason}. Use one mark")
        return mark

    def _check_units(
        self, around: pa.Array, percent: NDArray[np.bool_], nonzero: NDArray[np.bool_]
    ) -> None:
        if percent.any() and (nonzero & ~percent).any():
            problem = "among percentages. Write all of them with a % sign, or none"
            raise BadValue(self.values, nonzero & ~percent, problem)
        currencies = pc.extract_regex(around, f"(?P<sign>{CURRENCY})").flatten()[0]
        signs = pc.unique(currencies.drop_null()).to_pylist()
        if len(signs) > 1:
            problem = f"but others are in {signs[0]}. Convert the amounts to one currency"
            raise BadValue(self.values, matches(currencies, f"^{re.escape(signs[1])}$"), problem)
