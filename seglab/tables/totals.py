"""Prove by arithmetic, and so in any language, that a row is the total of the others."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from seglab.tables.grid import WORD, Grid, Pattern, Positions, is_empty, shape
from seglab.tables.numbers import WrittenNumbers, plain_numbers, possible_marks
from seglab.tables.recipe import Recipe, leaves_out
from seglab.tables.text import MISSING_VALUES, blank, matches, tidy

# Such a label never proves a total, but it lets a shorter sum do so.
LABEL = r"^(grand |sub-?)?(total\w{0,2}|totaal|sum\w{0,2}|gesamt\w*|razem|итого|合[計计])\W*$"
SUBTOTAL = r"\S total$|^sub-?total"
STATISTIC = r"^(average|mean|median|count|mittelwert|durchschnitt|moyenne|promedio)\W*$"
LAST_ROWS = 5  # a total is looked for in these, and in the first
NO_ACCIDENT = 6  # this many addends and digits together: 10 + 20 + 30 = 60 has four


class Sum(NamedTuple):
    """`size` counts its addends and digits, and `shares` are its first addends' parts of it."""

    n_addends: int
    size: int
    shares: tuple[float, ...]


class Totals:
    """Finds totals among `rows`, and asks about any row that may be one."""

    def __init__(self, grid: Grid, pattern: Pattern, recipe: Recipe, earlier: Recipe) -> None:
        self.grid, self.pattern, self.recipe, self.earlier = grid, pattern, recipe, earlier
        self.numeric = [number for number, kind in pattern.shapes.items() if kind != "date"]
        self.doubts: dict[int, str] = {}

    def among(self, rows: Positions) -> list[int]:
        """A total at the foot, with its subtotals and whatever odd rows follow it; one on top."""
        found: list[int] = []
        for place in range(len(rows) - 1, max(1, len(rows) - 1 - LAST_ROWS), -1):
            if found := self._proven(int(rows[place]), rows[:place]):
                found += rows[place + 1 :].tolist()
            if found or not self._is_marked(self.grid.row(rows[place])):
                break
        rest = rows[~np.isin(rows, found)]
        found += self._proven(int(rest[0]), rest[1:]) if len(rest) > 2 else []
        return found + [
            position
            for position, doubt in self.doubts.items()
            if position not in found
            and leaves_out([position + 1], doubt, self.recipe, self.earlier)
        ]

    def _is_marked(self, row: list[str]) -> bool:
        """Whether a row is labelled as a summary, or is odd and has no id or date in front."""
        has_key = self.pattern.used[0] in self.pattern.values(row)
        is_labelled = _starts_with(row, f"{LABEL}|{SUBTOTAL}|{STATISTIC}")
        return is_labelled or self.pattern.is_odd(row) and not has_key

    def _proven(self, position: int, others: Positions) -> list[int]:
        """The row and its subtotals if they sum up `others`, and otherwise nothing.

        Two of three signs prove it: it looks like a total, most of its numbers are sums, and they
        are too long to be an accident. A row that comes close goes into `doubts`.
        """
        row = self.grid.row(position)
        values = self.pattern.values(row)
        columns = [number for number in values if number in self.numeric]
        is_marked, is_labelled = self._is_marked(row), _starts_with(row, f"{LABEL}|{SUBTOTAL}")
        if position + 1 in self.recipe.keep or not columns:
            return []
        # A glance spares a long table the sums: a total is more than a few rows make.
        is_large = (self._exceeds(number, row[number]) for number in columns)
        if len(others) > 200 and not is_labelled and not any(is_large):
            return []

        n_details = sum(shape(cell) == WORD for cell in row) + len(values) - len(columns)
        alike = self._resembling(row, others).tolist() if is_marked else []
        # It may stand alone, or be the total of subtotals, or the last of those.
        for sums, parts in [([], []), ([], alike), (alike, [])] if alike else [([], [])]:
            addends = others[~np.isin(others, sums + parts)]
            found = [self._sum(number, [*sums, position], addends) for number in columns]
            proofs = [each for each in found if each and each.n_addends]
            in_most = len(proofs) > found.count(None)
            n_addends = max((each.n_addends for each in proofs), default=0)
            # Quantity and price rise and fall together, and so are one proof.
            size = sum({each.shares: each.size for each in proofs}.values())
            is_long = size >= NO_ACCIDENT
            # Two addends prove nothing by themselves: 10, 20, 30.
            if n_addends < (2 if is_labelled or is_marked and is_long else 3):
                continue
            if (n_details < 2 or is_labelled and in_most) and is_marked + in_most + is_long > 1:
                return [position, *sums, *parts]
            if in_most or size >= 2 * NO_ACCIDENT:
                self.doubts[position] = "may be a total, since it adds up the others"
        # "Average" may also be an answer, but then others give it too.
        is_statistic = _starts_with(row, STATISTIC) and len(alike) < LAST_ROWS
        if is_statistic or _starts_with(row, LABEL) and self.pattern.is_odd(row):
            self.doubts.setdefault(position, "is labelled as a summary, but is not the others' sum")
        return []

    def _resembling(self, row: list[str], others: Positions) -> Positions:
        """The rows that could be subtotals: labelled so, or blank just where this total is."""
        blanks = [number for number in self.pattern.usual if not row[number]]
        alike = np.all([is_empty(self.grid.columns[n])[others] for n in blanks] or False, axis=0)
        for column in self.grid.columns[:3]:
            alike = alike | matches(column, f"(?i){SUBTOTAL}|{STATISTIC}")[others]
        return others[alike]

    def _exceeds(self, number: int, cell: str) -> bool:
        found = _numbers(pa.array([*self.pattern.columns[number], cell]))
        return any(abs(values[-1]) > 3 * np.abs(values[:-1]).max() for values in found)

    def _sum(self, number: int, sums: list[int], others: Positions) -> Sum | None:
        """How `others` add up to `sums` in a column, if they do."""
        cells = self.grid.columns[number].take(np.append(others, sums)).combine_chunks()
        for values in _numbers(cells):
            addends, total = values[: len(others)], values[len(others) :].sum()
            count, written = int(np.count_nonzero(addends)), f"{abs(total):.12g}"
            # Each number on show may have been rounded.
            last_digit = 10.0 ** -len(written.partition(".")[2])
            allowed = min(last_digit * np.sqrt(count), 0.02 * abs(total)) + 1e-9 * abs(total)
            if abs(addends.sum() - total) <= allowed and (total or not count):
                shares = addends[addends != 0][:NO_ACCIDENT] / (total or 1)
                n_digits = len(written.replace(".", "").strip("0"))
                return Sum(count, count + n_digits, tuple(shares.round(6)))
        return None


def _starts_with(row: list[str], label: str) -> bool:
    return bool(re.search(label, next(filter(None, row), ""), re.I))


def _numbers(cells: pa.Array) -> Iterator[np.ndarray]:
    """The cells' numbers, and zero for the rest, under each decimal mark that the last allows."""
    cells = blank(cells, MISSING_VALUES)
    for mark in possible_marks(cells[-1].as_py().strip()):
        values = plain_numbers(cells, mark) or WrittenNumbers(tidy(cells)).read(mark)
        yield np.nan_to_num(values.to_numpy(False).astype(float), posinf=0, neginf=0)
