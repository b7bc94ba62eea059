"""Decide whether a column of text holds numbers, dates, true and false, or labels, and read it."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables import dates, numbers, text
from seglab.tables.columns import MEASURE_WORDS, has_code_name, has_id_name, name_words
from seglab.tables.text import MISSING, MISSING_VALUES, BadValue

KINDS = ("number", "date", "text", "boolean")
SAMPLE_CELLS = 64
PROBE_CELLS = 1_000
MOST_LABELS = 2_000  # a column with more is not one of categories, so its spellings are kept
MOST_LEVELS = 12  # up to here, numbers mixed with words may be the levels of a scale


@dataclass(frozen=True)
class Conventions:
    """What the user stated, and what to assume where a column cannot tell by itself."""

    decimal: str | None = None
    dayfirst: bool | None = None
    likely_decimal: str | None = None
    likely_dayfirst: bool | None = None
    missing: list[str] = field(default_factory=list)


def sample_cells(cells: pa.Array | pa.ChunkedArray, rows: NDArray[np.integer[Any]]) -> list[str]:
    """Some distinct values from all over `rows`, to show which readings are worth a try."""
    if len(rows) > SAMPLE_CELLS:
        # Steps of the golden ratio spread evenly and fall in with no cycle in the data.
        rows = rows[(np.arange(SAMPLE_CELLS) * 0.618034 % 1 * len(rows)).astype(int)]
    values = dict.fromkeys((cells[row].as_py() or "").strip() for row in rows.tolist())
    return [value for value in values if value not in MISSING_VALUES]


class Column:
    """Reads one column, and keeps what was decided: `kind`, `decimal`, `dayfirst` and `notes`."""

    def __init__(self, name: str, kind: str | None, conventions: Conventions) -> None:
        self.name, self.kind, self.conventions = name, kind, conventions
        self.decimal: str | None = None
        self.dayfirst: bool | None = None
        self.notes: list[str] = []

    def read(self, cells: pa.Array, sample: list[str], row_names: Any) -> pd.Series:
        """Convert `cells`. An error calls the cell at position i `row_names[i]`."""
        values = self._read_plain(cells, sample)
        if values is None:
            written, places = _distinct(cells)
            counts = np.bincount(places, minlength=len(written))
            try:
                values = self._read_written(text.tidy(written), counts, sample).take(places)
            except BadValue as error:
                row = row_names[np.argmax(places == error.position)]
                raise ValueError(f"Row {row}, column {self.name!r} holds {error}.") from None
        return self._as_series(self._recognise_dates(values))

    def _read_plain(self, cells: pa.Array, sample: list[str]) -> pa.Array | None:
        """The quick way, for numbers and dates as programs write them. None if it fails."""

        def all_like(kind: str, pattern: str) -> bool:
            fits = (re.fullmatch(pattern, value.strip(padding)) for value in sample)
            return self.kind in (None, kind) and bool(sample) and all(fits)

        is_code = has_code_name(self.name)
        signs = {sign for sign in "$€£" for value in sample[:1] if sign in value and not is_code}
        padding, mark = " " + "".join(signs), None
        if all_like("date", r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T0-9:.]*Z?"):
            convert, padding = dates.iso_dates, " Z"
        elif all_like("number", r"0|-?[1-9][0-9]*"):
            convert = partial(numbers.plain_numbers, decimal=None)
        else:
            mark = self.conventions.decimal or self._likely_mark(sample)
            pattern = rf"-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?([eE][-+]?[0-9]+)?"
            if is_code or not mark or not all_like("number", pattern):
                return None
            convert = partial(numbers.plain_numbers, decimal=mark)

        # Arrow is slow to fail, so the first cells show whether they need tidying.
        values = None
        if not self.conventions.missing and convert(cells[:PROBE_CELLS]) is not None:
            values = convert(cells)
        if values is None:
            written = text.blank(pc.utf8_trim(cells, " "), ["", *self.conventions.missing])
            present = text.blank(written, MISSING_VALUES)
            values = convert(pc.utf8_trim(present, padding) if padding != " " else present)
            if values is None:
                return None
            self._note_blanked(written, present, np.ones(len(cells), dtype=int))
        self.decimal = mark
        return values

    def _read_written(self, written: pa.Array, counts: np.ndarray, sample: list[str]) -> pa.Array:
        rules = self.conventions
        written = text.blank(written, ["", *rules.missing])
        present = text.blank(written, MISSING_VALUES)
        values = None
        if self.kind is not None and self.kind not in KINDS:
            values = dates.formatted_dates(present, self.kind)
        elif self.kind != "text":
            values = self._read_values(present, counts, sample)
        if values is None:
            present = text.blank(written, MISSING)
            values = self._merge_spellings(present, counts)
        self._note_blanked(written, present, counts)
        return values

    def _note_blanked(self, written: pa.Array, present: pa.Array, counts: np.ndarray) -> None:
        if present.null_count > written.null_count:
            blanked = np.asarray(present.is_null()) & np.asarray(written.is_valid())
            markers = ", ".join(map(repr, pc.unique(written.filter(blanked)).to_pylist()))
            share = f"{counts[blanked].sum():,} of {counts.sum():,} rows"
            self.notes.append(f"Read {markers} as missing in {self.name!r} ({share}).")

    def _read_values(
        self, present: pa.Array, counts: np.ndarray, sample: list[str]
    ) -> pa.Array | None:
        """Booleans, dates or numbers; None if the column is text after all."""
        rules = self.conventions
        if present.null_count == len(present):
            empty = {"number": pa.float64(), "date": dates.TIMESTAMP, "boolean": pa.bool_()}
            return pa.nulls(len(present), empty[self.kind]) if self.kind else None

        def worth_trying(kind: str, looks_right: Any) -> bool:
            if self.kind is not None:
                return self.kind == kind
            return sum(bool(looks_right(value)) for value in sample) >= len(sample) / 4

        if worth_trying("boolean", lambda value: value.lower() in ("true", "false")):
            valid = text.matches(present, "(?i)^(true|false)$")
            if self._accept("boolean", present, valid, counts):
                return present.cast(pa.bool_())
        if worth_trying("date", dates.looks_like_date):
            written_dates = dates.WrittenDates(present)
            as_numbers = self.kind == "date" and not written_dates.valid.any()
            if not as_numbers and self._accept("date", present, written_dates.valid, counts):
                values, self.dayfirst = written_dates.parse(rules.dayfirst, rules.likely_dayfirst)
                return values
        if self.kind == "date" or worth_trying("number", numbers.possible_marks):
            if self.kind is None and self._holds_codes(present):
                return None
            written = numbers.WrittenNumbers(present)
            if self._accept(self.kind or "number", present, written.valid, counts):
                values, self.decimal = written.parse(rules.decimal, self._likely_mark(sample))
                return values
        return None

    def _likely_mark(self, sample: list[str]) -> str | None:
        return numbers.evident_mark(sample) or self.conventions.likely_decimal

    def _holds_codes(self, present: pa.Array) -> bool:
        """Whether reading these digits as numbers would lose some: 00042, or a card number."""
        values = present.drop_null()
        # A column called "Invoice" or "Mobile" may hold money after all.
        cents = r"[.,](0[1-9]|[1-9][0-9]?)[^0-9.]*$"
        if (
            has_id_name(self.name)
            or has_code_name(self.name)
            and not text.matches(values, cents).any()
        ):
            return not text.matches(values, r"^(0|[1-9][0-9]{0,14})(\.0+)?$").all()
        lengths = np.asarray(pc.binary_length(values))
        padded = text.matches(values, r"^0[0-9]{2,}$")
        if padded.any() and not MEASURE_WORDS.intersection(name_words(self.name)):
            # One stray 012 among shorter numbers is not padding to a width.
            return bool(np.mean(lengths >= lengths[padded].min()) > 0.95)
        return bool(lengths.max() > 15 and text.matches(values, r"^[0-9]{16,}$").any())

    def _accept(self, kind: str, present: pa.Array, valid: np.ndarray, counts: np.ndarray) -> bool:
        """Whether every value is of this kind. A few strays are an error, not a column of text."""
        strays = np.asarray(present.is_valid()) & ~valid
        if not strays.any():
            return True
        n_valid, n_strays = counts[valid].sum(), counts[strays].sum()
        if self.kind is None:
            if kind == "boolean" or n_strays >= n_valid or has_code_name(self.name):
                return False
            if kind == "number" and valid.sum() <= MOST_LEVELS:
                open_ended = text.matches(present, r"^[<>≤≥]|[0-9] ?(\+|or more)$")[strays].all()
                if open_ended or n_strays > max(1, n_valid / 50):
                    return False
        value = present[int(np.argmax(strays))].as_py()
        raise BadValue(
            present,
            strays,
            f"which is not a {kind}. Correct it, or pass missing=[{value!r}] or "
            f"types={{{self.name!r}: 'text'}}",
        )

    def _merge_spellings(self, labels: pa.Array, counts: np.ndarray) -> pa.Array:
        if len(labels) > MOST_LABELS or has_code_name(self.name):
            return labels
        written = labels.to_pylist()
        respelled = text.commonest_spellings(written, counts)
        if not respelled:
            return labels
        examples = ", ".join(f"{old!r} as {new!r}" for old, new in list(respelled.items())[:3])
        self.notes.append(f"Merged spellings in {self.name!r}, such as {examples}.")
        return pa.array([respelled.get(label, label) for label in written], pa.string())

    def _recognise_dates(self, values: pa.Array) -> pa.Array:
        if self.kind == "number" or values.type not in (pa.int64(), pa.float64()):
            return values
        found = dates.numbers_as_dates(values, self.name, certain=self.kind == "date")
        if found is None and self.kind == "date":
            raise ValueError(f"Column {self.name!r} holds numbers that are not all dates.")
        return values if found is None else found

    def _as_series(self, values: pa.Array) -> pd.Series:
        if values.null_count == len(values) and self.kind is None:
            return pd.Series(np.full(len(values), np.nan))  # of no kind yet
        if values.type == pa.string():
            self.kind = "text"
            return pd.Series(values, dtype="str")
        if values.type == pa.bool_():
            self.kind = "boolean"
            return values.to_pandas().astype("boolean" if values.null_count else bool)
        self.kind = self.kind or ("date" if values.type == dates.TIMESTAMP else "number")
        if (
            self.kind == "number"
            and values.null_count
            and has_code_name(self.name)
            and self.decimal is None
        ):
            return pd.Series(values.cast(pa.int64()), dtype="Int64")  # keeps id 7 from becoming 7.0
        array = values.to_numpy(zero_copy_only=False, writable=True)
        if array.dtype.kind == "f" and _all_whole(array[:SAMPLE_CELLS]) and _all_whole(array):
            array = array.astype(np.int64)
        return pd.Series(array, copy=False)


def _distinct(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The values to examine, each once if they repeat, and every cell's place among them."""
    cells = cells.fill_null("")
    if len(pc.unique(cells[: 2 * MOST_LABELS])) == 2 * MOST_LABELS:
        return cells, np.arange(len(cells))
    encoded = cells.dictionary_encode()
    return encoded.dictionary, np.asarray(encoded.indices)


def _all_whole(array: NDArray[np.float64]) -> bool:
    return bool(np.all((np.abs(array) < numbers.LARGEST_EXACT) & (array == np.round(array))))
