"""Read one column of text as numbers, dates, or true and false, if it proves to be such."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seglab.tables import dates, numbers, text
from seglab.tables.names import meaning
from seglab.tables.recipe import KINDS, Choices, ReadingQuestion, Recipe
from seglab.tables.text import MISSING, MISSING_VALUES, Doubt, matches

ID = "id"  # a kind for seglab's own use: plain integers, or else text
EMPTY = {"number": pa.float64(), "date": dates.TIMESTAMP, "boolean": pa.bool_()}
SAMPLE_CELLS, PROBE_CELLS = 64, 2_000
MOST_LEVELS = 12  # up to here, numbers mixed with words may be the levels of a scale
LARGEST_EXACT = 2**53
USUAL_MARK: dict[str | None, str] = {",": ".", ";": ","}  # the decimal mark of each separator
WHOLE = r"0|-?[1-9][0-9]*"
END_OF_SCALE = r"^[<>≤≥]|[0-9] ?(\+|or more)$|^[0-9]+ ?[-–=:] ?\pL"
DOTTED_CODE = r"[0-9]+(\.[1-9][0-9]{0,2})?"


class Column:
    """Reads one column. `given` is what was passed, and `usual` the file's own convention.

    `found` ends up with what was decided, and `kind` with what the column holds.
    """

    def __init__(self, name: str, kind: str | None, given: Recipe, usual: Recipe) -> None:
        self.name, self.kind, self.usual = name, kind, usual
        self.found = replace(given, notes=[])
        self.meaning = ID if kind == ID else None if kind else meaning(name)
        self.kind = None if kind == ID else kind
        self.labels_rows = self.meaning not in (None, "amount", "date")

    def read(self, cells: pa.Array, row_names: Any) -> pd.Series:
        """Convert `cells`. A question calls the cell at position i `row_names[i]`."""
        some = dict.fromkeys(text.spread(cells, SAMPLE_CELLS).fill_null("").to_pylist())
        sample = [cell for cell in map(str.strip, some) if cell not in MISSING_VALUES]
        values = self._read_plain(cells, sample)
        if values is None:
            written, places = _distinct(cells)
            try:
                counts = np.bincount(places, minlength=len(written))
                values = self._read_written(text.tidy(written), counts, sample).take(places)
            except Doubt as doubt:
                row, cell = row_names[np.argmax(places == doubt.position)], written[doubt.position]
                raise self._question(doubt, row, cell.as_py().strip()) from None
        if values.type in (pa.int64(), pa.float64()) and self.kind != "number":
            values = self._as_dates(values) or values
        return self._as_series(values)

    def _question(self, doubt: Doubt, row: Any, cell: str) -> ReadingQuestion:
        row = row.item() if isinstance(row, np.generic) else row
        remedies: Choices = {
            "it means missing": {"missing": [cell]},
            "the row is not data": {"skip": [row]},
            "the column is text": {"types": {self.name: "text"}},
        }
        problem = f"Row {row}, column {self.name!r} holds {cell[:80]!r}, {doubt.problem}"
        return ReadingQuestion(problem, doubt.choices or remedies, row, self.name)

    def _read_plain(self, cells: pa.Array, sample: list[str]) -> pa.Array | None:
        """The quick way, for numbers and dates as programs write them. None if it fails."""

        def all_like(kind: str, pattern: str) -> bool:
            fits = (re.fullmatch(pattern, cell) for cell in sample)
            return self.kind in (None, kind) and bool(sample) and all(fits)

        mark: Any = None
        convert = numbers.plain_numbers
        if all_like("date", r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T0-9:.]*") and not self.labels_rows:
            convert = _iso_dates
        elif not all_like("number", WHOLE):
            mark = numbers.proven_mark(sample)
            fraction = rf"-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?([eE][-+]?[0-9]+)?"
            may_be_codes = self.labels_rows or all_like("number", DOTTED_CODE)
            if may_be_codes or not mark or self.found.decimal not in (None, mark):
                return None
            if not all_like("number", fraction):
                return None

        # Arrow is slow to fail, so some cells show whether any are missing.
        values = None
        if not self.found.missing and convert(text.spread(cells, PROBE_CELLS), mark) is not None:
            values = convert(cells, mark)
        if values is None:
            written = text.blank(pc.utf8_trim(cells, " "), ["", *self.found.missing])
            present = text.blank(written, MISSING_VALUES)
            if (values := convert(present, mark)) is None:
                return None
            self._note_blanked(written, present, np.ones(len(cells), dtype=int))
        self.found.decimal = self.found.decimal or mark
        return values

    def _read_written(self, written: pa.Array, counts: np.ndarray, sample: list[str]) -> pa.Array:
        written = text.blank(written, ["", *self.found.missing])
        present = text.blank(written, MISSING_VALUES)
        values = None if self.kind == "text" else self._read_values(present, counts, sample)
        if values is None:
            values = present = text.blank(written, MISSING)
        self._note_blanked(written, present, counts)
        return values

    def _note_blanked(self, written: pa.Array, present: pa.Array, counts: np.ndarray) -> None:
        if present.null_count > written.null_count:
            blanked = np.asarray(present.is_null()) & np.asarray(written.is_valid())
            markers = ", ".join(map(repr, pc.unique(written.filter(blanked)).to_pylist()))
            share = f"{counts[blanked].sum():,} of {counts.sum():,} rows"
            self.found.notes.append(f"Read {markers} as missing in {self.name!r} ({share}).")

    def _read_values(
        self, present: pa.Array, counts: np.ndarray, sample: list[str]
    ) -> pa.Array | None:
        """Booleans, dates or numbers; None if the column is text after all."""

        def worth_trying(kind: str, looks_right: Callable[[str], Any]) -> bool:
            if self.kind:
                return self.kind == kind
            return sum(bool(looks_right(cell)) for cell in sample) >= len(sample) / 4

        if self.kind and self.kind not in KINDS:
            return dates.formatted_dates(present, self.kind)
        if present.null_count == len(present):
            return pa.nulls(len(present), EMPTY[self.kind]) if self.kind else None
        if worth_trying("boolean", lambda cell: cell.lower() in ("true", "false")):
            valid = matches(present, "(?i)^(true|false)$")
            if self._holds("boolean", present, valid, counts):
                return present.cast(pa.bool_())
        if worth_trying("date", dates.looks_like_date) and self.meaning not in (ID, "code"):
            days = dates.WrittenDates(present)
            if days.valid.any() and self._holds("date", present, days.valid, counts):
                return days.read(self.name, self.found, self.usual)
        if self.kind == "date" or worth_trying("number", numbers.possible_marks):
            # A look at some of a long column spares it the rest if it holds labels such as C1001.
            written = numbers.WrittenNumbers(text.spread(present, PROBE_CELLS))
            if len(present) > PROBE_CELLS:
                if not self.kind and not written.valid.any():
                    return None
                written = numbers.WrittenNumbers(present)
            if not self.kind and self._holds_codes(present, written):
                return None
            if self._holds(self.kind or "number", present, written.valid, counts):
                written.check_unit()
                # Three decimals are rare in money, so there commas between cells prove too little.
                has_points = self.usual.sep == "," and not (
                    written.unit not in ("", "%") and matches(present, r"[0-9]\.[0-9]").any()
                )
                usual = self.usual.decimal or ("." if has_points else None)
                mark: Any = written.decimal_mark(self.found.decimal, usual)
                self.found.decimal = self.found.decimal or mark
                if any(map(str.isalpha, written.unit)):
                    self.found.notes.append(f"Read {self.name!r} as numbers of {written.unit}.")
                return written.read(mark)
        return None

    def _holds_codes(self, present: pa.Array, written: numbers.WrittenNumbers) -> bool:
        """Whether reading these digits as numbers would lose something."""
        values = present.filter(written.valid | matches(present, numbers.LIST_OF_CODES))

        def all_like(pattern: str) -> bool:
            return bool(matches(values, f"^({pattern})$").all())

        if self.meaning == ID:
            return not all_like(r"(0|[1-9][0-9]{0,14})(\.0+)?")
        if matches(values, r"^[0-9]{19}|^\+[0-9 ]{8,}$").any():  # a card or phone number
            return True
        if all_like("[0-9]+-") and len(values) > 1:  # bands from 50 up, rather than debts
            return True
        if all_like(numbers.LIST_OF_CODES) and not all_like("[0-9]+"):
            if matches(values, ",.*,").any():
                return True
            if numbers.is_list_of_codes(map(str, values)):
                mark = self.found.decimal or self.usual.decimal or USUAL_MARK.get(self.usual.sep)
                if not mark:
                    problem = "which may be a number or a list of codes"
                    raise numbers.decimal_doubt(matches(values, ","), problem)
                return mark == "."
        if self.meaning == "amount" or written.unit:
            return False
        if all_like("[0-9]+"):
            return bool(matches(values, "^0.").any())
        if all_like(DOTTED_CODE):  # 1.1 and 1.10 must stay two things
            return len(pc.unique(values.cast(pa.float64()))) < len(pc.unique(values))
        if self.labels_rows and not matches(values, r"[0-9][.,][0-9]{1,2}$").any():
            return not all_like(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?")
        return False

    def _holds(self, kind: str, present: pa.Array, valid: np.ndarray, counts: np.ndarray) -> bool:
        """Whether every value is of this kind. A few strays raise a question."""
        strays = np.asarray(present.is_valid()) & ~valid
        if not strays.any():
            return True
        if not self.kind:
            n_valid, n_strays = counts[valid].sum(), counts[strays].sum()
            if kind == "boolean" or self.labels_rows or n_strays >= n_valid:
                return False
            is_rare = n_strays <= max(1, n_valid / 50)
            are_steps = not is_rare or matches(present, END_OF_SCALE)[strays].all()
            if kind == "number" and valid.sum() <= MOST_LEVELS and are_steps:
                return False
            if strays.sum() > MOST_LEVELS and not is_rare:  # codes, of which some have letters
                return False
        raise Doubt(strays, f"which is not a {kind}", {})

    def _as_dates(self, values: pa.Array) -> pa.Array | None:
        if self.labels_rows or self.meaning == "amount":
            return None
        found = dates.numbers_as_dates(values, is_said="date" in (self.kind, self.meaning))
        if found is None and self.kind == "date":
            raise ValueError(f"Column {self.name!r} holds numbers that are not all dates.")
        return found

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
        array = values.to_numpy(zero_copy_only=False, writable=True)
        if values.type == pa.int64() and values.null_count:
            # As floats, id 7 would become 7.0, and two long ids one.
            if self.labels_rows or np.fmax.reduce(np.abs(array)) >= LARGEST_EXACT:
                return values.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
        elif array.dtype.kind == "f" and _all_whole(array[:SAMPLE_CELLS]) and _all_whole(array):
            array = array.astype(np.int64)
        return pd.Series(array, copy=False)


def read_column(column: pd.Series, kind: str | None = None) -> pd.Series:
    """Read a DataFrame's column as if it had come from a file. Questions name its index.

    >>> read_column(pd.Series(["$1,200", "n/a"], name="spent")).tolist()
    [1200.0, nan]
    """
    cells = pa.chunked_array(pa.array(column.astype("str").mask(column.isna()))).cast(pa.string())
    # To Python, 1.250 is one and a quarter. It has no opinion on 1,250.
    usual = Recipe(decimal=None if matches(cells, ",[0-9]{3}").any() else ".")
    values = Column(str(column.name), kind, Recipe(), usual).read(
        cells.combine_chunks(), column.index
    )
    return values.set_axis(column.index).rename(column.name)


def kind_of(column: pd.Series) -> str:
    """Which of the reader's kinds a DataFrame's column has."""
    kinds = {"M": "date", "b": "boolean", "i": "number", "u": "number", "f": "number"}
    return kinds.get(column.dtype.kind, "text")


def _iso_dates(cells: pa.Array, decimal: object) -> pa.Array | None:
    try:
        return cells.cast(dates.TIMESTAMP)
    except pa.ArrowInvalid:
        return None


def _distinct(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The values to examine, each once if they repeat, and every cell's place among them."""
    cells = cells.fill_null("")
    if len(pc.unique(cells[: 2 * PROBE_CELLS])) == 2 * PROBE_CELLS:
        return cells, np.arange(len(cells))
    encoded = cells.dictionary_encode()
    return encoded.dictionary, np.asarray(encoded.indices)


def _all_whole(array: np.ndarray) -> bool:
    return bool(np.all((np.abs(array) < LARGEST_EXACT) & (array == np.round(array))))
