"""Find where a table starts and what its columns are called. A header has words above values."""

import re
from typing import NamedTuple

import pandas as pd

from seglab.tables.grid import Pattern
from seglab.tables.names import match_names, name_key
from seglab.tables.recipe import Choices, ReadingQuestion, Recipe, leaves_out

REMARK = re.compile(r"# |#\w+:|\* |```|\(.*\)$|[^:]+: ")
YEAR = re.compile(r"(18|19|20)[0-9]{2}")
ONE_ANSWER = ("Response", "Open-Ended Response")  # SurveyMonkey's words for "no options here"


class Header(NamedTuple):
    """The table's first row, how many rows its header takes, and the names (blank for none)."""

    top: int
    depth: int
    names: list[str]


class Head:
    """The first rows that are not empty, by position."""

    def __init__(self, rows: dict[int, list[str]], pattern: Pattern) -> None:
        self.rows, self.pattern = rows, pattern

    def header(self, recipe: Recipe, earlier: Recipe) -> Header:
        """The header in the recipe's `header_row`, or where the rows prove it to be."""
        top, has_names = next(iter(self.rows)), bool(recipe.header_row)
        if recipe.header_row is None:
            top = self._earlier_header(earlier)
            top, has_names = self._find_top(earlier) if top < 0 else (top, True)
        row = self.rows[top]
        if not has_names:
            return Header(top, 0, [""] * len(row))
        if survey := self._survey_header(top):
            return survey
        below = self.rows.get(top + 1, [])
        if below and below != row and self._is_names(below) and self.pattern.shapes:
            in_brackets = all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in below)
            doubt = "has words where the rows below have values, so it may hold units"
            if in_brackets or self._lacks_key(below) or leaves_out(top + 2, doubt, recipe, earlier):
                return Header(top, 2, row)
        return Header(top, 1, row)

    def _earlier_header(self, earlier: Recipe) -> int:
        """The row that holds most of an earlier file's names; -1 if none does."""
        known = (earlier.names or earlier.types) if earlier.header_row else earlier.types
        found = {top: len(match_names(known, set(row))) for top, row in self.rows.items()}
        best = max(found, key=lambda top: found[top])
        return (
            best if found[best] > max(1, len(known) / 2) and not self._is_survey(best - 1) else -1
        )

    def _find_top(self, earlier: Recipe) -> tuple[int, bool]:
        """The position of the table's first row, and whether that row is a header."""
        starts = [top for top in self.rows if self._is_survey(top) or self._is_in_table(top)]
        top = (starts or list(self.rows))[0]
        if self._is_survey(top):
            return top, True
        # Export details or a small table end at an empty row; group names lie on the real ones.
        for later in starts[1:] if self.pattern.shapes else []:
            row, names = self.rows[later], set(self.rows[top]) - {""}
            is_complete = len({row[n] for n in self.pattern.used} - {""}) >= len(self.pattern.used)
            is_finer = later == top + 1 and len(names) != len(self.pattern.used)
            is_new = row != self.rows[top] and (later - 1 not in self.rows or is_finer)
            if is_new and is_complete and self._is_header(row) and not self.pattern.values(row):
                top = later if later - top < len(self.rows) / 2 + 2 else top
        is_header = self._is_header(self.rows[top])
        if is_header is False and top > min(self.rows):
            is_header = None  # what stands above may be a title, or a header that is short
        if earlier.header_row is not None and (is_header is None or not self.pattern.shapes):
            if earlier.header_row == 0:
                return min(self.rows), False
            if is_header is None and earlier.header_row - 1 in self.rows:
                return earlier.header_row - 1, True
        if is_header is None:
            rows = dict.fromkeys([top, min(self.rows)])
            choices: Choices = {
                f"row {row + 1} holds the names": {"header_row": row + 1} for row in rows
            }
            choices["no row does"] = {"header_row": 0}
            if not any(self.rows[min(self.rows)][1:]):
                choices["there is only one column"] = {"sep": "\t"}
            problem = f"Row {top + 1} starts the table, but may hold names or data"
            raise ReadingQuestion(problem, choices, top + 1)
        return top, is_header

    def _is_in_table(self, top: int) -> bool:
        row = self.rows[top]
        if re.match(r"# |#\w+:|```", row[0]) and not (all(row) and self._is_data(top + 1)):
            return False  # but a header may begin with "# of orders"
        return self.pattern.spans(row) or len(self.pattern.values(row)) == sum(map(bool, row))

    def _is_data(self, top: int) -> bool:
        return top in self.rows and not self._is_names(self.rows[top])

    def _is_names(self, row: list[str]) -> bool:
        return not self.pattern.values(row) and bool(self.pattern.clashes(row))

    def _is_header(self, row: list[str]) -> bool | None:
        """Whether a row names the columns or is the first of the data. None if it may be either."""
        values = [row[number] for number in self.pattern.values(row)]
        words = {row[number] for number in self.pattern.clashes(row)}
        has_email = any(re.fullmatch(r"\S+@\S+\.\w+", cell) for cell in row)
        if not values and not words:  # nothing but text, where only answers would come again
            columns = [(row[number], self.pattern.columns[number]) for number in self.pattern.used]
            recur = all(cell in cells and len(set(cells) - {""}) > 1 for cell, cells in columns)
            return None if has_email or recur and len(self.rows) > 4 else True
        counted = [str(number) for number in range(len(values) + 1)]
        if self._has_years(row) or len(values) > 2 and values == counted[:-1]:  # as pandas names
            return True
        if not words:
            return None if len(values) > 1 and values in (counted[:-1], counted[1:]) else False
        is_proven = len(words) == len(self.pattern.clashes(row)) or len(words) > 1
        return True if len(words) > len(values) and is_proven and not has_email else None

    def _has_years(self, row: list[str]) -> bool:
        """Whether a row's values are all different years, above columns that hold none."""
        found = self.pattern.values(row)
        years = {row[number] for number in found if YEAR.fullmatch(row[number])}
        below = (cell for number in found for cell in self.pattern.columns[number])
        return len(years) == len(found) > 1 and sum(map(bool, map(YEAR.fullmatch, below))) < len(
            found
        )

    def _lacks_key(self, row: list[str]) -> bool:
        """Whether a row is blank in the first column, which every row of data fills."""
        first = self.pattern.used[0]
        return not row[first] and all(self.pattern.columns[first])

    def _is_survey(self, top: int) -> bool:
        return top in self.rows and self._survey_header(top) is not None

    def _survey_header(self, top: int) -> Header | None:
        """The names in a header of several rows, as Qualtrics and SurveyMonkey write them."""
        first, second, third = (self.rows.get(top + depth, [""]) for depth in range(3))
        if third[0].startswith('{"ImportId"'):
            return Header(top, 3, second)
        if len(second) < 2 or sum(map(bool, first)) < 2 or self.pattern.values(first):
            return None
        pairs = list(zip(first, second, strict=True))
        if any(a != b and name_key(a) == name_key(b) == "responseid" for a, b in pairs):
            return Header(top, 2, second)  # a workbook from Qualtrics has no third row
        has_options = any(option in ONE_ANSWER or option and not name for name, option in pairs)
        if not (has_options and first[0] and not second[0]):
            return None
        # A question stands above the first of its options only.
        questions = pd.Series(first).replace("", None).ffill()
        names = [
            f"{question} - {option}" if option and option not in ONE_ANSWER else name or option
            for question, (name, option) in zip(questions, pairs, strict=True)
        ]
        return Header(top, 2, names)
