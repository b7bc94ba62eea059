"""Judge from the first rows of a file where its table starts, and whether it has a header."""

import re

from seglab.tables.dates import looks_like_date
from seglab.tables.numbers import possible_marks
from seglab.tables.text import MISSING_VALUES

REMARK = re.compile(r"# |#\w+:|\* |```")
UNIT = re.compile(r"[(\[].*[)\]]|[^0-9]{1,15}")
JUDGED_ROWS = 12


def is_word(cell: str) -> bool:
    """Whether a cell holds something other than a number, a date or a missing value.

    >>> is_word("Income"), is_word("1,200"), is_word("n/a")
    (True, False, False)
    """
    return not (cell in MISSING_VALUES or possible_marks(cell) or looks_like_date(cell))


class Head:
    """The first rows that are not empty, by position. A header has words above values."""

    def __init__(self, rows: dict[int, list[str]]) -> None:
        self.rows = rows
        lower_rows = list(rows.values())[len(rows) // 2 :][-JUDGED_ROWS:]
        self.used_columns: list[int] = []
        self.value_columns: list[int] = []
        for number, cells in enumerate(zip(*lower_rows, strict=True)):
            if any(cells):
                self.used_columns.append(number)
            present = [cell for cell in cells if cell not in MISSING_VALUES]
            if present and sum(map(is_word, present)) <= len(present) / 2:
                self.value_columns.append(number)

    def find_top(self) -> tuple[int, bool]:
        """Return the position of the table's first row, and whether that row is a header."""
        candidates = [top for top in self.rows if self._spans_table(top)] or list(self.rows)
        top = candidates[0]
        # A title with commas, or details such as "Source, CRM" above a narrow table, can span
        # it too. An empty row then parts them from the header.
        for later in candidates[1:10]:
            if (
                self.rows[later] == self.rows[top]
                or self._is_data(later)
                and self._n_names(later) > 2
            ):
                break
            if later - 1 not in self.rows and self._names_all_values(later):
                top = later
        if self._is_data(top) and not self._has_numbered_names(top):
            return next(row for row in self.rows if row == top or self._has_values(row)), False
        if self._names_all_values(top + 1):
            names_groups = self._n_names(top) < self._n_names(top + 1)
            overhangs = any(self.rows[top][self.used_columns[-1] + 1 :])
            if names_groups or overhangs and self._n_names(top + 1) == len(self.used_columns):
                return top + 1, True
        return top, True

    def holds_units(self, position: int) -> bool:
        """Whether a row only says things like "years" or "(EUR)" about the value columns."""
        row = self.rows.get(position, [])
        units = {number: cell for number, cell in enumerate(row) if cell}
        only_missing = set(units.values()) <= set(MISSING_VALUES) - {"-", "--"}
        if only_missing or not self.value_columns or list(units) == [0]:
            return False
        return all(
            UNIT.fullmatch(cell) and (number in self.value_columns or cell[0] in "([-")
            for number, cell in units.items()
        )

    def _spans_table(self, position: int) -> bool:
        row = self.rows[position]
        if REMARK.match(row[0]) and not (self._is_data(position + 1) and all(row)):
            return False  # but a header may begin with "# of orders"
        named = [row[number] != "" for number in self.used_columns]
        # pandas and R leave the name of a first column of row numbers blank.
        return sum(named) >= 0.6 * len(named) or len(named) > 1 and all(named[1:])

    def _over_values(self, position: int) -> list[str]:
        row = self.rows.get(position)
        return [row[number] for number in self.value_columns] if row else []

    def _names_all_values(self, position: int) -> bool:
        cells = self._over_values(position)
        return bool(cells) and all(map(is_word, cells))

    def _is_data(self, position: int) -> bool:
        cells = self._over_values(position)
        return any(cells) and not any(map(is_word, cells))

    def _has_values(self, position: int) -> bool:
        return self._is_data(position) and not REMARK.match(self.rows[position][0])

    def _n_names(self, position: int) -> int:
        return len(set(self.rows[position]) - {""})

    def _has_numbered_names(self, position: int) -> bool:
        """Whether values name the columns, as in "customer, 2022, 2023" or "0, 1, 2"."""
        cells = [cell for cell in self._over_values(position) if cell]
        if all(map(looks_like_date, cells)):
            return not all(map(looks_like_date, self._over_values(max(self.rows))))
        if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
            return False
        start = int(cells[0])
        counts_up = list(map(int, cells)) == list(range(start, start + len(cells)))
        return counts_up and (start == 0 or start == 1 and len(cells) > 3 or 1900 < start < 2100)
