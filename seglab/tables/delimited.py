"""Split CSV, TSV and space-aligned text into a grid of cells, leaving nothing out."""

import re
from itertools import groupby, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from seglab.tables.grid import Grid
from seglab.tables.recipe import Recipe
from seglab.tables.sources import check_size

MAX_COLUMNS = 16_384
HEAD_BYTES, HEAD_ROWS = 4_000_000, 100
QUOTED = r'(?<![\w"])"(?:[^"]++|"")*+"'
# Of those that fit equally well the first wins, since commas and spaces turn up in values too.
MARKS = ("\t", ";", "|", ",")
WIDE_GAP, ANY_GAP = r"\s{2,}|\t", r"\s+"


def text_grid(text: bytes, recipe: Recipe, earlier: Recipe) -> Grid:
    """Split UTF-8 text at the recipe's separator, or at the one that its first rows prove."""
    lines = _head(text)
    sep = recipe.sep = recipe.sep or _find_separator(lines, earlier.sep)
    if sep == " ":  # one separator goes in each gap
        gap = _find_gap(lines)
        gaps, sep = re.compile(gap.encode()), "\t" if gap == WIDE_GAP else " "
        text = b"\n".join(gaps.sub(sep.encode(), line.strip()) for line in text.splitlines())
        lines = _head(text)
    in_apostrophes = _most_have(lines, rf"(^|{re.escape(sep)})'.*'({re.escape(sep)}|$)")
    quote = "'" if in_apostrophes and not any('"_"' in line for line in lines) else '"'
    width = 1 + max((line.count(sep) for line in lines), default=0)
    return Grid(_Splitter(sep, quote).split(text, width))


def _head(text: bytes) -> list[str]:
    """The first rows that hold anything, with whatever stands in quotation marks blanked out."""
    start = text[:HEAD_BYTES].decode("utf-8-sig", "ignore").replace("\0", "")
    rows = (row[0] for row in re.finditer(rf'(?:{QUOTED}|[^\r\n"]+|")+', start))
    blanked = (re.sub(QUOTED, '"_"', row) for row in rows if row.strip())
    return list(islice(blanked, HEAD_ROWS))


def _find_separator(lines: list[str], earlier: str | None) -> str:
    """The one that gives the longest run of rows with the same number of cells."""
    if earlier and earlier not in (*MARKS, " ") and earlier in "".join(lines[:1]):
        return earlier
    patterns = {mark: re.escape(mark) for mark in MARKS}
    # Beside a mark, single spaces are part of the values.
    if _most_have(lines, r"\S  +\S") or not _most_have(lines, "|".join(patterns.values())):
        patterns[" "] = _find_gap(lines)
    runs = {sep: _longest_run(lines, pattern) for sep, pattern in patterns.items()}
    best = max(runs, key=lambda sep: (runs[sep], sep == earlier))
    n_split = sum(bool(re.search(patterns[best], line.strip(" "))) for line in lines)
    is_one_column = 2 * n_split < len(lines) or best == " " and runs[best] < min(2, len(lines))
    return (earlier or ",") if is_one_column else best


def _find_gap(lines: list[str]) -> str:
    """Where both fit, only words that belong together call for wide gaps."""
    has_phrases = bool(re.search(r"[^\W\d] [^\W\d]", "\n".join(lines)))
    lead = _longest_run(lines, WIDE_GAP) - _longest_run(lines, ANY_GAP)
    return WIDE_GAP if lead > 0 or lead == 0 and has_phrases else ANY_GAP


def _longest_run(lines: list[str], separator: str) -> int:
    trim = None if separator in (WIDE_GAP, ANY_GAP) else " "
    counts = [len(re.findall(separator, line.strip(trim))) for line in lines]
    return max((len(list(run)) for count, run in groupby(counts) if count), default=0)


def _most_have(lines: list[str], pattern: str) -> bool:
    return 2 * sum(bool(re.search(pattern, line)) for line in lines) > len(lines)


class _Splitter:
    """Arrow's CSV reader, made to keep every cell as text and every row in its place."""

    def __init__(self, sep: str, quote: str) -> None:
        self.sep, self.quote = sep, quote

    def split(self, text: bytes, width: int) -> list[pa.ChunkedArray]:
        line_end = b"\n" if b"\n" in text else b"\r"
        quoted = text.find(self.quote.encode(), text.find(line_end)) >= 0  # below the first line
        try:
            columns = self._parse(text, width, quoted)
        except pa.ArrowInvalid:
            columns = self._parse_uneven_rows(text, width)
        if quoted and len(columns[0]) <= text.count(line_end, 0, -2):
            self._check_quotes(columns)
        return columns

    def _parse(
        self, text: bytes, width: int, quoted: bool, on_uneven_row: Any = None
    ) -> list[pa.ChunkedArray]:
        if width > MAX_COLUMNS:
            raise ValueError(f"The file has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
        names = [str(number) for number in range(width)]
        # Arrow numbers the uneven rows only on one thread, and a row must fit in a block.
        slowly = {"use_threads": False, "block_size": 64_000_000} if on_uneven_row else {}
        return arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, **slowly),
            arrow_csv.ParseOptions(
                delimiter=self.sep,
                quote_char=self.quote,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns

    def _parse_uneven_rows(self, text: bytes, width: int) -> list[pa.ChunkedArray]:
        """Arrow sets rows of another length aside. They are padded, parsed and put back."""
        aside: list[Any] = []

        def set_aside(row: Any) -> str:
            aside.append(row)
            return "skip"

        try:
            text.decode()
            columns = self._parse(text, width, True, set_aside)
            if not aside:
                return columns
            n_even, lengths = len(columns[0]), np.array([row.actual_columns for row in aside])
            width = max(width, lengths.max())
            check_size(n_cells=len(aside) * width + n_even * (width - len(columns)))
            lines = (f"{row.text}{self.sep * (width - row.actual_columns)}\n" for row in aside)
            padded = self._parse("".join(lines).encode(), width, True, lambda _: "error")
        except UnicodeError:
            raise ValueError(
                'Only part of the file is UTF-8. Name its encoding, as in encoding="cp1252".'
            ) from None
        except pa.ArrowInvalid as error:
            raise ValueError(
                f"The file is not valid CSV; look for a quotation mark left open ({error!s:.200})."
            ) from None

        uneven = np.zeros(n_even + len(aside), dtype=bool)
        uneven[[row.number - 1 for row in aside]] = True
        order = np.where(uneven, n_even + uneven.cumsum(), (~uneven).cumsum()) - 1
        absent = pa.chunked_array([pa.nulls(n_even, pa.string())])
        return [
            pa.chunked_array(even.chunks + pc.if_else(lengths > n, odd, None).chunks).take(order)
            for n, (even, odd) in enumerate(zip_longest(columns, padded, fillvalue=absent))
        ]

    def _check_quotes(self, columns: list[pa.ChunkedArray]) -> None:
        """A quotation mark left open makes one cell of all the rows up to the next mark."""
        for column in columns:
            cells = pc.utf8_rtrim(column, "\r\n").fill_null("")
            breaks = np.maximum(*(np.asarray(pc.count_substring(cells, end)) for end in "\r\n"))
            # In an address or a remark that runs over several lines, a space follows each comma.
            bare = np.subtract(*(pc.count_substring(cells, self.sep + end) for end in ("", " ")))
            swallows = (breaks > 0) & (bare >= 0.75 * breaks * (len(columns) - 1))
            if swallows.any():
                raise ValueError(
                    f"Row {swallows.argmax() + 1} opens a quotation mark that swallows the rows "
                    "after it. Close or remove the mark."
                )
