"""The grid of text cells that a CSV file or a sheet becomes, and what its rows look like."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seglab.tables import dates, numbers
from seglab.tables.text import MISSING_VALUES, spread

Positions = NDArray[np.int64]
WORD = "word"


@dataclass
class Grid:
    """Position 0 of a column is the file's row 1. A cell is null where its row ended early."""

    columns: list[pa.ChunkedArray]
    typed: set[int] = field(default_factory=set)  # columns in which a workbook stored fractions

    def row(self, position: int) -> list[str]:
        """One row's cells, without the spaces around them."""
        return [(column[position].as_py() or "").strip() for column in self.columns]

    def filled_rows(self) -> Positions:
        """The rows that are not empty."""
        empty = is_empty(self.columns[0]).copy()
        for column in self.columns[1:]:
            if empty.any():
                empty[empty] = is_empty(column.filter(empty))
        return np.flatnonzero(~empty)


def is_empty(cells: pa.ChunkedArray) -> NDArray[np.bool_]:
    """Which cells hold nothing but spaces."""
    return np.asarray(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).fill_null(True))


@lru_cache(4096)
def shape(cell: str) -> str | None:
    """What a cell looks like: a date, a number with its unit, a word, or None if it is missing.

    >>> [shape(cell) for cell in ("1,200", "$5", "Q1", "31 Jan 2024", "Income", "n/a")]
    ['number', 'number', 'number Q', 'date', 'word', None]
    """
    if cell in MISSING_VALUES:
        return None
    if dates.looks_like_date(cell):
        return "date"
    unit = numbers.unit_of(cell)
    return WORD if unit is None else f"number {unit}" if unit[:1].isalpha() else "number"


class Pattern:
    """What the table's rows look like, judged from the lower half of its longest unbroken run.

    `shapes` has the value columns: those that mostly hold numbers or dates.
    """

    def __init__(self, grid: Grid, rows: Positions) -> None:
        longest = max(np.split(rows, np.flatnonzero(np.diff(rows) > 1)[:100] + 1), key=len)
        rows = longest if 2 * len(longest) > len(rows) else rows
        self.sample = [grid.row(position) for position in spread(rows[len(rows) // 2 :], 24)]
        self.columns = list(zip(*self.sample, strict=True))
        self.used = [number for number, cells in enumerate(self.columns) if any(cells)]
        self.usual = [n for n in self.used if 2 * self.columns[n].count("") <= len(self.sample)]
        self.shapes: dict[int, str] = {}
        for number in self.used:
            counts = Counter(filter(None, map(shape, self.columns[number])))
            words = counts.pop(WORD, 0)
            for commonest, count in counts.most_common(1):
                if 2 * count >= words + counts.total():
                    self.shapes[number] = commonest

    def values(self, row: list[str]) -> list[int]:
        """The value columns in which a row holds such a value."""
        return [number for number, usual in self.shapes.items() if shape(row[number]) == usual]

    def clashes(self, row: list[str]) -> list[int]:
        """The value columns in which a row holds something else."""
        return [n for n, usual in self.shapes.items() if shape(row[n]) not in (usual, None)]

    def spans(self, row: list[str]) -> bool:
        """Whether a row reaches across the table. pandas and R leave the first name blank."""
        filled = [bool(row[number]) for number in self.used]
        return sum(filled) >= 0.6 * len(filled) or len(filled) > 1 and all(filled[1:])

    def is_odd(self, row: list[str]) -> bool:
        """Whether a row lacks a cell that most have, or has a word among the values."""
        return bool(self.clashes(row)) or not all(row[number] for number in self.usual)
