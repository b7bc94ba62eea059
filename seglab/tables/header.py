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
        if recipe.header_row is not None:
            top, has_names = min(self.rows), recipe.header_row > 0
        else:
            top, has_names = self._known_names(earlier) or self._first_row(earlier)
        row = self.rows[top]
        if not has_names:
            return Header(top, 0, [""] * len(row))
        if survey := self._survey_header(top):
            return survey
        missing = recipe.missing + earlier.missing
        below = ["NA" if cell in missing else cell for cell in self.rows.get(top + 1, [])]
        if below and not "".join(below).strip("-="):  # a line drawn under the names
            return Header(top, 2, row)
        if below and below != row and self._is_names(below):
            in_brackets = all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in below)
            key = self.pattern.used[0]
            lacks_key = not below[key] and all(self.pattern.columns[key])
            doubt = "has words where the rows below have values, so it may hold units"
            if in_brackets or lacks_key or leaves_out([top + 2], doubt, recipe, earlier):
                return Header(top, 2, row)
        return Header(top, 1, row)

    def _known_names(self, earlier: Recipe) -> tuple[int, bool] | None:
        """The row that holds most of an earlier file's names, if one does."""
        known = (earlier.header_row and earlier.names) or earlier.types
        found = {top: len(match_names(known, set(row))) for top, row in self.rows.items()}
        best = max(found, key=lambda top: found[top])
        is_header = found[best] > max(1, len(known) / 2) and not self._survey_header(best - 1)
        return (best, True) if is_header else None

    def _first_row(self, earlier: Recipe) -> tuple[int, bool]:
        """The position of the table's first row, and whether that row is a header."""
        first = min(self.rows)
        starts = [top for top in self.rows if self._survey_header(top) or self._is_in_table(top)]
        top = starts[0] if starts else first
        if self._survey_header(top):
            return top, True
        for later in starts[1:]:
            top = later if self._supersedes(later, top) else top
        is_header = self._is_header(self.rows[top])
        if is_header is False and top > first:
            is_header = None  # what stands above may be a title, or a header that is short
        if earlier.header_row == 0 and (is_header is None or not self.pattern.shapes):
            return first, False
        if is_header is not None:
            return top, is_header
        if earlier.header_row and earlier.header_row - 1 in self.rows:
            return earlier.header_row - 1, True
        choices: Choices = {
            f"row {n + 1} holds the names": {"header_row": n + 1} for n in (top, first)
        }
        choices["no row does"] = {"header_row": 0}
        if not any(self.rows[first][1:]):
            choices["there is only one column"] = {"sep": "\t"}
        problem = f"Row {top + 1} starts the table, but may hold names or data"
        raise ReadingQuestion(problem, choices, top + 1)

    def _supersedes(self, later: int, top: int) -> bool:
        """Whether a later row is the real header: after export details, or under group names."""
        row, used = self.rows[later], self.pattern.used
        names_all = len({row[number] for number in used} - {""}) == len(used)
        is_finer = later == top + 1 and len(set(self.rows[top]) - {""}) != len(used)
        is_new = row != self.rows[top] and (later - 1 not in self.rows or is_finer)
        n_above = sum(top <= position < later for position in self.rows)
        has_data = top + 1 in self.rows and self.pattern.values(self.rows[top + 1])
        is_main = has_data and n_above >= sum(position >= later for position in self.rows)
        return (
            is_new
            and not is_main
            and names_all
            and self._is_names(row)
            and bool(self._is_header(row))
        )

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
        n_below = sum(bool(YEAR.fullmatch(cell)) for cell in below)
        return len(years) == len(found) > max(1, n_below)

    def _survey_header(self, top: int) -> Header | None:
        """The names in a header of several rows, as Qualtrics and SurveyMonkey write them."""
        first, second, third = (self.rows.get(top + depth, [""]) for depth in range(3))
        if top in self.rows and third[0].startswith('{"ImportId"'):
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
