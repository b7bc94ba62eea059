"""Read numbers as people write them: 1,234.50 or 1.234,50, (12.00), $5, 7 kg, 12%."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.numbers import is_currency
from numpy.typing import NDArray

from seglab.tables.text import Doubt, matches

LETTER = r"[^\x00-\x23\x26-\x40\x5b-\x60\x7b-\x7f−–’]"  # of a unit: any letter, symbol, $ or %
# Splits the digits from the signs, brackets and units around them.
PARTS = (
    rf"^(?P<before>[-−–+(]? *(?:[A-Za-z]{{2,3}}\.|{LETTER}{{1,4}}?)? *[-−–+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?|(?i:inf(?:inity)?))"
    rf"(?P<after>[-)]? ?(?:{LETTER}{{1,10}}\.?)?\)?)$"
)
NO_CENTS = r"([0-9][.,])[-–—]+( |$)"  # 50.- is fifty, and no debt
SIGNS = "[-−–+() ]"
OTHER_MARK = {".": ",", ",": "."}
LIST_OF_CODES = r"^[1-9][0-9]?(,[1-9][0-9]?)*$"
IN_THOUSANDS = r"^[-(]?[$£] ?[0-9]{1,3},[0-9]{3}"  # these signs never go with a decimal comma


def _digits_pattern(decimal: str) -> str:
    gaps = OTHER_MARK[decimal] + "'’ "
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:[{gap}][0-9]{{3}})+" for gap in gaps)
    if decimal == ".":
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # the Indian 12,34,567
    fraction = rf"(?:[{decimal}][0-9]*)?"
    return rf"^(?:(?:{grouped}){fraction}|[0-9]*{fraction}(?:[eE][-+]?[0-9]+)?|(?i:inf(?:inity)?))$"


DIGITS = {mark: _digits_pattern(mark) for mark in OTHER_MARK}


def _parts(value: str) -> re.Match[str] | None:
    return re.match(PARTS, re.sub(NO_CENTS, r"\g<1>00\2", unicodedata.normalize("NFKC", value)))


def possible_marks(value: str) -> str:
    """The decimal marks under which `value` is a number, with or without a unit.

    >>> [possible_marks(value) for value in ["1,5 €", "1,500", "$1,500", "1,500.0", "1,2,3"]]
    [',', '.,', '.', '.', '']
    """
    parts = _parts(value)
    marks = "." if re.match(IN_THOUSANDS, value) else ".,"
    return "".join(mark for mark in marks if parts and re.match(DIGITS[mark], parts["digits"]))


def unit_of(value: str) -> str | None:
    """A number's unit, which is "" if it has none. None for anything but a number."""
    parts = _parts(value)
    if parts and possible_marks(value):
        return re.sub(SIGNS, "", parts["before"] + parts["after"])
    return None


def is_list_of_codes(values: Iterable[str]) -> bool:
    """Whether every value could be a list of ticked options: small codes in rising order.

    >>> is_list_of_codes(["1,2", "3"]), is_list_of_codes(["1,2", "4,2"])
    (True, False)
    """
    lists = (re.match(LIST_OF_CODES, value) and value.split(",") for value in values)
    return all(codes and codes == sorted(set(codes), key=int) for codes in lists)


def proven_mark(values: list[str]) -> str | None:
    """The decimal mark that a column's values leave no doubt about, if they are all bare numbers.

    >>> proven_mark(["1.250", "3.5"]), proven_mark(["1.250", "980"]), proven_mark(["1,2", "3"])
    ('.', None, None)
    """
    marks = {possible_marks(value) for value in values} - {".,"}
    if marks not in ({"."}, {","}) or is_list_of_codes(values):
        return None
    return None if any((unit_of(value) or "")[:1].isalpha() for value in values) else marks.pop()


def plain_numbers(cells: pa.Array, decimal: str | None) -> pa.Array | None:
    """The quick way, for bare digits with at most a `decimal` mark. None if any cell is more."""
    try:
        if decimal is None:
            numbers = cells.cast(pa.int64())
            # Padding with zeros or a plus sign marks a code, and takes a closer look.
            return (
                None if pc.and_(pc.less(cells, "1"), pc.greater(numbers, 0)).true_count else numbers
            )
        if decimal == ",":
            # The marks differ in one bit. Flipping it is many times quicker than replacing text.
            validity, offsets, characters = cells.buffers()
            codes = np.frombuffer(characters, np.uint8)
            is_mark = (codes == ord(",")) | (codes == ord("."))
            buffers = [validity, offsets, pa.py_buffer(codes ^ is_mark * np.uint8(2))]
            cells = pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


class WrittenNumbers:
    """Text values, examined as numbers. `valid` says which ones are, in the column's `unit`."""

    def __init__(self, values: pa.Array) -> None:
        plain = pc.replace_substring_regex(pc.utf8_normalize(values, "NFKC"), NO_CENTS, r"\100\2")
        plain = pc.replace_substring_regex(plain, r"^(\p{Sc} *-|- *\p{Sc})$", "0")  # in accounts
        before, self.digits, after = pc.extract_regex(plain, PARTS).flatten()
        around = pc.binary_join_element_wise(before, after, "")
        self.negative = matches(around, r"[-−–]|\(.*\)")
        self.fits = {mark: matches(self.digits, DIGITS[mark]) for mark in DIGITS}
        self.fits[","] &= ~matches(plain, IN_THOUSANDS)
        self.valid = self.fits["."] | self.fits[","]

        self.units = pc.if_else(self.valid, pc.replace_substring_regex(around, SIGNS, ""), None)
        units = pc.unique(self.units).drop_null().to_pylist()
        # C1001 and 4G are labels. Letters are a unit only if all share them and look the part.
        shared = units[0] if len(units) == 1 else ""
        is_set_apart = matches(after, r"^ \PN|[^\x00-\x7f]").any() or "." in shared
        is_money = matches(self.digits, r"[0-9][.,'’ ][0-9]{2,3}$")[self.valid]
        if not (shared and (is_set_apart or is_money.mean() >= 0.5 or is_currency(shared))):
            units = [unit for unit in units if not unit or _is_symbol(unit)]
            self.valid &= np.asarray(pc.is_in(self.units, pa.array(units, pa.string())))
        self.unit = max(units, key=bool, default="")

    def read(self, mark: str | None) -> pa.Array:
        """The valid numbers, with nulls for the rest. Whole ones are exact integers if they fit."""
        digits = pc.if_else(self.valid & self.fits[mark or "."], self.digits, None)
        for separator in OTHER_MARK[mark or "."] + "'’ ":
            digits = pc.replace_substring(digits, separator, "")
        digits = pc.replace_substring(digits, ",", ".")
        if self.unit == "%":
            # Shifting the exponent gives exactly the number that 0.07 would have been read as.
            digits = pc.replace_substring_regex(digits, "^([0-9.]+)$", r"\1e-2")
        is_whole = not matches(digits, "[^0-9]|[0-9]{19}").any()
        numbers = digits.cast(pa.int64() if is_whole else pa.float64())
        return pc.if_else(self.negative, pc.negate(numbers), numbers)

    def decimal_mark(self, given: str | None, usual: str | None) -> str | None:
        """The mark that was `given`, that the values prove, or else that is `usual` in the file."""
        marked = matches(self.digits, "[.,]") & self.valid
        if not marked.any():
            return None
        only = {mark: self.valid & ~self.fits[OTHER_MARK[mark]] for mark in DIGITS}
        commonest = max(only, key=lambda mark: only[mark].sum())
        mark = given or (commonest if only[commonest].any() else usual)
        if mark is None:
            raise decimal_doubt(marked, "which may have a decimal or a thousands mark")
        if only[OTHER_MARK[mark]].any():
            reason = f"decimal={mark!r} was given" if given else f"others have a decimal {mark!r}"
            raise Doubt(only[OTHER_MARK[mark]], f"but {reason}. Use one mark", {})
        return mark

    def check_unit(self) -> None:
        """Refuse two currencies, and percentages among bare numbers."""
        others = ~np.asarray(pc.equal(self.units, self.unit).fill_null(True))
        if self.unit == "%":
            others &= matches(self.digits, "[1-9]")
            problem = "among percentages. Write all of them with a % sign, or none"
        else:
            others &= matches(self.units, ".")
            problem = f"but others are in {self.unit}. Convert the amounts to one currency"
        if others.any():
            raise Doubt(others, problem, {})


def decimal_doubt(at_fault: NDArray[np.bool_], problem: str) -> Doubt:
    """The question of which decimal mark a file uses."""
    choices = {"a half is 0.5": {"decimal": "."}, "a half is 0,5": {"decimal": ","}}
    return Doubt(at_fault, problem, choices)


def _is_symbol(unit: str) -> bool:
    """Whether a unit is like %, € or US$. In $1.2M, the M is no part of the currency."""
    return unit == "%" or unicodedata.category(unit[-1]) == "Sc"
