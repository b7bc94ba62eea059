"""Prove by arithmetic, and so in any language, that a row is the total of the others."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from seglab.tables.grid import WORD, Grid, Pattern, Positions, is_empty, shape
from seglab.tables.numbers import WrittenNumbers, plain_numbers, possible_marks
from seglab.tables.recipe import Recipe, leaves_out
from seglab.tables.text import MISSING_VALUES, blank, matches, tidy

# Such a label never proves a total, but it lets a shorter sum do so.
LABEL = r"(?i)^(grand |sub-?)?(total\w{0,2}|totaal|sum\w{0,2}|gesamt\w*|razem|итого|合[計计])\W*$"
SUBTOTAL = r"(?i)\S total$|^sub-?total"
STATISTIC = r"(?i)^(average|mean|median|count)\W*$"
LAST_ROWS = 5  # a total is looked for in these, and in the first
# Two of three signs prove a total: it looks like one, most of its numbers are sums, and they have
# this many addends.
NO_ACCIDENT = 5


class Totals:
    """Finds totals among `rows`, and asks about any row that may be one."""

    def __init__(self, grid: Grid, pattern: Pattern, recipe: Recipe, earlier: Recipe) -> None:
        self.grid, self.pattern, self.recipe, self.earlier = grid, pattern, recipe, earlier
        self.numeric = [number for number, kind in pattern.shapes.items() if kind != "date"]

    def among(self, rows: Positions) -> list[int]:
        """A total at the foot, with its subtotals and whatever odd rows follow it; one on top."""
        found: list[int] = []
        for place in range(len(rows) - 1, max(1, len(rows) - 1 - LAST_ROWS), -1):
            if found := self._proven(rows[place], rows[:place]):
                found += rows[place + 1 :].tolist()
                break
            if not self._is_marked(self.grid.row(rows[place])):
                break
        rest = rows[~np.isin(rows, found)]
        return found + (self._proven(rest[0], rest[1:]) if len(rest) > 2 else [])

    def _is_marked(self, row: list[str]) -> bool:
        """Whether a row is labelled as a summary, or is odd and has no id or date in front."""
        has_key = self.pattern.used[0] in self.pattern.values(row)
        is_labelled = _starts_with(row, LABEL) or _starts_with(row, STATISTIC)
        return is_labelled or self.pattern.is_odd(row) and not has_key

    def _proven(self, position: int, others: Positions) -> list[int]:
        """The row and its subtotals if it is the total of `others`, and otherwise nothing."""
        row = self.grid.row(position)
        columns = [number for number in self.pattern.values(row) if number in self.numeric]
        is_marked, is_labelled = self._is_marked(row), _starts_with(row, LABEL)
        if position + 1 in self.recipe.keep or not columns:
            return []
        # A glance spares a long table the sums: a total is more than a few rows make.
        is_large = (self._exceeds(number, row[number]) for number in columns)
        if len(others) > 200 and not is_labelled and not any(is_large):
            return []

        # Two addends prove nothing about a row that looks like the rest: 10, 20, 30.
        fewest = 2 if is_labelled or not row[self.pattern.used[0]] else 3
        has_details = sum(shape(cell) == WORD for cell in row) > 1 and not is_labelled
        subtotals, doubt = self._resembling(row, others) if is_marked else others[:0], None
        for parts in [subtotals, others[:0]] if len(subtotals) else [subtotals]:
            addends = [self._addends(n, position, others[~np.isin(others, parts)]) for n in columns]
            proof = sum(count for count in addends if count and count >= fewest)
            in_most = 2 * addends.count(None) < len(columns)
            if proof and not has_details and sum([is_marked, in_most, proof >= NO_ACCIDENT]) > 1:
                return [position, *parts]
            if proof and in_most or proof >= 2 * NO_ACCIDENT:
                doubt = "may be a total, since it adds up the others"
        if not doubt and is_labelled and self.pattern.is_odd(row):
            doubt = "is labelled as a total, but does not add up the others"
        is_out = doubt and leaves_out(int(position) + 1, doubt, self.recipe, self.earlier)
        return [position] if is_out else []

    def _resembling(self, row: list[str], others: Positions) -> Positions:
        """The rows that could be subtotals: labelled so, or blank just where this total is."""
        blanks = [number for number in self.pattern.usual if not row[number]]
        alike = np.all([is_empty(self.grid.columns[n])[others] for n in blanks] or False, axis=0)
        for column in self.grid.columns[:3]:
            alike = alike | matches(column, SUBTOTAL)[others]
        return others[alike]

    def _exceeds(self, number: int, cell: str) -> bool:
        found = _numbers(pa.array([*self.pattern.columns[number], cell]))
        return any(abs(values[-1]) > 3 * np.abs(values[:-1]).max() for values in found)

    def _addends(self, number: int, position: int, others: Positions) -> int | None:
        """How many nonzero numbers of a column add up to the one at `position`; None if not."""
        cells = self.grid.columns[number].take(np.append(others, position)).combine_chunks()
        for values in _numbers(cells):
            count, total = int(np.count_nonzero(values[:-1])), values[-1]
            last_digit = 10.0 ** -len(np.format_float_positional(total).partition(".")[2])
            # Each number on show may have been rounded.
            allowed = min(last_digit * np.sqrt(count), 0.02 * abs(total)) + 1e-9 * abs(total)
            if abs(values[:-1].sum() - total) <= allowed and (total or not count):
                return count
        return None


def _starts_with(row: list[str], label: str) -> bool:
    return bool(re.search(label, next(filter(None, row), "")))


def _numbers(cells: pa.Array) -> Iterator[np.ndarray]:
    """The cells' numbers, and zero for the rest, under each decimal mark that the last allows."""
    cells = blank(cells, MISSING_VALUES)
    for mark in possible_marks(cells[-1].as_py().strip()):
        values = plain_numbers(cells, mark) or WrittenNumbers(tidy(cells)).read(mark)
        yield np.nan_to_num(values.to_numpy(False).astype(float), posinf=0, neginf=0)
